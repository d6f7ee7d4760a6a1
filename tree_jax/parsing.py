"""Choosing merges, with three cell evaluations for each token.

A candidate is the parent that two adjacent nodes would have. A merge ends three candidates and
starts two, and leaves all the others as they were. docs/trees/method.md works through the tables
for four tokens.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.cells import Cell, Score
from tree_jax.planning import Order
from tree_jax.tables import rows, set_entries, set_rows


class _Search(NamedTuple):
    """Each vector has a place for each token, or the gap after it, so that all are of one size."""

    table: Float[Array, "2*n node"]
    scores: Float[Array, " n"]  # of each gap's candidate
    other_end: Int[Array, " n"]  # of the live node with an end at each token
    order: Int[Array, " n"]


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
    places = jnp.arange(n)
    if n == 1:
        return places[:-1]

    # In the table, row 2i is the live node with an end at token i, and 2g + 1 is gap g's candidate.
    def merge(search: _Search, step: jax.Array) -> tuple[_Search, None]:
        table, scores, other_end, order = search
        best = jnp.argmax(scores[:-1] + noise(step))
        gap = jnp.where(step < length - 1, best, step)
        first, last = rows(other_end, jnp.stack([gap, gap + 1]))
        trio = rows(table, jnp.stack([2 * first - 2, 2 * gap + 1, 2 * last + 2]))
        started = cell(trio[:2], trio[1:])
        written = jnp.stack([2 * first - 1, 2 * last + 1, 2 * first, 2 * last])
        table = set_rows(table, written, jnp.concatenate([started, trio[1:2], trio[1:2]]))
        before, after = score(started)
        after = jnp.where(last + 1 < length, after, -jnp.inf)
        scores = set_entries(scores, (first - 1, before), (gap, -jnp.inf), (last, after))
        other_end = set_entries(other_end, (first, last), (last, first))
        return _Search(table, scores, other_end, set_entries(order, (step, gap))), None

    candidates = jnp.pad(cell(leaves[:-1], leaves[1:]), ((0, 1), (0, 0)))
    table = jnp.stack([leaves, candidates], 1).reshape(2 * n, -1)
    scores = jnp.where(places < length - 1, score(candidates), -jnp.inf)
    end, _ = jax.lax.scan(merge, _Search(table, scores, places, places), places[:-1])
    return end.order[:-1]


def merge_noise(key: jax.Array, step: jax.typing.ArrayLike, gaps: int) -> Float[Array, " gaps"]:
    """Draws Gumbel noise, with which the highest score is a draw from the softmax."""
    return jax.random.gumbel(jax.random.fold_in(key, step), (gaps,), jnp.float32)
