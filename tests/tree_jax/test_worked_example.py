"""The tables of docs/trees/method.md are those that the code makes."""

import itertools
import re
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.tree_jax.paths import PATHS, linear_cell, taking
from tree_jax import composition, parsing, replaying
from tree_jax.planning import NO_NODE, plan_tree
from tree_jax.tables import rows

PAGE = (Path(__file__).parents[2] / "docs/trees/method.md").read_text(encoding="utf-8")
LEAVES, ORDER = np.float32([[1], [2], [4], [8]]), np.array([1, 0, 2])


def score(nodes):
    return -abs(nodes[..., 0] - 6)


def table(heading):
    """The numbers of the table under a heading, without its first column. A dot is NaN."""
    section = PAGE.split(f"### {heading}\n")[1].split("\n#")[0]
    lines = re.findall(r"^\| .*", section.replace("−", "-").replace("·", "nan"), re.MULTILINE)
    return np.array([line.split("|")[2:-1] for line in lines[1:]], float)


def test_the_samplers_table_before_each_merge(monkeypatch):
    tables = []

    def spy(array, indices):
        if array.ndim == 2:
            jax.debug.callback(lambda seen: tables.append(seen[:7, 0]), array, ordered=True)
        return rows(array, indices)

    monkeypatch.setattr(parsing, "rows", spy)
    order = parsing.choose_merges(jnp.add, score, jnp.asarray(LEAVES), 4)
    jax.effects_barrier()
    shown = table("Choosing merges")
    found = np.column_stack([tables, order])
    np.testing.assert_array_equal(np.where(np.isnan(shown), np.nan, found), shown)


def test_the_windows_and_the_nodes():
    plan = plan_tree(ORDER, 4)
    nodes = composition.grow_by_merges(jnp.add, LEAVES, plan)
    found = np.column_stack([plan.windows, range(4, 7), nodes[4:]])
    np.testing.assert_array_equal(found, table("Composing"))


def test_the_waves():
    found = [plan_tree(order, 4).waves.ravel() for order in (ORDER, np.array([0, 2, 1]))]
    np.testing.assert_array_equal(np.where(np.equal(found, 3), np.nan, found), table("Waves"))


@pytest.mark.parametrize("path", PATHS)
def test_the_candidates_and_the_orders_probability(path):
    plan = plan_tree(ORDER, 4)
    values = [*LEAVES[:, 0], *table("Composing")[:, -1]]
    candidates = [
        [left, right, max(0, left - 3, right - 3), merge, -abs(values[left] + values[right] - 6)]
        for merge, window in enumerate(plan.windows.tolist())
        for left, right in itertools.pairwise(window)
        if NO_NODE not in (left, right)
    ]
    np.testing.assert_array_equal(candidates, table("Replaying"))
    with taking(path):
        found = replaying.replay(linear_cell(), score, jnp.asarray(LEAVES), 4, plan)
    stated = float(re.search(r"· 1 = (0\.\d+)", PAGE)[1])
    assert np.exp(found.log_prob) == pytest.approx(stated, abs=5e-4)
