"""The encoder that BERT, DistilBERT, RoBERTa and XLM-R share (Devlin et al. 2019).

They differ in their sizes, their tokenizers and where their positions start, and in nothing else.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from pretrained_jax.transformer import Dot, Layer, States, norm, run_layer, watch_layer


@dataclasses.dataclass(frozen=True)
class Architecture:
    """The sizes of an encoder.

    Attributes:
      pieces: how many pieces of words its tokenizer has.
      positions: how many rows its table of positions has.
      first_position: the row of an input's first piece.
      segments: how many rows tell a pair's texts apart; 0 for no such table.
      layers: how many layers there are.
      width: the size of a state.
      heads: how many heads each layer's attention has.
      hidden: the size of each layer's MLP.
      epsilon: of the layer norms.
    """

    pieces: int
    positions: int
    first_position: int
    segments: int
    layers: int
    width: int
    heads: int
    hidden: int
    epsilon: float

    @property
    def window(self) -> int:
        """The most pieces that it reads at once, with the marks at both ends."""
        return self.positions - self.first_position


class Packed(NamedTuple):
    """Rows that each hold several texts, one after another, so that little of them is padding.

    Attributes:
      pieces: `[*batch, n]`, each text's with the marks at both its ends.
      segments: `[*batch, n]`, which text of a pair each piece belongs to.
      positions: `[*batch, n]`, which count from 0 in each text. Those of padding are all 0.
    """

    pieces: Int[Array, "*batch n"]
    segments: Int[Array, "*batch n"]
    positions: Int[Array, "*batch n"]


class Embedding(nn.Module):
    """Gives the states that enter the first layer."""

    sizes: Architecture

    @nn.compact
    def __call__(self, rows: Packed) -> States:
        """Sums each piece's embedding, its position's and its segment's, and normalises."""
        sizes = self.sizes
        positions = sizes.first_position + rows.positions
        states = nn.Embed(sizes.pieces, sizes.width, name="pieces")(rows.pieces)
        states += nn.Embed(sizes.positions, sizes.width, name="positions")(positions)
        if sizes.segments:
            states += nn.Embed(sizes.segments, sizes.width, name="segments")(rows.segments)
        return norm(sizes, "norm")(states)


def encode(
    sizes: Architecture,
    params: Mapping[str, Any],
    pieces: Int[Array, "*batch n"],
    segments: Int[Array, "*batch n"],
    lengths: Int[Array, "*batch"],
    dot: Dot = jnp.dot,
) -> States:
    """Gives each piece's state after the last of the given layers.

    Called outside `jit`, it compiles one layer for each shape, and runs that program many times.

    Args:
      sizes: the encoder's.
      params: an `Embedding`'s under "embedding", and a list of `Layer`s' under "layers".
      pieces: `[*batch, n]`, with the marks at both ends, and then any padding.
      segments: `[*batch, n]`, which text of a pair each piece belongs to.
      lengths: `[*batch]`, how many pieces are real.
      dot: multiplies states by weights, and so sets the precision of that.

    Returns:
      `[*batch, n, width]`.
    """
    places = jnp.arange(pieces.shape[-1])
    positions = jnp.where(places < lengths[..., None], places, 0)
    return encode_packed(sizes, params, Packed(pieces, segments, positions), dot)


def encode_packed(
    sizes: Architecture, params: Mapping[str, Any], rows: Packed, dot: Dot = jnp.dot
) -> States:
    """Does what `encode` does, for rows of several texts. No text attends to another."""
    states, texts = _embed(sizes, params["embedding"], rows)
    for layer in params["layers"]:
        states = run_layer(Layer(sizes, dot), layer, states, texts)
    return states


def attention(
    sizes: Architecture, params: Mapping[str, Any], rows: Packed, dot: Dot = jnp.dot
) -> Float[Array, "*batch layers*heads n n"]:
    """Gives how much each piece attends to each, in every head of the layers that `encode` runs."""
    states, texts = _embed(sizes, params["embedding"], rows)
    by_layer = []
    for layer in params["layers"]:
        states, weights = watch_layer(Layer(sizes, dot), layer, states, texts)
        by_layer.append(weights)
    return jnp.concatenate(by_layer, -3)


@functools.partial(jax.jit, static_argnums=0)
def _embed(sizes: Architecture, params: Any, rows: Packed) -> tuple[Any, jax.Array]:
    """Also numbers the texts of each row. Each piece of padding counts as a text of its own."""
    return Embedding(sizes).apply({"params": params}, rows), jnp.cumsum(rows.positions == 0, -1)
