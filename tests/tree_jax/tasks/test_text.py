import numpy as np
import pytest

from tree_jax import to_nested
from tree_jax.curriculum import Pool
from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.examples import Example, labelled_phrases, read_tree
from tree_jax.tasks.text.vocabulary import Vocabulary, words_by_frequency


@pytest.mark.parametrize(
    ("raw", "split"),
    [
        ("It isn’t bad, (really)!", "It is n't bad , ( really ) !"),
        ("John's 3.5-hour U.S. epic...", "John 's 3.5-hour U.S. epic ..."),
        ("``o'clock'' -LRB- <b> -- ok", '" o\'clock " ( < b > -- ok'),
        ("cafe\u0301 हिन्दी 很好 007", "café हिन्दी 很 好 007"),
    ],
)
def test_raw_and_split_text_give_the_same_tokens(raw, split):
    assert tokenise(raw) == tokenise(split) == tuple(split.split())


def test_the_limit_on_tokens():
    assert len(tokenise("a " * 4096)) == 4096
    for text, phrase in ("a " * 4097, "limit of 4096"), (" \t", "empty"):
        with pytest.raises(ValueError, match=phrase):
            tokenise(text)


def test_a_treebank_tree_gives_its_phrases_with_their_own_trees():
    words, order, phrases = read_tree("(1 (2 not) (4 (2 a) (3 gem)))", labelled=True)
    assert to_nested(words, order) == ("not", ("a", "gem"))
    found = labelled_phrases(Example((words,), "1", (order,), phrases))
    assert [(to_nested(*node.texts, *node.trees), node.label) for node in found] == [
        *(("not", "2"), ("a", "2"), ("gem", "3")),
        *((("a", "gem"), "4"), (("not", ("a", "gem")), "1")),
    ]


def test_an_unlabelled_tree_may_be_one_word_or_have_wide_nodes():
    assert to_nested(*read_tree("( a ( b c d ) )", labelled=False)[:2]) == ("a", (("b", "c"), "d"))
    assert read_tree("Yes", labelled=False) == (("Yes",), (), ())


@pytest.mark.parametrize(
    ("text", "phrase"),
    [("(1 (2 a)", "never closed"), ("(1 a) b", "after the end"), ("((2 a))", "no label")],
)
def test_malformed_trees(text, phrase):
    with pytest.raises(ValueError, match=phrase):
        read_tree(text, labelled=True)


def test_words_are_numbered_by_frequency_and_unknown_ones_are_zero():
    words = words_by_frequency([Example((("a", "B"), ("b",)), "x")], lower_case=True)
    assert Vocabulary(words, lower_case=True).encode([("A", "b", "c")]) == ((2, 1, 0),)


def test_a_pair_is_drawn_by_its_longer_text_and_padded_with_its_trees():
    pool = Pool([((1, 2, 3), (4,)), ((5,), (6,))], [7, 8], [((1, 0), ()), ((), ())])
    batch = pool.draw(np.random.default_rng(0), (2, 4), (1,), balanced=False)
    assert [array[0].tolist() for array in batch] == [
        *([[1, 2, 3, 0], [4, 0, 0, 0]], [3, 1], 7),
        [[1, 0, 2], [0, 1, 2]],
    ]
