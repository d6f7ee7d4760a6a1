import itertools

import numpy as np
import pytest

from tree_jax import from_nested, to_nested, trees
from tree_jax.tasks.text import punctuation
from tree_jax.tasks.text.teacher import Teacher, best_trees, cuts, links_of

NO_LEANING = Teacher(right_weight=1.0)


def attention_along(spans, n):
    """Two words attend to each other ten times more for each span that holds both."""
    attention = np.ones((n, n))
    for first, last in spans:
        attention[first : last + 1, first : last + 1] *= 10
    return attention / attention.max()


def test_links_are_mutual_squared_and_scaled():
    attention = np.array([[[9, 1, 0], [2, 9, 1], [0, 3, 9]]])
    # Squared, the links are 9 and 16, so the words' totals are 9, 25 and 16.
    expected = [[0, 9 / 15, 0], [9 / 15, 0, 16 / 20], [0, 16 / 20, 0]]
    assert links_of(attention)[0] == pytest.approx(np.array(expected))


def test_cuts_sum_the_links_that_leave_a_span():
    links = np.random.default_rng(0).random((2, 6, 6))
    earlier, later = cuts(links)
    for first, last in itertools.combinations_with_replacement(range(6), 2):
        inside = links[:, first : last + 1]
        assert earlier[:, first, last] == pytest.approx(inside[..., :first].sum((1, 2)))
        assert later[:, first, last] == pytest.approx(inside[..., last + 1 :].sum((1, 2)))


@pytest.mark.parametrize("n", [1, 2, 3, 6])
def test_the_best_tree_is_the_best_of_all(n):
    scores = np.random.default_rng(n).normal(size=(20, n, n))
    every = [trees.spans(order, n) for order in itertools.permutations(range(n - 1))]
    for own, chosen in zip(scores, best_trees(scores), strict=True):
        best = max(every, key=lambda spans, own=own: sum(own[span] for span in spans))
        assert set(map(tuple, np.argwhere(np.triu(chosen, 1)).tolist())) == best


def test_the_tree_follows_attention_and_skips_punctuation():
    attention = attention_along([(0, 1), (3, 5), (3, 4)], 7)
    is_word = punctuation.words_among("ab,cde.")
    assert NO_LEANING.spans(is_word, attention) == {(0, 1), (2, 4), (2, 3)}


def test_the_leaning_decides_where_attention_does_not():
    even = np.ones((5, 5))
    assert Teacher(1.4).spans([True] * 5, even) == {(1, 4), (2, 4), (3, 4)}
    assert Teacher(0.7).spans([True] * 5, even) == {(0, 1), (0, 2), (0, 3)}


def test_the_heads_that_agree_are_chosen_from_among_noise():
    rng, attentions = np.random.default_rng(0), []
    for _ in range(30):
        heads = rng.random((8, 7, 7)) / 2
        heads[[2, 5, 6]] = attention_along(trees.spans(rng.permutation(6), 7), 7) ** 0.3
        attentions.append(heads)
    assert NO_LEANING.choose_heads([[True] * 7] * 30, attentions, 3) == [2, 5, 6]


def test_heads_that_only_follow_the_leaning_are_not_chosen():
    teacher, words, even = Teacher(1.4), [True] * 9, np.ones((9, 9))
    sharp = attention_along([(1, 2), (0, 5)], 9) * 100
    heads = np.stack([even, even, even, sharp])
    together = teacher.spans(words, heads.mean(0))
    assert len(together & teacher.spans(words, even)) > len(together & teacher.spans(words, sharp))
    assert teacher.choose_heads([words], [heads], 1) == [3]


def test_signs_that_stand_for_words_are_no_punctuation():
    tokens = "“", "5", "%", "&", "$", "n't", "--", "...", "。"
    assert punctuation.words_among(tokens) == (False, *[True] * 5, False, False, False)


def test_marks_join_the_phrase_that_they_close_or_open():
    tokens = tuple('"ab,"c(de).')
    _, order = from_nested((("a", "b"), ("c", ("d", "e"))))
    found = punctuation.with_marks(order, tokens, punctuation.words_among(tokens))
    words = (((("a", "b"), ","), '"'), ("c", ("(", ("d", "e"))))
    assert to_nested(tokens, found) == ((('"', words), ")"), ".")


def test_dropping_the_marks_again_gives_the_same_order():
    rng = np.random.default_rng(0)
    for _ in range(200):
        tokens = tuple(rng.permutation(["a", *rng.choice(list('aaa,("'), rng.integers(12))]))
        is_word = punctuation.words_among(tokens)
        order = rng.permutation(sum(is_word) - 1).tolist()
        marked = punctuation.with_marks(order, tokens, is_word)
        assert sorted(marked) == list(range(len(tokens) - 1))
        assert punctuation.without_marks(marked, is_word) == order
