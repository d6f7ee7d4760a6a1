import pytest

from tree_jax import to_nested
from tree_jax.tasks.text.examples import read_tree
from tree_jax.tasks.text.grammar import Bracketed, baselines, bracketed, sentence_f1


@pytest.mark.parametrize(
    ("tree", "words", "spans"),
    [
        ("(S (NP (NP (CD 5) (NN %)) (, ,)) (VP (VBZ is) (X (SYM *))) (. .))", "5 % is *", {0, 2}),
        ("(S (-LRB- -LRB-) (NP (DT a)) (VP (VB b) (HYPH -) (NN c)))", "a b c", {1}),
        ("(2 (2 (2 a) (2 ,)) (2 (2 b) (2 c)))", "a b c", {1}),
    ],
)
def test_punctuation_and_trivial_spans_are_dropped(tree, words, spans):
    given, _, nodes = read_tree(tree, labelled=True)
    found = bracketed(given, nodes)
    assert (found.words, found.spans) == (tuple(words.split()), {(n, n + 1) for n in spans})


def test_a_flat_node_is_made_to_branch_right():
    sentence = Bracketed(tuple("abc,def"), (True,) * 3 + (False,) + (True,) * 3, {(0, 2), (3, 4)})
    assert to_nested(sentence.words, sentence.order) == (("a", ("b", "c")), (("d", "e"), "f"))


def test_f1_is_a_mean_over_sentences():
    gold = [
        Bracketed(tuple("abcd"), (True,) * 4, {(2, 3)}),
        Bracketed(tuple("abc"), (True,) * 3, {(0, 1)}),
    ]
    assert sentence_f1([[0, 2, 1], [1, 0]], gold) == pytest.approx((2 / 3 + 0) / 2)
    found = baselines(gold * 100)
    assert (found["left"], found["right"]) == pytest.approx((1 / 2, 1 / 3))
    assert found["random"] == pytest.approx((1 / 3 + 1 / 2) / 2, abs=0.03)
