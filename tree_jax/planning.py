"""What follows from a tree alone, worked out once for all the passes over it, in log n steps.

A tree over n tokens is its `order`: the n - 1 gaps between tokens, in the order that merges close
them. Gap g lies between tokens g and g + 1, and the gaps in the padding come last. Nodes are
numbered too: first the n leaves, then node n + t for merge t. docs/trees/method.md works through
the tables for four tokens.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from tree_jax.tables import rows, set_rows

Order = Int[Array, "*batch n-1"]
NO_NODE = -1
WAVE = 16  # merges of one input at once. It does not grow with n, so that a chain's time is linear
_Walk = tuple[jax.Array, jax.Array]


class Plan(NamedTuple):
    """A tree's merges, as tables.

    Attributes:
      windows: for each merge, the node before, the two children, and the node after, or NO_NODE.
      gaps: the three gaps between a window's nodes. The merge closes the middle one.
      waves: each row has merges of one level, whose children earlier rows have made. Free places
        hold n - 1, and the padding's merges are in no wave.
    """

    windows: Int[Array, "*batch n-1 4"]
    gaps: Int[Array, "*batch n-1 3"]
    waves: Int[Array, "*batch n-1 wave"]

    @property
    def order(self) -> Order:
        """The gaps, in the order that merges close them."""
        return self.gaps[..., 1]

    @property
    def children(self) -> Int[Array, "*batch n-1 2"]:
        """The two nodes that each merge joins."""
        return self.windows[..., 1:3]


@jax.jit
def plan_tree(order: Order, length: Int[Array, ""]) -> Plan:
    """Plans the tree over the first `length` tokens."""
    if len(order) == 0:
        return Plan(*(jnp.zeros((0, columns), int) for columns in (4, 3, 1)))
    windows, gaps = _windows(order, length)
    return Plan(windows, gaps, _waves(windows[:, 1:3], length))


def _windows(order: Order, length: jax.Array) -> tuple[jax.Array, jax.Array]:
    """At merge t, a token's node reaches over all the adjacent gaps that earlier merges closed."""
    n = len(order) + 1
    merges, places = jnp.arange(n - 1), jnp.arange(n + 1)
    strides, outward = 2 ** jnp.arange((n - 1).bit_length()), jnp.array([[-1, 1]])

    # closers[i] closes the gap before token i, and latest[k, i] is the last of 2ᵏ from there on.
    def double(latest: jax.Array, stride: jax.Array) -> tuple[jax.Array, jax.Array]:
        return jnp.maximum(latest, rows(latest, places + stride)), latest

    closers = set_rows(jnp.full(n + 1, n, int), order + 1, merges)
    _, latest = jax.lax.scan(double, closers, strides)

    def leap(walk: _Walk, level: tuple[jax.Array, jax.Array]) -> tuple[_Walk, None]:
        (tokens, nodes), (stride, latest) = walk, level
        closer = rows(latest, jnp.where(outward > 0, tokens + 1, tokens + 1 - stride))
        is_closed = closer < merges[:, None]
        tokens = jnp.where(is_closed, tokens + outward * stride, tokens)
        return (tokens, jnp.where(is_closed, jnp.maximum(nodes, n + closer), nodes)), None

    # From a token on either side: the far end of its node, and the node's number.
    def reach(tokens: jax.Array, _: None) -> tuple[jax.Array, _Walk]:
        (ends, nodes), _ = jax.lax.scan(leap, (tokens, tokens), (strides, latest), reverse=True)
        return ends + outward, (ends, nodes)

    beside_gap = jnp.stack([order, order + 1], 1)
    _, ((ends, _), (children, neighbours)) = jax.lax.scan(reach, beside_gap, length=2)
    (first, last), (before, after) = ends.T, neighbours.T
    before = jnp.where(first > 0, before, NO_NODE)
    after = jnp.where(last + 1 < length, after, NO_NODE)
    return jnp.column_stack([before, children, after]), jnp.column_stack([first - 1, order, last])


def _waves(children: jax.Array, length: jax.Array) -> jax.Array:
    """Sorts the merges from the deepest to the root, and cuts each level into waves."""
    n = len(children) + 1
    merges, size = jnp.arange(n - 1), min(WAVE, n // 2)
    is_real = merges < length - 1

    # Each merge looks twice as far up at each step, until it sees the root, which is above itself.
    def climb(_: jax.Array, walk: _Walk) -> _Walk:
        above, depths = walk
        return rows(above, above), depths + rows(depths, above)

    parents = set_rows(merges, jnp.where(is_real[:, None], children - n, -1), merges[:, None])
    start = parents, jnp.where(parents == merges, 0, 1).astype(merges.dtype)
    _, depths = jax.lax.fori_loop(0, (n - 2).bit_length(), climb, start)

    levels, by_level = jax.lax.sort_key_val(jnp.where(is_real, -depths, 1), merges)
    level_starts = jax.lax.cummax(jnp.where(jnp.diff(levels, prepend=1) != 0, merges, 0))
    places = (merges - level_starts) % size
    waves = jnp.where(is_real, jnp.cumsum(places == 0) - 1, n)
    return jnp.full((n - 1, size), n - 1, int).at[waves, places].set(by_level, mode="drop")
