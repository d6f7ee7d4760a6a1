"""The published O(n²) algorithm, which recomposes every adjacent pair at every merge.

It is the oracle of the tests and the baseline of the benchmark, and shares no logic with the fast
paths. Its functions take the same arguments as those in `parsing`, `replaying` and `composition`,
but read only the order of a plan.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.cells import Cell, Score
from tree_jax.parsing import merge_noise
from tree_jax.planning import Order, Plan
from tree_jax.replaying import Replay

_IMPOSSIBLE = -1e30  # finite, so that a softmax over no options is not NaN
_STAGES = 4  # the row of nodes is cut this often, so that little of the work is on dead places
_Choose = Callable[[jax.Array, jax.Array, jax.Array], jax.Array]  # (step, scores, gaps) -> a place
_Row = tuple[jax.Array, jax.Array]  # the live nodes, and the gaps between them


class _Outcome(NamedTuple):
    root: jax.Array
    order: Order
    replay: Replay


def choose_merges(
    cell: Cell,
    score: Score,
    leaves: Float[Array, "n node"],
    length: Int[Array, ""],
    key: jax.Array | None = None,
) -> Order:
    """Samples each merge from the softmax of the scores. With no key, takes the highest."""

    def choose(step: jax.Array, scores: jax.Array, gaps: jax.Array) -> jax.Array:
        noise = 0 if key is None else merge_noise(key, step, len(leaves) - 1)[gaps]
        return jnp.argmax(scores + noise)

    return _run(cell, score, leaves, length, choose).order


def explore(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], length: Int[Array, ""], keys: Array
) -> Int[Array, "1+keys n-1"]:
    """Gives what `choose_merges` does with no key, and then with each key."""
    sampled = jax.vmap(lambda key: choose_merges(cell, score, leaves, length, key))(keys)
    return jnp.concatenate([choose_merges(cell, score, leaves, length)[None], sampled])


def replay(
    cell: Cell, score: Score, leaves: Float[Array, "n node"], length: Int[Array, ""], plan: Plan
) -> Replay:
    """Gives the log-probability of an order of merges, and the entropy on the way."""
    return _run(cell, score, leaves, length, _following(plan)).replay


def compose(
    cell: Cell, leaves: Float[Array, "n node"], length: Int[Array, ""], plan: Plan
) -> Float[Array, " node"]:
    """Runs the cell over the tree of the first `length` leaves, and gives its root."""
    return _run(cell, lambda nodes: jnp.zeros(len(nodes)), leaves, length, _following(plan)).root


def _following(plan: Plan) -> _Choose:
    return lambda step, scores, gaps: jnp.argmax(gaps == plan.order[step])


def _run(
    cell: Cell, score: Score, leaves: jax.Array, length: jax.Array, choose: _Choose
) -> _Outcome:
    @jax.checkpoint  # without it, the gradient's memory is O(n²) too
    def merge(state: _Row, step: jax.Array) -> tuple[_Row, tuple[jax.Array, jax.Array, jax.Array]]:
        nodes, gaps = state
        places, options = jnp.arange(len(gaps)), length - 1 - step
        parents = cell(nodes[:-1], nodes[1:])
        scores = jnp.where(places < options, score(parents), _IMPOSSIBLE)
        place = choose(step, scores, gaps)
        log_probs = jax.nn.log_softmax(scores)
        entropy = -jnp.sum(jnp.where(places < options, jnp.exp(log_probs) * log_probs, 0))
        most_entropy = jnp.log(jnp.maximum(options, 2).astype(scores.dtype))
        before, at = (places < place)[:, None], (places == place)[:, None]
        merged = jnp.where(before, nodes[:-1], jnp.where(at, parents, nodes[1:]))
        state = (
            jnp.where(options > 0, jnp.concatenate([merged, nodes[-1:]]), nodes),
            jnp.where(places < place, gaps, jnp.roll(gaps, -1)),
        )
        return state, (
            jnp.where(options > 0, gaps[place], step),
            jnp.where(options > 1, log_probs[place], 0),
            jnp.where(options > 1, entropy / most_entropy, 0),
        )

    n = len(leaves)
    nodes, gaps = leaves, jnp.arange(n - 1)
    records = [(gaps[:0], jnp.zeros(0, leaves.dtype), jnp.zeros(0, leaves.dtype))]
    stage = max(8, -(-n // _STAGES))
    for start in range(0, n - 1, stage):
        steps = jnp.arange(start, min(start + stage, n - 1))
        live = nodes[: n - start], gaps[: n - 1 - start]
        (nodes, gaps), record = jax.lax.scan(merge, live, steps)
        records.append(record)
    order, log_probs, entropies = map(jnp.concatenate, zip(*records, strict=True))
    mean_entropy = entropies.sum() / jnp.maximum(length - 2, 1)
    return _Outcome(nodes[0], order, Replay(log_probs.sum(), mean_entropy))
