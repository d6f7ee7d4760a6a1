"""Choosing merges, and scoring given ones, with three cell evaluations for each token.

A candidate is the parent that two adjacent nodes would have. A merge ends three candidates and
starts two, and leaves all the others as they were. docs/latent-trees.md works through the tables
for four tokens.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.composition import NO_NODE, Cell, Order, grow, merge_windows, rows, set_rows

Score = Callable[[jax.Array], jax.Array]  # of candidates, with leading batch axes
_Search = tuple[jax.Array, jax.Array, jax.Array]  # the table, the gaps' scores, the other ends
_MERGES_AT_ONCE = 128  # bounds the table of merges by candidates, so that memory stays linear


class Replay(NamedTuple):
    """What a parser makes of given trees.

    Attributes:
      log_prob: `[*batch]`, the log-probability of the whole order of merges.
      entropy: `[*batch]`, from 0 to 1: the mean of H / log(options) over the merges that had a
        choice, where H is the entropy of that choice.
    """

    log_prob: Float[Array, "*batch"]
    entropy: Float[Array, "*batch"]


def choose_merges(
    cell: Cell,
    score: Score,
    leaves: Float[Array, "n node"],
    length: Int[Array, ""],
    key: jax.Array | None = None,
) -> Order:
    """Samples each merge from the softmax of the scores. With no key, takes the highest."""
    n = len(leaves)
    gaps = jnp.arange(n - 1)
    if n == 1:
        return gaps

    # In the table, row 2i is the live node with an end at token i, and 2g + 1 is gap g's candidate.
    def merge(state: _Search, step: jax.Array) -> tuple[_Search, jax.Array]:
        table, scores, other_end = state
        best = jnp.argmax(scores if key is None else scores + merge_noise(key, step, n - 1))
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


def replay(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], length: Int[Array, ""], order: Order
) -> Replay:
    """Gives how likely `choose_merges` is to sample this order, and how undecided it is."""
    n = len(leaves)
    if n == 1:
        return Replay(jnp.zeros((), leaves.dtype), jnp.zeros((), leaves.dtype))

    # Each candidate is scored once, at the merge that ends it: taken, or lost on either side.
    def merge(window: jax.Array) -> tuple[jax.Array, jax.Array]:
        candidates = cell(window[:-1], window[1:])
        return candidates[1], score(candidates)

    windows = merge_windows(order, length)
    lefts, rights = windows[:, :-1], windows[:, 1:]
    _, by_merge = grow(merge, leaves, windows)
    scores, taken = by_merge.T.ravel(), by_merge[:, 1]
    steps = jnp.arange(n - 1)
    exists = (lefts != NO_NODE) & (rights != NO_NODE) & (steps < length - 1)[:, None]
    starts = (jnp.maximum(lefts, rights) - n + 1).T.ravel()
    ends = jnp.where(exists, steps[:, None], -1).T.ravel()

    @jax.checkpoint
    def normalise(step: jax.Array) -> tuple[jax.Array, jax.Array]:
        live = (starts <= step) & (step <= ends)
        highest = jax.lax.stop_gradient(jnp.max(jnp.where(live, scores, jnp.min(scores))))
        shifted = jnp.where(live, scores - highest, 0)
        weights = jnp.where(live, jnp.exp(shifted), 0)
        total = jnp.where(step < length - 1, weights.sum(), 1)
        return highest + jnp.log(total), jnp.log(total) - (weights * shifted).sum() / total

    log_totals, entropies = jax.lax.map(normalise, steps, batch_size=_MERGES_AT_ONCE)
    options = length - 1 - steps
    most_entropies = jnp.log(jnp.maximum(options, 2).astype(scores.dtype))
    shares = jnp.where(options > 1, entropies / most_entropies, 0)
    log_prob = jnp.where(options > 1, taken - log_totals, 0).sum()
    return Replay(log_prob, shares.sum() / jnp.maximum(length - 2, 1))
