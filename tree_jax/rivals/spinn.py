"""RL-SPINN (Yogatama et al. 2017): a shift-reduce parser with a tracking LSTM, for REINFORCE."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from tree_jax.recurrence import lstm_step
from tree_jax.replaying import Replay
from tree_jax.rivals.encoder import Encode, Encoder, Encoding, Hints
from tree_jax.tables import keep_only_products, read_rows, rows, set_rows, write_once


class RLSpinn(Encoder):
    """Parses by shifts and reduces, which REINFORCE must train (Yogatama et al. 2017).

    A tracking LSTM reads the next token and the top two of the stack (Bowman et al. 2016). Its
    state decides between shift and reduce where both are legal, and feeds the cell.

    Its attributes and its call are those of `Encoder`, and its `Encoding` has `choices`.
    """

    def setup(self) -> None:
        """Adds the tracker and its policy."""
        super().setup()
        size = self.width // 2  # of the tracker's state
        dense = nn.initializers.lecun_normal(dtype=jnp.float32)
        self.tracker = self.param(
            "tracker",
            lambda key: {
                "kernel": dense(key, (3 * self.width + size, 4 * size)),
                "bias": jnp.zeros(4 * size, jnp.float32),
                "context_kernel": dense(jax.random.fold_in(key, 1), (size, self.join.mixed_size)),
                "policy": jnp.zeros(size, jnp.float32),
                "policy_bias": jnp.zeros((), jnp.float32),
            },
        )

    def for_one_input(self) -> Encode:
        """Makes the function that takes one input's 2n - 1 actions."""
        return functools.partial(_shift_and_reduce, self.tracker, self.width)


class _Machine(NamedTuple):
    nodes: jax.Array  # a blank, the leaves, and then the parent that each step would make
    stack: jax.Array  # each entry's node and first token, above two blanks
    shifted: jax.Array
    tracked: tuple[jax.Array, jax.Array]  # the tracker's h and c


def _shift_and_reduce(
    tracker: Any,
    width: int,
    cell: Callable[..., jax.Array],
    leaves: jax.Array,
    length: jax.Array,
    hints: Hints,
) -> Encoding:
    n = len(leaves)
    steps = jnp.arange(2 * n - 1)
    key = hints.key
    noises = jnp.zeros(steps.shape) if key is None else jax.random.logistic(key, steps.shape)

    @keep_only_products
    def think(seen: jax.Array, tracked: tuple[jax.Array, jax.Array]) -> tuple[Any, ...]:
        h, c = tracked
        inputs = jnp.concatenate([seen[:, :width].ravel(), h])
        h, c = lstm_step(inputs @ tracker["kernel"] + tracker["bias"], c)
        mixed = cell(inputs[: 2 * width], method="mix") + h @ tracker["context_kernel"]
        parent = cell(mixed, seen[0], seen[1], method="finish")
        return (h, c), parent, jnp.sum(h * tracker["policy"]) + tracker["policy_bias"]

    def act(machine: _Machine, now: tuple[jax.Array, jax.Array]) -> tuple[_Machine, Any]:
        (step, noise), shifted = now, machine.shifted
        depth = 2 * shifted - step
        can_shift, can_reduce = shifted < length, depth > 1
        (left, first), (right, boundary) = rows(machine.stack, jnp.stack([depth, depth + 1]))
        upcoming = jnp.where(can_shift, shifted + 1, 0)
        nodes, seen = read_rows(machine.nodes, jnp.stack([left, right, upcoming]))
        tracked, parent, logit = think(seen, machine.tracked)
        reduces = can_reduce & (~can_shift | (logit + noise > 0))
        number = jnp.maximum(n + 1 + step, left)  # an array under vmap, as in `parent_numbers`
        entry = jnp.where(reduces, jnp.stack([number, first]), jnp.stack([upcoming, shifted]))
        stack = set_rows(machine.stack, jnp.where(reduces, depth, depth + 2), entry)
        shifted = jnp.where(reduces, shifted, shifted + 1)
        after = _Machine(write_once(nodes, parent, number), stack, shifted, tracked)
        return after, (logit, reduces, can_shift & can_reduce, boundary - 1)

    blank, rest = jnp.zeros_like(leaves[:1]), jnp.zeros_like(tracker["policy"], leaves.dtype)
    nodes = jnp.concatenate([blank, leaves, jnp.repeat(blank, len(steps), 0)])
    start = _Machine(nodes, jnp.zeros((n + 2, 2), int), jnp.zeros((), int), (rest, rest))
    end, (logits, reduces, is_free, gaps) = jax.lax.scan(act, start, (steps, noises))

    reductions = jnp.argsort(~reduces)[: n - 1]  # the real ones come first
    order = jnp.where(steps[: n - 1] < length - 1, rows(gaps, reductions), steps[: n - 1])
    log_probs = jax.nn.log_sigmoid(jnp.where(reduces, logits, -logits))
    bits = (jax.nn.softplus(logits) - logits * jax.nn.sigmoid(logits)) / jnp.log(2)
    mean_bits = jnp.sum(bits, where=is_free) / jnp.maximum(is_free.sum(), 1)
    root = rows(end.nodes, jnp.where(length > 1, n + 2 * length - 1, 1))
    return Encoding(root, order, Replay(jnp.sum(log_probs, where=is_free), mean_bits))
