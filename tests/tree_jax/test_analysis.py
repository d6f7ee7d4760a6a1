import pytest

from tree_jax import analysis

LEFT, BALANCED = [0, 1, 2], [0, 2, 1]


def test_depth_is_the_mean_over_tokens():
    assert [analysis.depth(order) for order in (LEFT, BALANCED, [])] == [(3 + 3 + 2 + 1) / 4, 2, 0]


def test_f1_against_gold_left_and_right():
    # Of three brackets, the balanced tree shares two with each chain, and the chains share one.
    assert analysis.describe([LEFT, BALANCED], [BALANCED, BALANCED]) == pytest.approx(
        {"depth": 2.125, "f1": 5 / 6, "f1_left": 5 / 6, "f1_right": 1 / 2}
    )


def test_the_order_of_independent_merges_does_not_matter():
    assert analysis.mean_f1([BALANCED], [[2, 0, 1]]) == 1
