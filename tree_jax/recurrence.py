"""An LSTM's loop, with all the work inside it on a CPU, and the least on an accelerator."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from tree_jax.cells import activate
from tree_jax.tables import keep_only_products

State = tuple[jax.Array, jax.Array]  # h and c
_UNROLL = 20  # each round of a loop costs an accelerator some kernels, beside those of its steps


class Weights(NamedTuple):
    """An LSTM's gates are input @ of_input + h @ of_state + bias."""

    of_input: Float[Array, "e 4*width"]
    of_state: Float[Array, "width 4*width"]
    bias: Float[Array, " 4*width"]


def lstm_step(gates: Float[Array, " 4*width"], c: Float[Array, " width"]) -> State:
    """Gives the next h and c from i, f, g and o, before their nonlinearities."""
    g, (i, f, o) = activate(gates, parts=4, candidate=2)
    c = f * c + i * g
    return o * jnp.tanh(c), c


def run_lstm(
    weights: Weights, first: State, inputs: Float[Array, "n e"]
) -> Float[Array, "n width"]:
    """Gives h after each input."""
    return jax.lax.platform_dependent(weights, first, inputs, cpu=_in_cache, default=_hoisted)


def _in_cache(weights: Weights, first: State, inputs: jax.Array) -> jax.Array:
    """A CPU is as quick at a step's small products, and then need not go to memory for them."""
    kernel = jnp.concatenate([weights.of_input, weights.of_state])

    @keep_only_products
    def step(state: State, given: jax.Array) -> tuple[State, jax.Array]:
        h, c = state
        h, c = lstm_step(jnp.concatenate([given, h]) @ kernel + weights.bias, c)
        return (h, c), h

    _, outputs = jax.lax.scan(step, first, inputs)
    return outputs


def _hoisted(weights: Weights, first: State, inputs: jax.Array) -> jax.Array:
    """The inputs' product comes before the loop, and the weights' gradients after it."""
    return _recur(weights.of_state, first, inputs @ weights.of_input + weights.bias[None])


@jax.custom_jvp
def _recur(kernel: jax.Array, first: State, projected: jax.Array) -> jax.Array:
    outputs, _, _ = _record(kernel, first, projected)
    return outputs


def _record(kernel: jax.Array, first: State, projected: jax.Array) -> tuple[jax.Array, ...]:
    """Gives each step's h, its gates, and the c that it started from."""

    def step(state: State, given: jax.Array) -> tuple[State, tuple[jax.Array, ...]]:
        last_h, last_c = state
        gates = given + last_h @ kernel
        h, c = lstm_step(gates, last_c)
        return (h, c), (h, gates, last_c)

    _, records = jax.lax.scan(step, first, projected, unroll=_UNROLL)
    return records


@_recur.defjvp
def _recur_with_changes(primals: Any, changes: Any) -> tuple[jax.Array, jax.Array]:
    """Moves changes of the arguments through the steps. JAX runs this backwards for a gradient.

    A change of the kernel acts like one of the inputs, so its gradient is one large product.
    """
    (kernel, (first_h, _), _), (of_kernel, of_first, of_projected) = primals, changes
    outputs, gates, last_cs = _record(*primals)
    of_projected += jnp.concatenate([first_h[None], outputs[:-1]]) @ of_kernel

    @functools.partial(jax.checkpoint, prevent_cse=False)
    def step(of_state: State, now: tuple[jax.Array, ...]) -> tuple[State, jax.Array]:
        (of_h, of_c), (of_given, gates, c) = of_state, now
        _, (of_h, of_c) = jax.jvp(lstm_step, (gates, c), (of_given + of_h @ kernel, of_c))
        return (of_h, of_c), of_h

    _, of_outputs = jax.lax.scan(step, of_first, (of_projected, gates, last_cs), unroll=_UNROLL)
    return outputs, of_outputs
