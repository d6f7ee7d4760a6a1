import itertools

import jax
import numpy as np
import pytest

from l3_jax.edits.language.rules import Example, plain_rule
from l3_jax.edits.search.graph import build_graph
from l3_jax.edits.search.proposer import NO_EDGE, Lattice, Proposer, draw_path, log_totals
from l3_jax.edits.training.generator.tasks import GeneratedTasks
from l3_jax.edits.training.proposer_data import ProposerData, best_edges

# Two edges from node 0 to 1, one from 1 to 2, one from 0 to 2, and one of padding.
WEIGHTS = np.array([1, 2, 3, 11, 99], np.float32)
LATTICE = Lattice(
    features=np.ones((5, 2), np.float32),
    sources=np.array([0, 0, 1, 0, 0]),
    targets=np.array([1, 1, 2, 2, 0]),
    present=np.array([True, True, True, True, False]),
    costs=-np.log(WEIGHTS),
    failures=np.zeros(5, np.float32),
    end=np.int32(2),
)
PATHS = {(0, 2): 3 / 20, (1, 2): 6 / 20, (3, NO_EDGE): 11 / 20}


def test_paths_are_drawn_in_proportion_to_their_weights():
    @jax.jit
    def draw(keys):
        lattice = jax.tree.map(jax.numpy.asarray, LATTICE)
        one = jax.vmap(lambda key, greedy: draw_path(-lattice.costs, lattice, key, greedy))
        return one(keys, np.arange(len(keys)) == 0), log_totals(-lattice.costs, lattice)

    (paths, log_probs), totals = jax.device_get(draw(jax.random.split(jax.random.key(0), 3000)))
    assert np.exp(totals[:3]) == pytest.approx([20, 3, 1], rel=1e-5)
    drawn = [tuple(path[:2]) for path in paths.tolist()]
    assert drawn[0] == (3, NO_EDGE)
    assert np.exp(log_probs) == pytest.approx([PATHS[path] for path in drawn], rel=1e-5)
    assert {path: drawn.count(path) / 3000 for path in PATHS} == pytest.approx(PATHS, abs=0.03)


def test_the_loss_is_that_of_the_right_paths_or_of_none():
    proposer = Proposer(width=4)
    right = np.array([[False, True, True, False, False], [False] * 5])

    @jax.jit
    def losses(lattice):
        params = proposer.init(jax.random.key(0), 2)  # which add nothing to the costs
        return jax.vmap(proposer.loss, (None, None, 0))(params, lattice, right)

    assert losses(LATTICE) == pytest.approx([np.log(20 / 6), np.log(20) + 10], rel=1e-4)


@pytest.mark.parametrize(
    ("outputs", "best"),
    [
        (["Wu", "Ng", "Ho"], {"Wu"}),
        (["Wu", "Ng", "a stray row"], {"Wu"}),
        (["Bert", "Eve", "Ho"], {"Bert"}),
        (["Wu", "Eve", "a stray row"], set()),
    ],
)
def test_the_best_edges_hold_on_the_most_further_rows_and_on_over_half(outputs, best):
    examples = [Example(("Ann Lee",), "Lee"), Example(("Bo Diaz",), "Diaz")]
    graph = build_graph(examples, [("Al Bert Wu",), ("Di Eve Ng",), ("Ed Al Ho",)])
    edges = itertools.compress(graph.edges, best_edges(graph, outputs))
    assert {edge.elsewhere[0] for edge in edges if edge.values == ("Lee", "Diaz")} == best


def test_every_edge_writes_its_stretch_of_every_example():
    graphs = [build_graph(task.examples[:3], []) for task in GeneratedTasks(0, "edges", 16)]
    assert sum(map(bool, graphs)) > 6
    for graph in filter(None, graphs):
        for edge in graph.edges:
            starts, ends = graph.places[edge.source], graph.places[edge.target]
            for (row, output), start, end in zip(graph.examples, starts, ends, strict=True):
                assert {plain_rule(piece).apply(row) for piece in edge.pieces} == {
                    output[start:end]
                }


def test_a_batch_does_not_depend_on_what_was_drawn_before():
    fresh, used = (ProposerData(GeneratedTasks(0, "train", 3), count=5) for _ in range(2))
    for proposer_data in fresh, used:
        proposer_data.survey([0, 1])
    used.batch(np.random.default_rng(1), 4)
    batches = [proposer_data.batch(np.random.default_rng(2), 4) for proposer_data in (fresh, used)]
    jax.tree.map(np.testing.assert_array_equal, *batches)
