"""Scoring a given order of merges, as the parser would have when it chose them.

Each adjacent pair of a merge's window is a candidate that the merge ends: it takes the middle one,
and the outer two lose. So each candidate is scored once, and there are three for each token.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.cells import Cell, Score
from tree_jax.composition import grow, parent_numbers, with_room_for_parents
from tree_jax.levels import grow_by_levels
from tree_jax.planning import NO_NODE, Plan
from tree_jax.tables import add_rows, keep_only_products, read_rows, rows, write_once

_MERGES_AT_ONCE = 128  # bounds the table of merges by candidates, so that memory stays linear
_IMPOSSIBLE = -1e9  # finite, so that a softmax over no options is not NaN
_Tables = tuple[jax.Array, jax.Array, jax.Array]  # each node's output and memory, each gap's mix


class Replay(NamedTuple):
    """What a parser makes of given trees.

    Attributes:
      log_prob: `[*batch]`, the log-probability of the whole order of merges.
      entropy: `[*batch]`, from 0 to 1: the mean of H / log(options) over the merges that had a
        choice, where H is the entropy of that choice.
    """

    log_prob: Float[Array, "*batch"]
    entropy: Float[Array, "*batch"]


def replay(
    cell: Cell,
    score: Score,
    leaves: Float[Array, "n node"],
    length: Int[Array, ""],
    plan: Plan,
    *,
    mixes_linearly: bool = True,
) -> Replay:
    """Gives how likely `choose_merges` is to sample this order, and how undecided it is."""
    if len(leaves) == 1:
        return Replay(jnp.zeros((), leaves.dtype), jnp.zeros((), leaves.dtype))
    return weigh_choices(_score_candidates(cell, score, leaves, plan, mixes_linearly), length, plan)


def log_prob_of_keeping(
    cell: Cell,
    score: Score,
    leaves: Float[Array, "n node"],
    length: Int[Array, ""],
    plan: Plan,
    *,
    mixes_linearly: bool = True,
) -> Float[Array, ""]:
    """Sums, over this order's merges, the log-probability of any option that its tree has."""
    if len(leaves) == 1:
        return jnp.zeros((), leaves.dtype)
    scores = _score_candidates(cell, score, leaves, plan, mixes_linearly)
    taken = scores + jnp.array([_IMPOSSIBLE, 0, _IMPOSSIBLE], scores.dtype)
    (of_tree, _), (of_all, _) = (_normalise(each, length, plan) for each in (taken, scores))
    return jnp.where(jnp.arange(len(scores)) < length - 2, of_tree - of_all, 0).sum()


def _score_candidates(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], plan: Plan, mixes_linearly: bool
) -> Float[Array, "n-1 3"]:
    """Only a `BinaryCell` mixes its children linearly, which `score_by_merges` needs."""
    if not mixes_linearly:
        return score_windows(cell, score, grow(cell, leaves, plan), plan)
    return jax.lax.platform_dependent(
        cpu=lambda: score_by_merges(cell, score, leaves, plan),
        default=lambda: score_windows(cell, score, grow_by_levels(cell, leaves, plan), plan),
    )


def score_windows(
    cell: Cell, score: Score, nodes: Float[Array, "2*n-1 node"], plan: Plan
) -> Float[Array, "n-1 3"]:
    """Scores each merge's three candidates in one large product, once the tree's nodes are made."""
    windows = rows(nodes, plan.windows)
    return score(cell(windows[:, :-1], windows[:, 1:]))


def score_by_merges(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], plan: Plan
) -> Float[Array, "n-1 3"]:
    """Scores each merge's three candidates in turn, with two products' worth of work for three.

    A merge changes only one child of the candidate on either side. The mix is linear, so each gap
    keeps its mix, and gains the change of that child times half of the kernel.
    """
    of_left, of_right = cell(method="kernels")
    width = len(of_left)

    @keep_only_products
    def judge(mixed: jax.Array, lefts: jax.Array, rights: jax.Array) -> tuple[jax.Array, ...]:
        candidates = cell(mixed, lefts, rights, method="finish")
        parts = jnp.split(candidates, candidates.shape[1] // width, 1)
        outputs, memories = parts[0], parts[-1]
        return outputs[1], memories[1], score(outputs)

    def merge(tables: _Tables, numbers: tuple[jax.Array, ...]) -> tuple[_Tables, jax.Array]:
        (outputs, memories, mixes), (window, gaps, parent) = tables, numbers
        memories, lefts = read_rows(memories, window[:-1])
        memories, rights = read_rows(memories, window[1:])
        mixes, mixed = read_rows(mixes, gaps)
        output, memory, scores = judge(mixed, lefts, rights)
        # With the read first, XLA would copy the table: nothing makes the write wait for it.
        outputs, (left, right) = read_rows(write_once(outputs, output, parent), window[1:3])
        mixes = add_rows(mixes, gaps[0], (output - left) @ of_right)
        mixes = add_rows(mixes, gaps[2], (output - right) @ of_left)
        return (outputs, write_once(memories, memory, parent), mixes), scores

    outputs, memories = leaves[:, :width], leaves[:, -width:]
    mixes = cell(jnp.concatenate([outputs[:-1], outputs[1:]], -1), method="mix")
    tables = with_room_for_parents(outputs), with_room_for_parents(memories), mixes
    _, scores = jax.lax.scan(merge, tables, (plan.windows, plan.gaps, parent_numbers(plan)))
    return scores


def weigh_choices(scores: Float[Array, "n-1 3"], length: Int[Array, ""], plan: Plan) -> Replay:
    """Takes each merge's softmax over the candidates that had started by then, and not ended."""
    log_totals, entropies = _normalise(scores, length, plan)
    options = length - 1 - jnp.arange(len(scores))
    most_entropies = jnp.log(jnp.maximum(options, 2).astype(scores.dtype))
    shares = jnp.where(options > 1, entropies / most_entropies, 0)
    log_prob = jnp.where(options > 1, scores[:, 1] - log_totals, 0).sum()
    return Replay(log_prob, shares.sum() / jnp.maximum(length - 2, 1))


def _normalise(
    scores: Float[Array, "n-1 3"], length: Int[Array, ""], plan: Plan
) -> tuple[Float[Array, " n-1"], Float[Array, " n-1"]]:
    """Gives the log-sum-exp of each merge's options, and the entropy of their softmax."""
    n = len(scores) + 1
    merges = jnp.arange(n - 1)
    lefts, rights = plan.windows[:, :-1], plan.windows[:, 1:]
    exists = (lefts != NO_NODE) & (rights != NO_NODE) & (merges < length - 1)[:, None]
    starts = (jnp.maximum(lefts, rights) - n + 1).ravel()
    ends = jnp.where(exists, merges[:, None], -1).ravel()

    def normalise(merge: jax.Array) -> tuple[jax.Array, jax.Array]:
        is_option = (starts <= merge) & (merge <= ends)
        logits = scores.ravel() + jnp.where(is_option, 0, _IMPOSSIBLE)
        highest = jax.lax.stop_gradient(logits.max())
        shifted = logits - highest
        weights = jnp.exp(shifted)
        total = weights.sum()
        return highest + jnp.log(total), jnp.log(total) - (weights * shifted).sum() / total

    each = jax.checkpoint(normalise) if n > _MERGES_AT_ONCE else normalise
    return jax.lax.map(each, merges, batch_size=_MERGES_AT_ONCE)
