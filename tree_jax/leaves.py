"""Leaf transforms: from one input's embeddings to the nodes that a cell reads."""

import functools
from typing import Any

import flax.linen as nn
import jax.numpy as jnp
from flax.linen import initializers
from jaxtyping import Array, Float, Int

from tree_jax.recurrence import Weights, run_lstm

LEAF_KINDS = ("affine", "lstm", "bilstm", "conv")


class Leaves(nn.Module):
    """The tanh of a linear map, of each embedding alone or of its context. Padding is unseen."""

    kind: str
    width: int  # of the LSTM or the convolutions
    node_size: int

    @nn.compact
    def __call__(
        self, embeddings: Float[Array, "n e"], length: Int[Array, ""]
    ) -> Float[Array, "n node"]:
        """Makes a leaf of each token of one input."""
        positions = jnp.arange(len(embeddings))
        real = (positions < length)[:, None]
        x = jnp.where(real, embeddings, 0)
        if self.kind == "lstm":
            x = LSTM(self.width, name="forward")(x)
        elif self.kind == "bilstm":
            mirror = jnp.where(positions < length, length - 1 - positions, positions)
            backward = LSTM(self.width, name="backward")(x[mirror])[mirror]
            x = jnp.concatenate([LSTM(self.width, name="forward")(x), backward], -1)
        elif self.kind == "conv":
            x = jnp.where(real, nn.relu(nn.Conv(self.width, (5,), name="wide")(x)), 0)
            x = jnp.tanh(nn.Conv(self.width, (3,), name="narrow")(x))
        elif self.kind != "affine":
            raise ValueError(f"leaves must be one of {', '.join(LEAF_KINDS)}, not {self.kind!r}")
        linear = nn.Dense(self.node_size, kernel_init=initializers.orthogonal(), name="linear")
        return jnp.tanh(linear(x))


class LSTM(nn.Module):
    """An LSTM with a learned first state."""

    width: int

    @nn.compact
    def __call__(self, inputs: Float[Array, "n e"]) -> Float[Array, "n width"]:
        """Gives the output h after each input."""
        features, size = inputs.shape[1], 4 * self.width
        param = functools.partial(self.param, dtype=jnp.float32)
        of_input = param("input_kernel", initializers.xavier_uniform(), (features, size))
        of_state = param("state_kernel", initializers.orthogonal(), (self.width, size))
        bias = param("bias", initializers.zeros, (size,))
        first = param("first_state", initializers.zeros, (2, self.width))
        first_h, first_c = first.astype(jnp.result_type(first, inputs))
        return run_lstm(Weights(of_input, of_state, bias), (first_h, first_c), inputs)


def reading_one_hot(params: dict[str, Any], table: Float[Array, "tokens e"]) -> dict[str, Any]:
    """Folds a table of embeddings into the LSTMs of `Leaves`, which then read one-hot tokens."""
    lstms = {name: params[name] for name in ("forward", "backward") if name in params}
    for name, lstm in lstms.items():
        params = {**params, name: {**lstm, "input_kernel": table @ lstm["input_kernel"]}}
    return params
