import collections

import jax
import numpy as np
import pytest

from tree_jax import Parser, trees
from tree_jax.imitation import reordered


def test_reordering_keeps_the_tree_and_picks_each_ready_merge_as_often():
    rng = np.random.default_rng(0)
    drawn = collections.Counter(tuple(reordered([0, 1, 3, 2], rng)) for _ in range(4000))
    shares = {order: count / 4000 for order, count in drawn.items()}
    expected = {(3, 0, 1, 2): 1 / 2, (0, 3, 1, 2): 1 / 4, (0, 1, 3, 2): 1 / 4}
    assert shares == pytest.approx(expected, abs=0.03)


@pytest.mark.long
def test_keeping_a_tree_sums_the_chances_of_all_merges_that_it_has():
    parser, x = Parser(4), np.random.default_rng(0).normal(size=(6, 3)).astype("f")
    params = jax.tree.map(lambda weights: 3 * weights, parser.init(jax.random.key(0), x, 4))
    params["params"]["query"] *= 100

    def chance(method, order):
        found = parser.apply(params, x, 4, np.array([*order, 3, 4]), method=method)
        return np.exp(getattr(found, "log_prob", found))

    p = {
        order: chance("replay", order)
        for order in ((0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0))
    }
    assert trees.spans((0, 2, 1), 4) == trees.spans((2, 0, 1), 4)
    starts = {gap: sum(p[order] for order in p if order[0] == gap) for gap in (0, 2)}
    either_end_first = (starts[0] + starts[2]) * p[0, 2, 1] / starts[0]
    assert chance("log_prob_of_keeping", (0, 2, 1)) == pytest.approx(either_end_first, rel=1e-4)
    # A chain has only one order.
    assert chance("log_prob_of_keeping", (1, 0, 2)) == pytest.approx(p[1, 0, 2], rel=1e-4)
