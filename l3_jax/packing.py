"""A GRU over a whole batch that spends little on padding, for training on one CPU.

The sequences are sorted, longest first, and run in stages: once the shortest quarter has ended, the
next stage leaves those rows out. JAX cannot differentiate a loop of unknown length, so the gradient
is written out here.
"""

import functools
import itertools
import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from l3_jax.recurrent import GRU

_STAGES = 4  # more would waste less, and take longer to compile
Inputs = Float[Array, "time rows size"]
States = Float[Array, "time+1 rows width"]  # the first are the initial ones


class PackedGRU(NamedTuple):
    """Stands in for a `GRU` under `vmap`s whose axes have these names.

    Padding must come last. The bias may vary along those axes, and the kernels may not.
    """

    gru: GRU
    axes: tuple[str, ...]

    def states(self, inputs: Array, mask: Array, initial: Array | None = None) -> Array:
        """Gives what `GRU.states` does, except that the padding's states mean nothing."""
        states, row = self._run_with_others(inputs, mask, initial)
        return states[1:, row]

    def encode(self, inputs: Array, mask: Array, initial: Array | None = None) -> Array:
        """Gives what `GRU.encode` does."""
        states, row = self._run_with_others(inputs, mask, initial)
        return states[mask.sum(), row]

    def _run_with_others(
        self, inputs: Float[Array, "time size"], mask: Bool[Array, " time"], initial: Array | None
    ) -> tuple[States, Int[Array, ""]]:
        """Gives the states of all sequences, and which row of them is this one's."""
        own = inputs, mask.sum(), self.gru.start(initial), self.gru.bias
        gathered = tuple(array[None] for array in own)
        place = jnp.zeros((), int)
        for axis in self.axes:
            place += jax.lax.axis_index(axis) * len(gathered[0])
            gathered = jax.lax.all_gather(gathered, axis, tiled=True)
        all_inputs, lengths, initials, biases = gathered
        order = jnp.argsort(-lengths)
        gru = self.gru._replace(bias=biases[order])  # from here on, a bias for each row
        states = _run(gru, all_inputs[order].swapaxes(0, 1), initials[order], lengths[order])
        return states, jnp.argsort(order)[place]


class _Records(NamedTuple):
    """What the gradient needs of each step and row. Rows that a step left out hold zeros."""

    states: States
    gates: Float[Array, "time rows 2*width"]
    candidates: Float[Array, "time rows width"]


class _Grads(NamedTuple):
    gru: GRU
    inputs: Inputs
    states: States


_Kept = tuple[GRU, Inputs, Array, _Records]


def _stages(lengths: Int[Array, " rows"]) -> list[tuple[int, Array, Array]]:
    """Gives each stage's number of rows, its first step, and the step after its last."""
    shares = (part / _STAGES for part in range(_STAGES + 1))
    sizes = sorted({math.ceil(share * len(lengths)) for share in shares}, reverse=True)
    longest_left_out = jnp.pad(_longest_of_all_seeds(lengths), (0, 1))
    return [
        (size, longest_left_out[size], longest_left_out[next_size])
        for size, next_size in itertools.pairwise(sizes)
    ]


@jax.custom_batching.custom_vmap
def _longest_of_all_seeds(lengths: Int[Array, " rows"]) -> Int[Array, " rows"]:
    """With stages of its own for each seed, `vmap` would copy all the records at every step."""
    return lengths


@_longest_of_all_seeds.def_vmap
def _over_seeds(size: int, is_batched: list[bool], lengths: Array) -> tuple[Array, bool]:
    return _longest_of_all_seeds(lengths.max(0)), False


def _read(table: Array, time: Array, rows: int) -> Array:
    """Gives the first rows at one step."""
    return jax.lax.dynamic_slice(table, (time, 0, 0), (1, rows, table.shape[2]))[0]


def _write(table: Array, time: Array, first_rows: Array) -> Array:
    return jax.lax.dynamic_update_slice(table, first_rows[None], (time, 0, 0))


@jax.custom_vjp
def _run(gru: GRU, inputs: Inputs, initials: Array, lengths: Array) -> States:
    states, _ = _forward(gru, inputs, initials, lengths)
    return states


def _forward(gru: GRU, inputs: Inputs, initials: Array, lengths: Array) -> tuple[States, _Kept]:
    """Runs rows that are sorted by falling length, and records what `_backward` needs."""

    def advance(rows: int, time: Array, records: _Records) -> _Records:
        projected = gru._replace(bias=gru.bias[:rows]).project(_read(inputs, time, rows))
        state, gates, candidate = gru.step_in_parts(_read(records.states, time, rows), projected)
        return _Records(
            _write(records.states, time + 1, state),
            _write(records.gates, time, gates),
            _write(records.candidates, time, candidate),
        )

    blank = jnp.zeros((len(inputs), *initials.shape), initials.dtype)
    records = _Records(jnp.concatenate([initials[None], blank]), jnp.tile(blank, 2), blank)
    for rows, first, end in _stages(lengths):
        records = jax.lax.fori_loop(first, end, functools.partial(advance, rows), records)
    return records.states, (gru, inputs, lengths, records)


def _backward(kept: _Kept, of_states: States) -> tuple[GRU, Inputs, Array, None]:
    """Each `of_x` is the gradient of x or, for a gate or the candidate, of what it activates."""
    gru, inputs, lengths, records = kept
    # The barrier has the kernels transposed once, here, and not inside each step's products.
    back = jax.lax.optimization_barrier(jax.tree.map(jnp.transpose, gru))

    def retreat(rows: int, minus_time: Array, grads: _Grads) -> _Grads:
        time = -minus_time  # a loop counts only upwards
        state, gates, candidate = (_read(table, time, rows) for table in records)
        reset, update = jnp.split(gates, 2, -1)
        of_next = _read(grads.states, time + 1, rows)
        of_candidate = of_next * (1 - update) * (1 - candidate**2)
        of_reset_state = of_candidate @ back.candidate_kernel
        of_reset = of_reset_state * state * reset * (1 - reset)
        of_update = of_next * (state - candidate) * update * (1 - update)
        of_gates = jnp.concatenate([of_reset, of_update], -1)
        of_projected = jnp.concatenate([of_gates, of_candidate], -1)
        of_state = of_next * update + of_reset_state * reset + of_gates @ back.gate_kernel
        of_gru = GRU(
            input_kernel=_read(inputs, time, rows).T @ of_projected,
            bias=jnp.pad(of_projected, ((0, len(lengths) - rows), (0, 0))),
            gate_kernel=state.T @ of_gates,
            candidate_kernel=(reset * state).T @ of_candidate,
        )
        return _Grads(
            jax.tree.map(jnp.add, grads.gru, of_gru),
            _write(grads.inputs, time, of_projected @ back.input_kernel),
            _write(grads.states, time, _read(grads.states, time, rows) + of_state),
        )

    grads = _Grads(jax.tree.map(jnp.zeros_like, gru), jnp.zeros_like(inputs), of_states)
    for rows, first, end in reversed(_stages(lengths)):
        grads = jax.lax.fori_loop(1 - end, 1 - first, functools.partial(retreat, rows), grads)
    return grads.gru, grads.inputs, grads.states[0], None


_run.defvjp(_forward, _backward)
