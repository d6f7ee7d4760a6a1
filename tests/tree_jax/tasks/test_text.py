import numpy as np
import pytest

from tree_jax import analysis, drawing, to_nested
from tree_jax.curriculum import Pool
from tree_jax.tasks.text import tokenise, treebanks
from tree_jax.tasks.text.examples import Example, from_trees, labelled_phrases, read_tree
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


def test_f1_counts_only_the_brackets_that_a_tree_gives():
    flat = from_trees(["(2 (2 The) (2 old) (2 cat))"], labelled=True)
    assert flat.invented == (((0, 1),),)
    # Either binary tree has the one given bracket among its two.
    for found in [0, 1], [1, 0]:
        assert analysis.mean_f1([found], flat.trees, flat.invented) == 2 / 3
    assert from_trees(["( ( a b ) c )", "Yes"], labelled=False).invented == ((), ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(3 (2 a) (4 gem))\n", True),
        ("(2 word)\n", True),
        ("*x* notice\n( (S\n  (NN tea)))", True),
        ("( ( a b ) c )\n( d e )", True),
        ("(S (NP (D (the)) (N (cat))))", True),
        ("(((so))) good", False),
        ("(1 star) never again", False),
        ("(laughs) so good (really)", False),
        ("( laughs )\nso good", False),
        ("(" * 100_000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_telling_a_treebank(text, expected):
    assert treebanks.is_treebank(text) == expected


def test_trees_may_span_lines_and_their_traces_are_no_words():
    text = "( (S\n  (NP (-NONE- *))\n  (VP (VB Go) (RB on))))\n\n(S (UH Hi))\n"
    found = [
        (line, read_tree(treebanks.only_words(tree)[0], labelled=True)[0])
        for line, tree in treebanks.split_trees(text)
    ]
    assert found == [(1, ("Go", "on")), (5, ("Hi",))]


@pytest.mark.parametrize(
    ("tree", "words", "dropped"),
    [
        ("( (IP (CODE <P_2>) (VB Go) (RP on)) (ID TALE,1.2))", "Go on", 2),
        ("( (METADATA (AUTHOR Ann) (DATE (Y 1600))) (IP (VB Go)))", "Go", 1),
        ("(CP (WNP-1 0) (C 0) (IP (NP-OB1 *T*-1) (NP-SBJ *pro*) (NP *) (VB saw)))", "saw", 5),
        ("(S (CD 0) (SYM *) (UH *sigh*) (NN ID))", "0 * *sigh* ID", 0),
        ("(2 (2 *) (2 0))", "* 0", 0),
        ("(S (NP (D (the)) (N (cat))) (NP (*T*)) (V (sat)))", "the cat sat", 1),
    ],
)
def test_only_words_are_leaves(tree, words, dropped):
    plain, count = treebanks.only_words(tree)
    assert (" ".join(read_tree(plain, labelled=True)[0]), count) == (words, dropped)


def test_brackets_hold_no_token_that_would_break_them():
    assert drawing.as_brackets(["(", "1\xa0½", "\\"], [0, 1]) == "(X (X -LRB- 1_½) \\ )"
    assert drawing.as_brackets(["a"], []) == "(X a)"
