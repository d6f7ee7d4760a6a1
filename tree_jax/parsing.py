"""Choosing merges, with three cell evaluations for each token.

A candidate is the parent that two adjacent nodes would have. A merge ends three candidates and
starts two, and leaves all the others as they were. docs/latent-trees.md works through the tables
for four tokens.
"""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.cells import Cell, Score
from tree_jax.planning import Order
from tree_jax.tables import rows, set_rows

_Search = tuple[jax.Array, jax.Array, jax.Array]  # the table, the gaps' scores, the other ends


def choose_merges(
    cell: Cell,
    score: Score,
    leaves: Float[Array, "n node"],
    length: Int[Array, ""],
    key: jax.Array | None = None,
) -> Order:
    """Samples each merge from the softmax of the scores. With no key, takes the highest."""
    if key is None:
        return _search(cell, score, leaves, length, lambda step: 0)
    return _search(
        cell, score, leaves, length, lambda step: merge_noise(key, step, len(leaves) - 1)
    )


def explore(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], length: Int[Array, ""], keys: Array
) -> Int[Array, "1+keys n-1"]:
    """Gives what `choose_merges` does with no key, and then with each key, from one loop."""

    def noises(step: jax.Array) -> jax.Array:
        drawn = jax.vmap(lambda key: merge_noise(key, step, len(leaves) - 1))(keys)
        return jnp.pad(drawn, ((1, 0), (0, 0)))

    def search(row: jax.Array) -> Order:
        return _search(cell, score, leaves, length, lambda step: rows(noises(step), row))

    return jax.vmap(search)(jnp.arange(1 + len(keys)))


def _search(
    cell: Cell,
    score: Score,
    leaves: jax.Array,
    length: jax.Array,
    noise: Callable[[jax.Array], jax.typing.ArrayLike],
) -> Order:
    n = len(leaves)
    gaps = jnp.arange(n - 1)
    if n == 1:
        return gaps

    # In the table, row 2i is the live node with an end at token i, and 2g + 1 is gap g's candidate.
    def merge(state: _Search, step: jax.Array) -> tuple[_Search, jax.Array]:
        table, scores, other_end = state
        best = jnp.argmax(scores + noise(step))
        gap = jnp.where(step < length - 1, best, step)
        first, last = ends = rows(other_end, jnp.stack([gap, gap + 1]))
        trio = rows(table, jnp.stack([2 * first - 2, 2 * gap + 1, 2 * last + 2]))
        started = cell(trio[:2], trio[1:])
        places = jnp.stack([2 * first - 1, 2 * last + 1, 2 * first, 2 * last])
        table = set_rows(table, places, jnp.concatenate([started, trio[1:2], trio[1:2]]))
        before, after = score(started)
        changed = jnp.array([before, -jnp.inf, jnp.where(last + 1 < length, after, -jnp.inf)])
        scores = set_rows(scores, jnp.stack([first - 1, gap, last]), changed)
        return (table, scores, set_rows(other_end, ends, ends[::-1])), gap

    candidates = cell(leaves[:-1], leaves[1:])
    table = jnp.stack([leaves, jnp.pad(candidates, ((0, 1), (0, 0)))], 1).reshape(2 * n, -1)
    scores = jnp.where(gaps < length - 1, score(candidates), -jnp.inf)
    _, order = jax.lax.scan(merge, (table, scores, jnp.arange(n)), gaps)
    return order


def merge_noise(key: jax.Array, step: jax.typing.ArrayLike, gaps: int) -> Float[Array, " gaps"]:
    """Draws Gumbel noise, with which the highest score is a draw from the softmax."""
    return jax.random.gumbel(jax.random.fold_in(key, step), (gaps,), jnp.float32)
