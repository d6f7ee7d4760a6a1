"""Dynamic programmes over the ways in which each input character yields a few output characters."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from l3_jax.recurrent import PAD

# Finite, so that an output which no alignment can produce still has a score and a gradient.
IMPOSSIBLE = -1e3
_NUDGE = 1 / 64


def shift(values: Array, by: int, axis: int = -1, fill: float = 0) -> Array:
    """Moves values toward higher indices: result[i] = values[i - by]."""
    padding = [(0, 0, 0)] * values.ndim
    padding[axis] = (by, -by, 0)
    return jax.lax.pad(values, jnp.array(fill, values.dtype), padding)


def log_marginal(
    log_silent: Array, log_emit: Array, input_length: Array, output_length: Array
) -> Array:
    """Computes log P(output), where each slot in turn is silent or emits the next character.

    a_s[j] = a_{s-1}[j] * silent_s + a_{s-1}[j - 1] * emit_s[j - 1] is the probability that the
    first s slots wrote the first j characters. `log_silent` is [input, slots], and `log_emit` is
    [input, slots, output].
    """
    positions = jnp.arange(log_emit.shape[-1] + 1)

    def read_character(before: Array, step: tuple[Array, Array, Array]) -> tuple[Array, None]:
        silent, emit, present = step
        after = before
        for slot in range(len(silent)):
            wrote = jnp.pad(after[:-1] + emit[slot], (1, 0), constant_values=IMPOSSIBLE)
            after = jnp.logaddexp(after + silent[slot], wrote)
        return jnp.where(present, after, before), None

    present = jnp.arange(len(log_silent)) < input_length
    start = jnp.where(positions == 0, 0.0, IMPOSSIBLE)
    final, _ = jax.lax.scan(read_character, start, (log_silent, log_emit, present))
    return jnp.sum(final, where=positions == output_length)


def align(word: Array, output: Array, slots: int) -> Int[Array, "input slots"]:
    """Cuts the output into a padded piece for each input character, at the least edit distance."""
    output = jnp.pad(output, (0, slots))
    sizes = jnp.arange(slots + 1)

    def forward(costs: Array, char: Array) -> tuple[Array, Array]:
        # costs[j] is the cheapest way to write the first j output characters.
        options, kept = [costs + 1 + _NUDGE], jnp.zeros(output.shape, bool)
        for size in range(1, slots + 1):
            kept |= shift(output == char, size)
            edits = jnp.where(kept, size - 1, size)
            # Of equally distant alignments, prefer fewer changed characters, then even pieces.
            nudges = _NUDGE * ((edits > 0) + (size - 1) ** 2 / 4)
            options.append(shift(costs, size, fill=-IMPOSSIBLE) + edits + nudges)
        stacked = jnp.stack(options)
        present = char != PAD
        return jnp.where(present, stacked.min(0), costs), jnp.where(present, stacked.argmin(0), 0)

    def backward(end: Array, best_sizes: Array) -> tuple[Array, Array]:
        size = jnp.minimum(best_sizes[end], end)
        return end - size, jnp.where(sizes[:-1] < size, output[end - size + sizes[:-1]], PAD)

    start = jnp.where(jnp.arange(output.size) == 0, 0.0, -IMPOSSIBLE)
    _, best_sizes = jax.lax.scan(forward, start, word)
    _, pieces = jax.lax.scan(backward, jnp.sum(output != PAD), best_sizes, reverse=True)
    return pieces


def compact(tokens: Int[Array, " length"]) -> Int[Array, " length"]:
    """Moves the padding to the end."""
    kept = tokens != PAD
    places = jnp.where(kept, jnp.cumsum(kept) - 1, tokens.size)
    return jnp.zeros_like(tokens).at[places].set(tokens, mode="drop")
