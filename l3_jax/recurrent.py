"""GRU encoders and decoders of one token sequence.

Token 0 is padding. It also ends a sequence, and is a decoder's first input.
"""

from collections.abc import Callable
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.ad_checkpoint import checkpoint_name
from jaxtyping import Array, Float, Int

PAD = 0
_KEPT = "gru_activation"


class GRU(NamedTuple):
    """Runs the cell of Cho et al. (2014) and of TensorFlow 1, which resets before the product.

    r, u = sigmoid(W x + U h),  c = tanh(W' x + U' (r * h)),  h' = u * h + (1 - u) * c.

    It holds plain arrays, so that it can run inside `lax.scan` and `lax.while_loop`.
    """

    input_kernel: Float[Array, "input 3*width"]
    bias: Float[Array, " 3*width"]
    gate_kernel: Float[Array, "width 2*width"]
    candidate_kernel: Float[Array, "width width"]

    @jax.numpy_rank_promotion("allow")
    def project(self, inputs: Array) -> Array:
        """Computes the inputs' share of the gates and the candidate, for all steps at once."""
        return inputs @ self.input_kernel + self.bias

    def step(self, state: Array, projected: Array) -> Array:
        """Advances the state by one input, which `project` has prepared."""
        state, _, _ = self.step_in_parts(state, projected)
        return state

    def step_in_parts(self, state: Array, projected: Array) -> tuple[Array, Array, Array]:
        """Gives what `step` does, then r and u side by side, and then c."""
        width = state.shape[-1]
        gates = projected[..., : 2 * width] + state @ self.gate_kernel
        gates = jax.nn.sigmoid(checkpoint_name(gates, _KEPT))
        reset, update = gates[..., :width], gates[..., width:]
        candidate = projected[..., 2 * width :] + (reset * state) @ self.candidate_kernel
        candidate = jnp.tanh(checkpoint_name(candidate, _KEPT))
        return update * state + (1 - update) * candidate, gates, candidate

    def states(
        self, inputs: Array, mask: Array, initial: Array | None = None, *, reverse: bool = False
    ) -> Array:
        """Gives [time, width] states, one after each of the [time, size] inputs.

        A step at which the [time] mask is false leaves the state as it was.
        """

        def advance(state: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
            projected, present = step
            state = jnp.where(present, self.step(state, projected), state)
            return state, state

        steps = self.project(inputs), mask
        _, states = jax.lax.scan(advance, self.start(initial), steps, reverse=reverse)
        return states

    def encode(self, inputs: Array, mask: Array, initial: Array | None = None) -> Array:
        """Gives the last of `states`, keeping less for the gradient: wide GRUs are memory-bound."""

        # The kernels' gradients come out transposed, and add up faster on a CPU if left so.
        transposed = jax.tree.map(jnp.transpose, self)

        def advance(state: Array, step: tuple[Array, Array]) -> tuple[Array, None]:
            features, present = step
            cell = jax.tree.map(jnp.transpose, transposed)
            return jnp.where(present, cell.step(state, cell.project(features)), state), None

        policy = jax.checkpoint_policies.save_only_these_names(_KEPT)
        lean = jax.checkpoint(advance, policy=policy, prevent_cse=False)
        final, _ = jax.lax.scan(lean, self.start(initial), (inputs, mask))
        return final

    def last_state(self, inputs: Array, length: Array, initial: Array) -> Array:
        """Encodes the first `length` inputs, at no cost for padding but with no gradient."""

        def advance(time: Array, state: Array) -> Array:
            return self.step(state, self.project(inputs[time]))

        return jax.lax.fori_loop(0, length, advance, self.start(initial))

    def start(self, initial: Array | None) -> Array:
        """Gives the first state in the widest float, so that no step changes its type."""
        return jnp.zeros(len(self.candidate_kernel)) if initial is None else initial.astype(float)


def gru_params(module: nn.Module, name: str, input_size: int, width: int) -> GRU:
    """Declares a GRU's weights in `module`. The gates' biases start at 1, as in TensorFlow 1."""
    glorot = nn.initializers.glorot_uniform()
    return GRU(
        module.param(f"{name}_input_kernel", glorot, (input_size, 3 * width)),
        module.param(f"{name}_bias", lambda _: jnp.repeat(jnp.array([1.0, 1.0, 0.0]), width)),
        module.param(f"{name}_gate_kernel", glorot, (width, 2 * width)),
        module.param(f"{name}_candidate_kernel", glorot, (width, width)),
    )


class Decoder(NamedTuple):
    """Scores and draws token sequences. `embed` and `predict` must accept leading axes."""

    gru: GRU
    initial: Array
    embed: Callable[[Array], Array]  # token -> the GRU's input
    predict: Callable[[Array], Array]  # state -> log-probabilities of the next token

    def log_prob(self, tokens: Int[Array, " time"]) -> Array:
        """Computes the log-probability of the tokens and of ending after them."""
        previous, targets = jnp.pad(tokens, (1, 0)), jnp.pad(tokens, (0, 1))
        mask = jnp.arange(targets.size) <= jnp.sum(tokens != PAD)
        log_probs = self.predict(self.gru.states(self.embed(previous), mask, self.initial))
        chosen = jnp.take_along_axis(log_probs, targets[:, None], axis=-1)[:, 0]
        return jnp.sum(chosen, where=mask)

    def judge(self, tokens: Int[Array, " time"]) -> tuple[Array, Array]:
        """Gives `log_prob`, and whether greedy decoding writes these tokens. Padding is free."""
        previous, targets = jnp.pad(tokens, (1, 0)), jnp.pad(tokens, (0, 1))

        def advance(time: Array, carry: tuple[Array, ...]) -> tuple[Array, ...]:
            state, total, exact = carry
            state, log_probs = self._advance(state, previous[time])
            target = targets[time]
            return state, total + log_probs[target], exact & (log_probs.argmax() == target)

        start: tuple[Array, ...] = (self.initial.astype(float), jnp.zeros(()), jnp.array(True))
        _, total, exact = jax.lax.fori_loop(0, jnp.sum(tokens != PAD) + 1, advance, start)
        return total, exact

    def sample(
        self, key: Array, greedy: Array | bool, max_length: int, temperature: float = 1.0
    ) -> tuple[Array, Array]:
        """Draws [max_length] padded tokens, with their log-probability at temperature 1."""
        # One number for each step: Gumbel noise for every token would cost more than the GRU.
        quantiles = jax.random.uniform(key, (max_length,), jnp.float32)

        def unfinished(carry: tuple[Array, ...]) -> Array:
            time, _, token, _, _ = carry
            return (time < max_length) & ((time == 0) | (token != PAD))

        def advance(carry: tuple[Array, ...]) -> tuple[Array, ...]:
            time, state, token, tokens, total = carry
            state, log_probs = self._advance(state, token)
            cumulative = jnp.cumsum(jnp.exp((log_probs - log_probs.max()) / temperature))
            drawn = jnp.sum(cumulative[:-1] <= quantiles[time] * cumulative[-1])
            token = jnp.where(greedy, log_probs.argmax(), drawn)
            tokens = jnp.where(jnp.arange(max_length) == time, token, tokens)
            return time + 1, state, token, tokens, total + log_probs[token]

        zero, blank = jnp.zeros((), int), jnp.zeros(max_length, int)
        start: tuple[Array, ...] = (zero, self.initial.astype(float), zero, blank, jnp.zeros(()))
        *_, tokens, total = jax.lax.while_loop(unfinished, advance, start)
        return tokens, total

    def _advance(self, state: Array, token: Array) -> tuple[Array, Array]:
        state = self.gru.step(state, self.gru.project(self.embed(token)))
        return state, self.predict(state)


def softmax_decoder(gru: GRU, initial: Array, table: Array, kernel: Array, bias: Array) -> Decoder:
    """Makes the usual decoder, which reads rows of `table` and writes by one softmax layer."""

    @jax.numpy_rank_promotion("allow")
    def predict(state: Array) -> Array:
        return jax.nn.log_softmax(state @ kernel + bias)

    return Decoder(gru, initial, lambda tokens: jnp.asarray(table)[tokens], predict)


class TokenDecoder(nn.Module):
    """Writes token sequences with a GRU and a softmax: a ready proposer for a `DomainModel`."""

    @nn.compact
    def __call__(self, table: Array, initial: Array) -> Decoder:
        """Builds the distribution q(w) = prod_t q(w_t | w_<t), which ends at token 0.

        Args:
          table: [tokens, size], an embedding of each token, 0 included.
          initial: [width], the GRU's first state, such as an encoding of a task's examples.

        Returns:
          An object with two functions. `log_prob(tokens)` scores [words] tokens that are padded
          with 0. `sample(key, greedy, max_length)` gives [max_length] such tokens and their log q.
          It also takes a `temperature`.
        """
        width = initial.shape[-1]
        kernel = self.param("kernel", nn.initializers.he_uniform(), (width, len(table)))
        bias = self.param("bias", nn.initializers.zeros, (len(table),))
        gru = gru_params(self, "gru", table.shape[1], width)
        return softmax_decoder(gru, initial, table, kernel, bias)
