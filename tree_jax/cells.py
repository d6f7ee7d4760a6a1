"""Cells make a parent of two children. A node is one vector, whose first `width` are its output."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

Node = Float[Array, "*batch node"]


class TreeLSTMCell(nn.Module):
    """The binary Tree-LSTM (Tai et al. 2015) as Havrylov et al. run it. A node is h, then c.

    c = tanh(i·g + f_left·c_left + f_right·c_right) and h = o·c. The textbook cell hands its parent
    c from before the tanh.
    """

    width: int
    parts: ClassVar[int] = 2

    @nn.compact
    def __call__(self, left: Node, right: Node) -> Node:
        (h_left, c_left), (h_right, c_right) = jnp.split(left, 2, -1), jnp.split(right, 2, -1)
        linear = nn.Dense(
            5 * self.width,
            kernel_init=nn.initializers.orthogonal(),
            bias_init=lambda *_: jnp.repeat(jnp.array([0.0, 0.0, 1.0, 1.0, 0.0]), self.width),
            name="gates",
        )
        g, *gates = jnp.split(linear(jnp.concatenate([h_left, h_right], -1)), 5, -1)
        i, f_left, f_right, o = map(sigmoid, gates)
        c = jnp.tanh(i * jnp.tanh(g) + f_left * c_left + f_right * c_right)
        return jnp.concatenate([o * c, c], -1)


class GatedCell(nn.Module):
    """The gated recursive cell of Shen et al. 2019 (Ordered Memory).

    An MLP over both children gives three gates and a candidate, and the parent is
    LayerNorm(a·left + b·right + c·candidate).
    """

    width: int
    expansion: int = 2  # the MLP's hidden layer is this many times as wide
    parts: ClassVar[int] = 1

    @nn.compact
    def __call__(self, left: Node, right: Node) -> Node:
        both = jnp.concatenate([left, right], -1)
        hidden = nn.relu(nn.Dense(self.expansion * self.width, name="hidden")(both))
        candidate, *gates = jnp.split(nn.Dense(4 * self.width, name="gates")(hidden), 4, -1)
        a, b, c = map(sigmoid, gates)
        return nn.LayerNorm(name="norm")(a * left + b * right + c * candidate)


def sigmoid(x: jax.Array) -> jax.Array:
    return 0.5 * jnp.tanh(0.5 * x) + 0.5  # on a CPU, faster than by the exponential


CELLS: dict[str, type[TreeLSTMCell] | type[GatedCell]] = {"lstm": TreeLSTMCell, "gated": GatedCell}
