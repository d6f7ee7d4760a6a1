"""The networks of `meta`, which writes an output byte by byte with no rule in between.

As in RobustFill (Devlin et al. 2017), the writer attends to the examples and to its own input. It
may copy a byte of that input, which a few minutes of training could not otherwise teach it.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from l3_jax.domain import DomainModel
from l3_jax.recurrent import PAD, gru_params

BYTES = 256
_NEVER = -1e9


class Pairs(NamedTuple):
    """Rows as UTF-8, padded with 0. A row with no input is itself padding."""

    inputs: Int[Array, "rows input"]
    outputs: Int[Array, "rows output"]


class Memory(NamedTuple):
    """What was done at each byte of each example's output."""

    keys: Float[Array, "places width"]
    values: Float[Array, "places width"]
    present: Bool[Array, " places"]


class Copier(DomainModel):
    """Reads examples into a memory, and writes outputs from it."""

    width: int

    def setup(self) -> None:
        self.embed = nn.Embed(BYTES, self.width // 2)
        self.forward = gru_params(self, "forward", self.width // 2, self.width // 2)
        self.backward = gru_params(self, "backward", self.width // 2, self.width // 2)
        self.writer = gru_params(self, "writer", self.width // 2, self.width)
        self.align, self.recall, self.point = (nn.Dense(self.width) for _ in range(3))
        self.remember, self.plan = nn.Dense(self.width), nn.Dense(self.width)
        self.spell = nn.Dense(2 + BYTES)  # the first two: copy, and copy in the other case

    def _read(self, inputs: Array) -> Array:
        embedded, present = self.embed(inputs), inputs != PAD
        before = jax.vmap(self.forward.states)(embedded, present)
        after = jax.vmap(lambda row, mask: self.backward.states(row, mask, reverse=True))(
            embedded, present
        )
        return jnp.concatenate([before, after], axis=-1)

    def _states(self, outputs: Array) -> Array:
        """The writer's state before each byte."""
        previous = jnp.pad(outputs[:, :-1], ((0, 0), (1, 0)))
        return jax.vmap(self.writer.states)(self.embed(previous), jnp.ones(outputs.shape, bool))

    def encode_examples(self, examples: Pairs) -> Memory:
        read, states = self._read(examples.inputs), self._states(examples.outputs)
        written = self.embed(examples.outputs)
        queries = self.align(jnp.concatenate([states, written], axis=-1))
        is_same = (examples.outputs[:, :, None] | 32) == (examples.inputs[:, None, :] | 32)
        scores = jnp.einsum("row,riw->roi", queries, read) + 4.0 * is_same
        weights = nn.softmax(jnp.where(examples.inputs[:, None] != PAD, scores, _NEVER))
        is_copy = examples.outputs[:, :, None] == examples.inputs[:, None, :]
        copied = jnp.sum(weights * is_copy, axis=-1, keepdims=True)
        values = jnp.tanh(
            self.remember(jnp.concatenate([weights @ read, written, copied], axis=-1))
        )
        present = _written(examples.outputs) & self.present(examples)[:, None]
        return Memory(
            states.reshape(-1, self.width), values.reshape(-1, self.width), present.ravel()
        )

    def concept_of_examples(self, encoding: Memory) -> Memory:
        return encoding

    def _probabilities(self, memory: Memory, inputs: Array, read: Array, states: Array) -> Array:
        """[rows, outputs, BYTES] for the byte that follows each state."""
        recalled = nn.softmax(
            jnp.where(memory.present, self.recall(states) @ memory.keys.T, _NEVER)
        )
        known = jnp.concatenate([states, recalled @ memory.values], axis=-1)
        plan = jnp.concatenate([nn.relu(self.plan(known)), known], axis=-1)
        scores = jnp.einsum("row,riw->roi", self.point(plan), read)
        pointed = nn.softmax(jnp.where(inputs[:, None] != PAD, scores, _NEVER))
        choices = nn.softmax(self.spell(jnp.concatenate([plan, pointed @ read], axis=-1)))
        copies = pointed @ jax.nn.one_hot(inputs, BYTES)
        recased = copies[..., jnp.arange(BYTES) ^ 32]  # in ASCII, this bit is a letter's case
        return choices[..., :1] * copies + choices[..., 1:2] * recased + choices[..., 2:]

    def log_likelihood(self, concept: Memory, examples: Pairs) -> Array:
        read, states = self._read(examples.inputs), self._states(examples.outputs)
        probabilities = self._probabilities(concept, examples.inputs, read, states)
        chosen = jnp.sum(probabilities * jax.nn.one_hot(examples.outputs, BYTES), axis=-1)
        return jnp.sum(jnp.log(chosen + 1e-9), axis=-1, where=_written(examples.outputs))

    def present(self, examples: Pairs) -> Array:
        return examples.inputs[:, 0] != PAD

    def write(self, examples: Pairs, inputs: Array) -> tuple[Array, Array]:
        """The greedy output for each input, padded as the examples' are, and its probability."""
        memory, read = self.encode_examples(examples), self._read(inputs)

        def advance(carry: tuple[Array, ...], _: None) -> tuple[tuple[Array, ...], Array]:
            state, previous, probability, has_ended = carry
            state = self.writer.step(state, self.writer.project(self.embed(previous)))
            probabilities = self._probabilities(memory, inputs, read, state[:, None])[:, 0]
            byte = jnp.where(has_ended, PAD, probabilities.argmax(-1))
            probability *= jnp.where(has_ended, 1.0, probabilities.max(-1))
            return (state, byte, probability, byte == PAD), byte

        rows = len(inputs)
        start: tuple[Array, ...] = (
            jnp.zeros((rows, self.width)),
            jnp.zeros(rows, int),
            jnp.ones(rows),
            jnp.zeros(rows, bool),
        )
        (_, _, probability, _), written = jax.lax.scan(
            advance, start, length=examples.outputs.shape[1]
        )
        return written.T, probability


def _written(outputs: Array) -> Array:
    """True for each byte of an output, and for the 0 that ends it."""
    return jnp.arange(outputs.shape[1]) <= jnp.sum(outputs != PAD, axis=1, keepdims=True)
