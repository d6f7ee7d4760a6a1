"""The transformer layer that BERT and SigLIP are made of."""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Shaped

States = Float[Array, "*batch n width"]
Dot = Callable[[jax.Array, jax.Array], jax.Array]  # `jnp.dot`, or one at a lower precision


class Sizes(Protocol):
    """What a layer needs to know of its encoder."""

    @property
    def width(self) -> int:
        """The size of a state."""

    @property
    def heads(self) -> int:
        """How many heads the attention has."""

    @property
    def hidden(self) -> int:
        """The size of the MLP."""

    @property
    def epsilon(self) -> float:
        """Of the layer norms."""


class Layer(nn.Module):
    """Self-attention and then an MLP, each with a residual connection and a norm.

    Attributes:
      sizes: the encoder's.
      dot: multiplies states by weights.
      norms_first: whether a norm opens each part, as in ViT, or closes it, as in BERT.
      tanh_gelu: whether the MLP uses GELU's approximation.
    """

    sizes: Sizes
    dot: Dot = jnp.dot
    norms_first: bool = False
    tanh_gelu: bool = False

    @nn.compact
    def __call__(self, states: States, groups: Shaped[Array, "*batch n"] | None = None) -> States:
        """Gives the next states.

        Args:
          states: `[*batch, n, width]`.
          groups: `[*batch, n]`. A state attends only to those with the same value here, such as
            whether it is padding, or the number of its text. With None, it attends to all.
        """
        seen = None if groups is None else groups[..., :, None] == groups[..., None, :]
        sizes = self.sizes
        first_norm, second_norm = norm(sizes, "attended_norm"), norm(sizes, "output_norm")

        def attention(states: States) -> States:
            attended, weights = attend(sizes, states, states, seen, self.dot)
            self.sow("intermediates", "attention", weights)
            return attended

        mlp = functools.partial(feed_forward, sizes, dot=self.dot, tanh_gelu=self.tanh_gelu)
        if self.norms_first:
            states = states + attention(first_norm(states))
            return states + mlp(second_norm(states))
        states = first_norm(states + attention(states))
        return second_norm(states + mlp(states))


@functools.partial(jax.jit, static_argnums=0)
def run_layer(layer: Layer, params: Any, states: States, groups: jax.Array | None) -> Any:
    """Applies a layer. Outside `jit`, all layers of one shape then share a compiled program."""
    return layer.apply({"params": params}, states, groups)


@functools.partial(jax.jit, static_argnums=0)
def watch_layer(layer: Layer, params: Any, states: States, groups: jax.Array) -> tuple[Any, Any]:
    """Gives what `run_layer` does, and the attention's weights, `[*batch, heads, n, n]`."""
    states, sown = layer.apply({"params": params}, states, groups, mutable="intermediates")
    (weights,) = sown["intermediates"]["attention"]
    return states, weights


def attend(
    sizes: Sizes,
    asking: Float[Array, "*batch m width"],
    states: States,
    seen: Bool[Array, "*batch m n"] | None = None,
    dot: Dot = jnp.dot,
) -> tuple[Float[Array, "*batch m width"], Float[Array, "*batch heads m n"]]:
    """Attention with several heads. Call it in a compact module, which gets its weights.

    Args:
      sizes: the encoder's.
      asking: the states that give the queries.
      states: those that give the keys and the values.
      seen: which of `states` each of `asking` may attend to; by default, all.
      dot: multiplies states by weights.

    Returns:
      The result, and how much each of `asking` attended to each state.
    """

    def heads_of(name: str, inputs: jax.Array) -> jax.Array:
        projected = Dense(sizes.width, dot, name=name)(inputs)
        return projected.reshape(*inputs.shape[:-1], sizes.heads, -1).swapaxes(-2, -3)

    queries = heads_of("query", asking)
    keys, values = heads_of("key", states), heads_of("value", states)
    scores = queries @ keys.swapaxes(-1, -2) / queries.shape[-1] ** 0.5
    if seen is not None:
        scores = jnp.where(seen[..., None, :, :], scores, -jnp.inf)
    weights = jax.nn.softmax(scores)
    attended = (weights @ values).swapaxes(-2, -3).reshape(asking.shape)
    return Dense(sizes.width, dot, name="attended")(attended), weights


def feed_forward(
    sizes: Sizes, states: States, dot: Dot = jnp.dot, tanh_gelu: bool = False
) -> States:
    """A layer's MLP. Call it in a compact module, which gets its weights."""
    hidden = nn.gelu(Dense(sizes.hidden, dot, name="hidden")(states), approximate=tanh_gelu)
    return Dense(sizes.width, dot, name="output")(hidden)


def norm(sizes: Sizes, name: str) -> nn.Module:
    """A layer norm that rounds as PyTorch's does."""
    return nn.LayerNorm(sizes.epsilon, use_fast_variance=False, name=name)


class Dense(nn.Module):
    """`nn.Dense`, which hands its product to `dot` as two matrices."""

    size: int
    dot: Dot = jnp.dot

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        kernel = self.param("kernel", nn.initializers.normal(0.02), (x.shape[-1], self.size))
        bias = self.param("bias", nn.initializers.zeros, (self.size,))
        product = self.dot(x.reshape(-1, x.shape[-1]), kernel)
        return product.reshape(*x.shape[:-1], self.size) + bias
