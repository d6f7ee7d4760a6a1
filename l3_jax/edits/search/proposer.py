"""The learned proposer: a distribution over the paths of a graph.

A network scores each edge, and q(path) is proportional to the exponential of its edges' sum. The
network also scores "none of these", against which the paths together are weighed.
"""

import dataclasses
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PyTree

from l3_jax.edits.search.graph import MAX_NODES, MAX_PIECES

NO_EDGE = -1  # pads a path
_NEVER = -1e9  # a logarithm of 0 whose gradient is still a number
_COST_OF_FAILING = 6.0  # in the fixed prior, for a piece that applies to none of the other rows


class Lattice(NamedTuple):
    """A graph as arrays. Node 0 is the start."""

    features: Float[Array, "edges features"]
    sources: Int[Array, " edges"]
    targets: Int[Array, " edges"]
    present: Bool[Array, " edges"]  # false for padding
    costs: Float[Array, " edges"]  # set by hand
    failures: Float[Array, " edges"]  # the share of the other rows to which it does not apply
    end: Int[Array, ""]


class Scorer(nn.Module):
    """Scores each edge from its features, in the light of the whole graph."""

    width: int

    @nn.compact
    def __call__(self, lattice: Lattice) -> tuple[Float[Array, " edges"], Float[Array, ""]]:
        hidden = nn.relu(nn.Dense(self.width, name="read")(lattice.features))
        # Cheap pieces say most about what kind of task this is.
        weights = nn.softmax(jnp.where(lattice.present, -lattice.costs / 2, _NEVER))
        context = nn.relu(nn.Dense(self.width, name="summarise")(weights @ hidden))
        informed = nn.Dense(self.width, name="inform")(context)
        hidden = hidden + nn.relu(nn.Dense(self.width, name="mix")(hidden) + informed[None])
        zeros = nn.initializers.zeros
        scores = nn.Dense(1, kernel_init=zeros, name="score")(hidden)[:, 0]
        none = nn.Dense(1, kernel_init=zeros, name="none")(context)[0]
        return scores - lattice.costs, 4 * none - 10


def log_totals(scores: Float[Array, " edges"], lattice: Lattice) -> Float[Array, " nodes"]:
    """For each node, the logarithm of the summed weight of the paths from it to the end."""

    def add_node(totals: Array, node: Array) -> tuple[Array, None]:
        leaves = lattice.present & (lattice.sources == node)
        total = jax.nn.logsumexp(jnp.where(leaves, scores + totals[lattice.targets], _NEVER))
        total = jnp.where(node == lattice.end, 0.0, total)
        return jnp.where(jnp.arange(MAX_NODES) == node, total, totals), None

    start = jnp.full(MAX_NODES, _NEVER, scores.dtype)
    totals, _ = jax.lax.scan(add_node, start, jnp.arange(MAX_NODES), reverse=True)
    return totals


def draw_path(
    scores: Float[Array, " edges"], lattice: Lattice, key: Array, greedy: Array
) -> tuple[Int[Array, " pieces"], Array]:
    """Draws a path exactly, edge by edge, with its log-probability."""
    totals = log_totals(scores, lattice)
    log_probs = scores + totals[lattice.targets] - totals[lattice.sources]
    log_probs = jnp.where(lattice.present, log_probs, _NEVER)
    edges = jnp.arange(scores.size)
    earlier = (lattice.sources[None] == lattice.sources[:, None]) & (edges[None] < edges[:, None])
    thresholds = jnp.sum(earlier * jnp.exp(log_probs)[None], axis=1)

    def step(node: Array, quantile: Array) -> tuple[Array, Array]:
        leaves = lattice.present & (lattice.sources == node)
        drawn = jnp.max(jnp.where(leaves & (thresholds <= quantile), edges, NO_EDGE))
        edge = jnp.where(greedy, jnp.argmax(jnp.where(leaves, log_probs, -jnp.inf)), drawn)
        has_ended = node == lattice.end
        following = jnp.where(has_ended, node, lattice.targets[edge])
        return following, jnp.where(has_ended, NO_EDGE, edge)

    start = jnp.zeros((), lattice.targets.dtype)
    _, path = jax.lax.scan(step, start, jax.random.uniform(key, (MAX_PIECES,), jnp.float32))
    return path, jnp.sum(log_probs[path], where=path != NO_EDGE)


@dataclasses.dataclass(frozen=True)
class Proposer:
    """Pure functions of parameters. With `learned` false they ignore them, and go by the costs."""

    width: int
    learned: bool = True

    def init(self, key: Array, features: int) -> PyTree:
        """Parameters with which the proposer starts out from the costs."""
        nodes, numbers = jnp.zeros(1, int), jnp.zeros(1, jnp.float32)
        inputs = jnp.zeros((1, features), jnp.float32)
        lattice = Lattice(inputs, nodes, nodes, jnp.ones(1, bool), numbers, numbers, nodes[0])
        return Scorer(self.width).init(key, lattice)["params"]

    def scores(self, params: PyTree, lattice: Lattice) -> tuple[Array, Array]:
        """The score of each edge, and of "none of these"."""
        if not self.learned:
            return -lattice.costs - _COST_OF_FAILING * lattice.failures, jnp.array(_NEVER)
        scores, none = Scorer(self.width).apply({"params": params}, lattice)
        return jnp.asarray(scores), jnp.asarray(none)

    def propose(
        self, params: PyTree, lattice: Lattice, key: Array, greedy: Array
    ) -> tuple[Array, Array]:
        """One path and its log-probability, as `l3_jax.search` asks of a proposer."""
        scores, _ = self.scores(params, lattice)
        return draw_path(scores, lattice, key, greedy)

    def doubt(self, params: PyTree, lattice: Lattice) -> Array:
        """The probability that no path is right on most of the other rows."""
        scores, none = self.scores(params, lattice)
        return jax.nn.sigmoid(none - log_totals(scores, lattice)[0])

    def loss(self, params: PyTree, lattice: Lattice, right: Bool[Array, " edges"]) -> Array:
        """Minus the log-probability of the paths of right edges or, if there is none, of "none"."""
        scores, none = self.scores(params, lattice)
        masks = jnp.stack([lattice.present, lattice.present & right])
        every, wanted = jax.vmap(
            lambda mask: log_totals(scores, lattice._replace(present=mask))[0]
        )(masks)
        return jnp.logaddexp(every, none) - jnp.where(jnp.any(right), wanted, none)


def score_path(params: PyTree, path: Array, lattice: Lattice, key: Array) -> Array:
    """1 if the path writes the whole output of every example, and 0 if it stops short."""
    del params, key
    return jnp.any((path != NO_EDGE) & (lattice.targets[path] == lattice.end)).astype(jnp.float32)
