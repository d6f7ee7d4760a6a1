"""Penn Treebank tokens, and the phrases that punctuation marks."""

import itertools

import numpy as np
import pytest

from tree_jax import trees
from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.punctuation import with_marked_phrases
from tree_jax.tasks.text.tokens import written_runs


@pytest.mark.parametrize(
    ("raw", "split"),
    [
        ("Dr. Lee left AT&T on Jan. 5.", "Dr. Lee left AT&T on Jan. 5 ."),
        ("J. K. Rowling, et al., said so.", "J. K. Rowling , et al. , said so ."),
        ("So do I. No. See No. 5.", "So do I . No . See No. 5 ."),
        ("(See https://a.org/b?c=1).", "( See https://a.org/b?c=1 ) ."),
        ("Ask a.b+c@mail.co.uk, or a.com.", "Ask a.b+c@mail.co.uk , or a.com ."),
        ("'Cause she's doin' it", "'Cause she 's doin' it"),
        ("Give 'em '90s rock 'n' roll", "Give 'em '90s rock 'n' roll"),
        ("I don´t see the dogs’ owner", "I do n't see the dogs ' owner"),
        ("I cannot pay US$5", "I can not pay US$ 5"),
    ],
)
def test_tokens_are_the_treebanks(raw, split):
    assert tokenise(raw) == tokenise(split) == tuple(split.split())


def test_a_closing_quote_is_no_dropped_letter():
    assert tokenise("'in Berlin' doin'") == ("'", "in", "Berlin", "'", "doin'")


def test_without_penn_tokens_marks_split_a_word():
    assert tokenise("Dr. AT&T doin'", penn=False) == ("Dr", ".", "AT", "&", "T", "doin", "'")


def phrases_of_every_tree(text):
    """Those that stand in the result, whichever of many random trees went in."""
    tokens, rng = tokenise(text), np.random.default_rng(0)
    orders = [rng.permutation(len(tokens) - 1).tolist() for _ in range(200)]
    marked = [with_marked_phrases(order, written_runs(text, True)) for order in orders]
    always = set.intersection(*(set(trees.spans(order, len(tokens))) for order in marked))
    inner = always - {(0, len(tokens) - 1)}
    return {" ".join(tokens[first : last + 1]) for first, last in inner}


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("a (b c) d", {"b c", "b c )", "( b c )"}),
        ('a "b c" d', {"b c", 'b c "', '" b c "'}),
        ("a 'b c' d", {"b c", "b c '", "' b c '"}),
        ("A b. C d? E f", {"A b", "A b .", "C d", "C d ?", "E f"}),
        ('A "b." C d', {"b .", 'b . "', '" b . "', 'A " b . "', "C d"}),
        ('"A?" b c', {"A ?", 'A ? "', '" A ? "'}),
        ('a 5" b and a 6" c', set()),
        ("1) a b 2) c (d e", set()),
        ("the dogs' and cats' bowls", set()),
        ("Dr. Lee met Mr. Wu.", set()),
    ],
)
def test_brackets_quotations_and_sentences_are_phrases(text, phrases):
    assert phrases_of_every_tree(text) == phrases


def test_any_marks_give_an_order_of_all_gaps_that_is_not_changed_again():
    rng = np.random.default_rng(0)
    for _ in range(300):
        runs = written_runs("a" + "".join(rng.choice(list("aA  .!()[]\"'"), 14)), True)
        gaps = len(list(itertools.chain(*runs))) - 1
        marked = with_marked_phrases(rng.permutation(gaps).tolist(), runs)
        assert sorted(marked) == list(range(gaps))
        assert with_marked_phrases(marked, runs) == marked
