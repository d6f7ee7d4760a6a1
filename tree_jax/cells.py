"""Cells make a parent of two children. A node is one vector, whose first `width` are its output."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

Node = Float[Array, "*batch node"]


class BinaryCell(nn.Module):
    """Makes a parent by one linear map of both children's outputs, `mix`, and then `finish`."""

    width: int
    parts: ClassVar[int]  # a node is this many times `width`

    def __call__(self, left: Node, right: Node) -> Node:
        """Makes the parent of two nodes."""
        outputs = jnp.concatenate([left[..., : self.width], right[..., : self.width]], -1)
        return self.finish(self.mix(outputs), left, right)

    def shares(self, node: Node) -> tuple[jax.Array, jax.Array]:
        """Gives what a node adds to the mix as a left child, and as a right one."""
        output = node[..., : self.width]
        nothing = jnp.zeros_like(output)
        bias = self.mix(jnp.zeros((1,) * (node.ndim - 1) + (2 * self.width,), node.dtype))
        as_left = self.mix(jnp.concatenate([output, nothing], -1))
        return as_left, self.mix(jnp.concatenate([nothing, output], -1)) - bias

    @property
    def mixed_size(self) -> int:
        """The size of what `mix` gives."""
        raise NotImplementedError

    def mix(self, outputs: jax.Array) -> jax.Array:
        """Maps both children's outputs, side by side, linearly."""
        raise NotImplementedError

    def finish(self, mixed: jax.Array, left: Node, right: Node) -> Node:
        """Makes the parent from the mix and the children."""
        raise NotImplementedError


class TreeLSTMCell(BinaryCell):
    """The binary Tree-LSTM (Tai et al. 2015) as Havrylov et al. run it. A node is h, then c.

    c = tanh(i·g + f_left·c_left + f_right·c_right) and h = o·c. The textbook cell hands its parent
    c from before the tanh.
    """

    parts: ClassVar[int] = 2

    def setup(self) -> None:
        """Makes the gates' layer, with both forget gates' biases at 1."""
        self.gates = nn.Dense(
            self.mixed_size,
            kernel_init=nn.initializers.orthogonal(),
            bias_init=lambda *_: jnp.repeat(jnp.float32([0, 0, 1, 1, 0]), self.width),
        )

    @property
    def mixed_size(self) -> int:
        """The size of g and of the four gates."""
        return 5 * self.width

    def mix(self, outputs: jax.Array) -> jax.Array:
        """Gives g, i, f_left, f_right and o, before their nonlinearities."""
        return self.gates(outputs)

    def finish(self, mixed: jax.Array, left: Node, right: Node) -> Node:
        """Gates the children's c into the parent's h and c."""
        c_left, c_right = left[..., self.width :], right[..., self.width :]
        g, *gates = jnp.split(mixed, 5, -1)
        i, f_left, f_right, o = map(sigmoid, gates)
        c = jnp.tanh(i * jnp.tanh(g) + f_left * c_left + f_right * c_right)
        return jnp.concatenate([o * c, c], -1)


class GatedCell(BinaryCell):
    """The gated recursive cell of Shen et al. 2019 (Ordered Memory).

    An MLP over both children gives three gates and a candidate, and the parent is
    LayerNorm(a·left + b·right + c·candidate).
    """

    expansion: int = 2  # the MLP's hidden layer is this many times as wide
    parts: ClassVar[int] = 1

    def setup(self) -> None:
        """Makes the MLP's two layers and the norm."""
        self.hidden, self.gates = nn.Dense(self.mixed_size), nn.Dense(4 * self.width)
        self.norm = nn.LayerNorm()

    @property
    def mixed_size(self) -> int:
        """The size of the MLP's hidden layer."""
        return self.expansion * self.width

    def mix(self, outputs: jax.Array) -> jax.Array:
        """Gives the MLP's hidden layer, before its ReLU."""
        return self.hidden(outputs)

    def finish(self, mixed: jax.Array, left: Node, right: Node) -> Node:
        """Runs the rest of the MLP, and gates the children and the candidate into the parent."""
        candidate, *gates = jnp.split(self.gates(nn.relu(mixed)), 4, -1)
        a, b, c = map(sigmoid, gates)
        return self.norm(a * left + b * right + c * candidate)


def sigmoid(x: jax.Array) -> jax.Array:
    """Gives 1 / (1 + exp(-x))."""
    return 0.5 * jnp.tanh(0.5 * x) + 0.5  # on a CPU, faster than by the exponential


CELLS: dict[str, type[BinaryCell]] = {"lstm": TreeLSTMCell, "gated": GatedCell}
