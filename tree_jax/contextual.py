"""A frame whose inputs are not tokens, but the features that a pretrained encoder gave words."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from pretrained_jax.bert import Architecture
from pretrained_jax.transformer import Dot, Layer
from tree_jax.frame import Frame, Noise, Params

Features = Float[Array, "*batch n size"]


@dataclasses.dataclass(frozen=True)
class FeatureFrame(Frame):
    """Lets a classifier read `[*batch, n, vector_size]` features wherever it takes tokens.

    Padding must be all zeros. The parser reads the features as they are. The composer reads them
    through any tuned layers, so the halves share no trained weight.

    Attributes:
      sizes: the encoder's, if some of its layers are tuned.
      tuned_layers: how many are, in `params["composer"]["encoder"]`, which the caller fills in.
        They run over words, whose pieces have been pooled, and two learned marks, which stand
        for the encoder's own at the start and the end of an input.
      together: whether those layers attend across the texts of a pair.
      dot: multiplies their states by their weights, and so sets the precision of that.
    """

    sizes: Architecture | None = None
    tuned_layers: int = 0
    together: bool = False
    dot: Dot = jnp.dot

    def init_half(self, half: str, layer: nn.Module, key: jax.Array, *others: Any) -> Params:
        """Draws one half's parameters, as `Frame` does. Tuned layers start as zeros."""
        params = super().init_half(half, layer, key, *others)
        if half == "composer" and self.tuned_layers:
            marks = jnp.zeros((2, self.vector_size))
            shapes = jax.eval_shape(self._layer.init, key, marks)["params"]
            zeros = jax.tree.map(jnp.zeros_like, shapes)
            params["encoder"] = {"marks": marks, **dict.fromkeys(self.layer_names, zeros)}
        return params

    def complete(self, halves: Params, width: int, key: jax.Array) -> Params:
        """Adds the head, as `Frame` does, but no table of vectors."""
        params = super().complete(halves, width, key)
        del params["vectors"]
        return params

    def embed(self, params: Params, half: str, tokens: Features, noise: Noise) -> Features:
        """Gives the features as one half reads them, with dropout if there is `noise`."""
        features = jnp.asarray(tokens, jnp.float32)
        if half == "composer" and self.tuned_layers:
            features = self._tuned(params["composer"]["encoder"], features)
        return self._drop(noise, half, features)

    @property
    def layer_names(self) -> list[str]:
        """The tuned layers' keys among the parameters, the lowest first."""
        return [f"layer_{number}" for number in range(self.tuned_layers)]

    @property
    def _layer(self) -> Layer:
        if self.sizes is None:
            raise ValueError("tuned layers need the encoder's sizes")
        return Layer(self.sizes, self.dot)

    def _tuned(self, params: Params, features: Features) -> Features:
        # Positions are in the features already, so where marks and padding stand does not matter.
        words = features
        if self.together:
            words = features.reshape(*features.shape[:-3], -1, self.vector_size)
        marks = jnp.broadcast_to(params["marks"], (*words.shape[:-2], 2, self.vector_size))
        states: Any = jnp.concatenate([marks, words], -2)
        real = (states != 0).any(-1)
        for name in self.layer_names:
            states = self._layer.apply({"params": params[name]}, states, real)
        return states[..., 2:, :].reshape(features.shape)
