"""SigLIP's two towers (Zhai et al. 2023), which put pictures and texts into one space."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, UInt8

from pretrained_jax.transformer import (
    Dense,
    Dot,
    Layer,
    States,
    attend,
    feed_forward,
    norm,
    run_layer,
)

Tower = Mapping[str, Any]  # "embedding", a list of "layers", and "head"


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The sizes of a tower. The defaults are those of `siglip-base-patch16-224`.

    Attributes:
      layers: how many layers there are.
      width: the size of a state, and of the vector that comes out.
      heads: how many heads each layer's attention has.
      hidden: the size of each layer's MLP.
      epsilon: of the layer norms.
      side: of the square pictures, in pixels.
      patch: the side of the squares that they are cut into.
      pieces: how many pieces of words the tokenizer has.
      positions: the length to which every text is padded.
    """

    layers: int = 12
    width: int = 768
    heads: int = 12
    hidden: int = 3072
    epsilon: float = 1e-6
    side: int = 224
    patch: int = 16
    pieces: int = 32000
    positions: int = 64


class PictureEmbedding(nn.Module):
    """Gives a state to each patch of a picture."""

    sizes: Architecture

    @nn.compact
    def __call__(self, pixels: UInt8[Array, "batch side side 3"]) -> States:
        """Scales the pixels to ±1, projects each patch, and adds its position's embedding."""
        width, patch = self.sizes.width, self.sizes.patch
        across = self.sizes.side // patch
        pixels = pixels[:, : across * patch, : across * patch]  # as a convolution leaves a rim
        grid = (pixels / 127.5 - 1).reshape(-1, across, patch, across, patch, 3)
        patches = grid.transpose(0, 1, 3, 5, 2, 4).reshape(len(pixels), across**2, -1)
        positions = nn.Embed(across**2, width, name="positions").embedding
        return Dense(width, name="patches")(patches) + positions


class PictureHead(nn.Module):
    """Pools a picture's states by the attention of one learned query."""

    sizes: Architecture
    dot: Dot = jnp.dot

    @nn.compact
    def __call__(self, states: States) -> Float[Array, "batch width"]:
        """Gives the picture's vector, of any length."""
        sizes, states = self.sizes, norm(self.sizes, "norm")(states)
        probe = self.param("probe", nn.initializers.normal(), (1, 1, sizes.width))
        asking = jnp.broadcast_to(probe, (len(states), 1, sizes.width))
        pooled, _ = attend(sizes, asking, states, dot=self.dot)
        pooled += feed_forward(sizes, norm(sizes, "output_norm")(pooled), self.dot, tanh_gelu=True)
        return pooled[:, 0]


class TextEmbedding(nn.Module):
    """Gives a state to each piece of a text."""

    sizes: Architecture

    @nn.compact
    def __call__(self, pieces: Int[Array, "batch positions"]) -> States:
        """Sums each piece's embedding and its position's."""
        sizes = self.sizes
        positions = nn.Embed(sizes.positions, sizes.width, name="positions").embedding
        return nn.Embed(sizes.pieces, sizes.width, name="pieces")(pieces) + positions


class TextHead(nn.Module):
    """Reads a text's vector from its last position."""

    sizes: Architecture

    @nn.compact
    def __call__(self, states: States) -> Float[Array, "batch width"]:
        """Gives the text's vector, of any length."""
        return Dense(self.sizes.width, name="projection")(norm(self.sizes, "norm")(states[:, -1]))


def encode_pictures(
    sizes: Architecture,
    params: Tower,
    pixels: UInt8[Array, "batch side side 3"],
    dot: Dot = jnp.dot,
) -> Float[Array, "batch width"]:
    """Gives each picture's vector, of length 1.

    Called outside `jit`, it compiles one layer, and runs that program many times.

    Args:
      sizes: the picture tower's.
      params: a `PictureEmbedding`'s under "embedding", a list of `Layer`s' under "layers", and a
        `PictureHead`'s under "head".
      pixels: `uint8[batch, side, side, 3]`.
      dot: multiplies states by weights, and so sets the precision of that.
    """
    states = _apply(PictureEmbedding(sizes), params["embedding"], pixels)
    states = _run_layers(sizes, params, states, dot)
    return unit(_apply(PictureHead(sizes, dot), params["head"], states))


def encode_texts(
    sizes: Architecture, params: Tower, pieces: Int[Array, "batch positions"], dot: Dot = jnp.dot
) -> Float[Array, "batch width"]:
    """Gives each text's vector, of length 1.

    Args:
      sizes: the text tower's.
      params: as for `encode_pictures`, of a `TextEmbedding` and a `TextHead`.
      pieces: each text's, padded with its end mark. The tower attends to that padding.
      dot: multiplies states by weights, and so sets the precision of that.
    """
    states = _apply(TextEmbedding(sizes), params["embedding"], pieces)
    states = _run_layers(sizes, params, states, dot)
    return unit(_apply(TextHead(sizes), params["head"], states))


@jax.jit
def unit(vectors: Float[Array, "*batch width"]) -> Float[Array, "*batch width"]:
    """Scales vectors to length 1. One of length 0 stays so."""
    return vectors * jax.lax.rsqrt(jnp.sum(vectors**2, -1, keepdims=True) + 1e-12)


def _run_layers(sizes: Architecture, params: Tower, states: States, dot: Dot) -> States:
    for layer in params["layers"]:
        states = run_layer(Layer(sizes, dot, norms_first=True, tanh_gelu=True), layer, states, None)
    return states


@functools.partial(jax.jit, static_argnums=0)
def _apply(module: nn.Module, params: Any, inputs: Any) -> Any:
    return module.apply({"params": params}, inputs)
