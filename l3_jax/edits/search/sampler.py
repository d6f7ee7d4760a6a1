"""A trained proposer, addressed in rules: it samples those that fit some examples."""

import collections
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.edits.language.pieces import Piece
from l3_jax.edits.language.rules import Rule, plain_rule
from l3_jax.edits.search.graph import Edge, Graph
from l3_jax.edits.search.lattices import pack
from l3_jax.edits.search.proposer import NO_EDGE, Lattice, Proposer, score_path
from l3_jax.hypotheses import Hypotheses, search

_PLAINNESS = 1.5  # the weight of the costs in choosing among rules that act alike


class Rival(NamedTuple):
    """A rule, and the probability that the intended one acts as it does."""

    rule: Rule
    weight: float


class Fit(NamedTuple):
    """Rules that fit the same examples and differ on other rows, the likeliest first."""

    rivals: list[Rival]
    doubt: float  # the probability that none of them is right on most rows
    cost: float  # of the plainest
    # For each piece of the likeliest, the wordings that act alike on the rows looked at.
    wordings: Sequence[Sequence[Piece]] = ()

    @property
    def rule(self) -> Rule:
        """The likeliest rule."""
        return self.rivals[0].rule


class _Drawn(NamedTuple):
    merit: float
    share: float  # of the draws
    edges: list[Edge]


@functools.partial(jax.jit, static_argnums=0)
def _draw(
    settings: tuple[Proposer, int], params: PyTree, lattice: Lattice, seed: Array
) -> tuple[Hypotheses, Array]:
    proposer, count = settings
    drawn = search(proposer.propose, score_path, params, lattice, jax.random.key(seed), count)
    return drawn, proposer.doubt(params, lattice)


@dataclasses.dataclass(frozen=True)
class RuleSampler:
    """A trained proposer."""

    proposer: Proposer
    params: PyTree
    features: Sequence[str]  # the names of the proposer's inputs
    hypotheses: int
    # Gives a jitted function its static first argument. A caller may answer from a cache of traces.
    bind: Callable[[Any, Any], Callable[..., Any]] = functools.partial

    def fit(self, graph: Graph, seed: int) -> Fit:
        """Draws paths, and pools those that give the same outputs on the graph's other rows."""
        feature_ids = {name: index for index, name in enumerate(self.features)}
        lattice = pack(graph, feature_ids).unpack(len(self.features))
        draw = self.bind(_draw, (self.proposer, self.hypotheses))
        drawn, doubt = jax.device_get(draw(self.params, lattice, np.uint32(seed)))
        fitting = drawn.scores == 1
        paths = [tuple(path) for path in drawn.descriptions[fitting].tolist()]
        log_probs = dict(zip(paths, drawn.log_probs[fitting].tolist(), strict=True))
        alike = collections.defaultdict(list)
        for path, count in collections.Counter(paths).items():
            edges = [graph.edges[index] for index in path if index != NO_EDGE]
            merit = log_probs[path] - _PLAINNESS * sum(edge.costs[0] for edge in edges)
            alike[_outputs(edges)].append(_Drawn(merit, count / len(paths), edges))
        pools = sorted(alike.values(), key=lambda pool: -sum(path.share for path in pool))
        plainest = [max(pool, key=lambda path: path.merit).edges for pool in pools]
        rivals = [
            Rival(plain_rule(*(edge.pieces[0] for edge in edges)), sum(path.share for path in pool))
            for edges, pool in zip(plainest, pools, strict=True)
        ]
        return Fit(rivals, float(doubt), graph.least_cost, [edge.pieces for edge in plainest[0]])


def _outputs(edges: Sequence[Edge]) -> tuple[str | None, ...]:
    by_row = zip(*(edge.elsewhere for edge in edges), strict=True)
    return tuple(None if None in texts else "".join(texts) for texts in by_row)
