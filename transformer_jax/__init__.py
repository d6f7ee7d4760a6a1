"""The transformer layer that the pretrained encoders of both cores are made of."""

import functools
from typing import Any, Protocol

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

States = Float[Array, "*batch n width"]
_UNSEEN = -1e9  # finite, so that a row of nothing but padding is not NaN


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
      rounded: whether products with weights take bfloat16 operands.
      norms_first: whether a norm opens each part, as in ViT, or closes it, as in BERT.
      tanh_gelu: whether the MLP uses GELU's approximation.
    """

    sizes: Sizes
    rounded: bool = False
    norms_first: bool = False
    tanh_gelu: bool = False

    @nn.compact
    def __call__(self, states: States, real: Bool[Array, "*batch n"]) -> States:
        """Gives the next states. Only those that are `real` are attended to."""
        sizes = self.sizes
        first_norm, second_norm = norm(sizes, "attended_norm"), norm(sizes, "output_norm")

        def attention(states: States) -> States:
            attended, weights = attend(sizes, states, states, real, self.rounded)
            self.sow("intermediates", "attention", weights)
            return attended

        mlp = functools.partial(feed_forward, sizes, rounded=self.rounded, tanh_gelu=self.tanh_gelu)
        if self.norms_first:
            states = states + attention(first_norm(states))
            return states + mlp(second_norm(states))
        states = first_norm(states + attention(states))
        return second_norm(states + mlp(states))


@functools.partial(jax.jit, static_argnums=0)
def run_layer(layer: Layer, params: Any, states: States, real: jax.Array) -> Any:
    """Applies a layer. Outside `jit`, all layers of one shape then share a compiled program."""
    return layer.apply({"params": params}, states, real)


@functools.partial(jax.jit, static_argnums=0)
def watch_layer(layer: Layer, params: Any, states: States, real: jax.Array) -> tuple[Any, Any]:
    """Gives what `run_layer` does, and the attention's weights, `[*batch, heads, n, n]`."""
    states, sown = layer.apply({"params": params}, states, real, mutable="intermediates")
    (weights,) = sown["intermediates"]["attention"]
    return states, weights


def attend(
    sizes: Sizes,
    asking: Float[Array, "*batch m width"],
    states: States,
    real: Bool[Array, "*batch n"],
    rounded: bool = False,
) -> tuple[Float[Array, "*batch m width"], Float[Array, "*batch heads m n"]]:
    """Attention with several heads. Call it in a compact module, which gets its weights.

    Args:
      sizes: the encoder's.
      asking: the states that give the queries.
      states: those that give the keys and the values.
      real: which of `states` are no padding.
      rounded: whether products with weights take bfloat16 operands.

    Returns:
      The result, and how much each of `asking` attended to each state.
    """

    def heads_of(name: str, inputs: jax.Array) -> jax.Array:
        projected = Dense(sizes.width, rounded, name=name)(inputs)
        return projected.reshape(*inputs.shape[:-1], sizes.heads, -1).swapaxes(-2, -3)

    queries = heads_of("query", asking)
    keys, values = heads_of("key", states), heads_of("value", states)
    scores = queries @ keys.swapaxes(-1, -2) / queries.shape[-1] ** 0.5
    weights = jax.nn.softmax(jnp.where(real[..., None, None, :], scores, _UNSEEN))
    attended = (weights @ values).swapaxes(-2, -3).reshape(asking.shape)
    return Dense(sizes.width, rounded, name="attended")(attended), weights


def feed_forward(
    sizes: Sizes, states: States, rounded: bool = False, tanh_gelu: bool = False
) -> States:
    """A layer's MLP. Call it in a compact module, which gets its weights."""
    hidden = nn.gelu(Dense(sizes.hidden, rounded, name="hidden")(states), approximate=tanh_gelu)
    return Dense(sizes.width, rounded, name="output")(hidden)


def norm(sizes: Sizes, name: str) -> nn.Module:
    """A layer norm that rounds as PyTorch's does."""
    return nn.LayerNorm(sizes.epsilon, use_fast_variance=False, name=name)


class Dense(nn.Module):
    """`nn.Dense`, whose product may take bfloat16 operands."""

    size: int
    rounded: bool = False

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        kernel = self.param("kernel", nn.initializers.normal(0.02), (x.shape[-1], self.size))
        bias = self.param("bias", nn.initializers.zeros, (self.size,))
        rows = x.reshape(-1, x.shape[-1])
        product = _rounded_product(rows, kernel) if self.rounded else rows @ kernel
        return product.reshape(*x.shape[:-1], self.size) + bias


def _product(left: jax.Array, right: jax.Array) -> jax.Array:
    """Sums in float32. A CPU with bfloat16 units is several times faster at this."""
    operands = left.astype(jnp.bfloat16), right.astype(jnp.bfloat16)
    return jnp.dot(*operands, preferred_element_type=jnp.float32)


def _product_gradients(
    operands: tuple[jax.Array, jax.Array], gradient: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """JAX's own rule would keep the gradient in float32, and so lose that speed."""
    left, right = operands
    return _product(gradient, right.T), _product(left.T, gradient)


_rounded_product = jax.custom_vjp(_product)
_rounded_product.defvjp(lambda *operands: (_product(*operands), operands), _product_gradients)
