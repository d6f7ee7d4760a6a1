"""What surrounds any encoder in a classifier: embeddings before it, and a head after it."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

Params = dict[str, Any]
Tokens = Int[Array, "*batch n"]
Noise = jax.Array | None  # a key for each example in training, and None at test time
_STREAMS = ("parser", "composer", "words", "features", "hidden")


@dataclasses.dataclass(frozen=True)
class Frame:
    """Embeds tokens for an encoder, and classifies the vectors that it gives.

    Each half of a model, "parser" or "composer", has its embeddings. With pretrained vectors, a
    half's embedding is the vector plus an offset that it learns.

    Attributes:
      vocabulary_size: how many tokens there are. Token 0 stands for any unknown word.
      classes: how many labels there are.
      embedding_scale: the deviation of fresh embeddings, which are as wide as their layer. Unused
        with pretrained vectors.
      texts: 1, or 2 for pairs of texts, whose tokens are `[batch, 2, n]`.
      vector_size: the size of `params["vectors"]`, which the caller fills in; 0 for none.
      tuned_words: only this many first tokens have offsets.
      tuned_by: the halves that learn offsets.
      dropout: the rate for embeddings, and in the MLP head.
      word_dropout: the share of tokens shown as unknown in training.
      head_width: the MLP head's hidden size; 0 for a linear head.
      batch_norm: whether the MLP head normalises its features and its hidden layer.
      output_bound: the MLP's last weights start uniform within this, as in the authors' code. At 0
        they are normal, with a deviation of 0.002.
    """

    vocabulary_size: int
    classes: int
    embedding_scale: float = 0.01
    texts: int = 1
    vector_size: int = 0
    tuned_words: int = 0
    tuned_by: tuple[str, ...] = ()
    dropout: float = 0.0
    word_dropout: float = 0.0
    head_width: int = 0
    batch_norm: bool = False
    output_bound: float = dataclasses.field(default=0.0, kw_only=True)

    def init_half(self, half: str, layer: nn.Module, key: jax.Array, *others: Any) -> Params:
        """Draws the parameters of one half.

        Args:
          half: "parser" or "composer".
          layer: the half's module, which has a `width`.
          key: a random key.
          *others: what the layer takes after one token's embeddings and its length.

        Returns:
          A dict with "layer" and, if the half learns any, "embedding".
        """
        table_key, layer_key = jax.random.split(key)
        size = self.vector_size or layer.width
        variables = layer.init(layer_key, jnp.zeros((1, size)), jnp.array(1), *others)
        params = {"layer": variables["params"]}
        if not self.vector_size:
            table = jax.random.normal(table_key, (self.vocabulary_size, size), jnp.float32)
            params["embedding"] = self.embedding_scale * table
        elif half in self.tuned_by:
            params["embedding"] = jnp.zeros((self.tuned_words, size), jnp.float32)
        return params

    def complete(self, halves: Params, width: int, key: jax.Array) -> Params:
        """Adds the head to the composer, and beside the halves what no gradient changes.

        Args:
          halves: what `init_half` gave, under each half's name.
          width: the size of the composer's vectors.
          key: a random key.

        Returns:
          A model's parameters, with batch norm's "statistics" and zeros for "vectors" where needed.
        """
        head = self._head.init(key, jnp.zeros((1, 4 * width if self.texts == 2 else width)))
        params = {**halves, "composer": {**halves["composer"], "head": head["params"]}}
        if "batch_stats" in head:
            params["statistics"] = head["batch_stats"]
        if self.vector_size:
            params["vectors"] = jnp.zeros((self.vocabulary_size, self.vector_size), jnp.float32)
        return params

    def embed(
        self, params: Params, half: str, tokens: Tokens, noise: Noise
    ) -> Float[Array, "*batch n size"]:
        """Looks up one half's embeddings.

        Args:
          params: a model's parameters.
          half: "parser" or "composer".
          tokens: `[*batch, n]`.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          `[*batch, n, size]`.
        """
        if noise is not None and self.word_dropout:
            tokens = jnp.where(_kept(noise, "words", tokens.shape, self.word_dropout), tokens, 0)
        if self.vector_size:
            embeddings = jnp.asarray(params["vectors"])[tokens]
            if half in self.tuned_by:
                offsets = jnp.asarray(params[half]["embedding"])
                embeddings += offsets.at[tokens].get(mode="fill", fill_value=0)
        else:
            embeddings = jnp.asarray(params[half]["embedding"])[tokens]
        return self._drop(noise, half, embeddings)

    def classify(
        self, params: Params, vectors: jax.Array, noise: Noise, *, running_statistics: bool = False
    ) -> tuple[Float[Array, "*batch classes"], Params]:
        """Runs the head. Of a pair's vectors u and v, it reads u, v, |u - v| and u · v.

        Args:
          params: a model's parameters.
          vectors: `[*batch, width]`, or `[*batch, 2, width]` for pairs.
          noise: `[batch]`, a key for each example, which turns on dropout and batch
            statistics. None at test time.
          running_statistics: keeps batch norm on those of `params`, in spite of `noise`.

        Returns:
          The logits, `[*batch, classes]`, and the entries of `params` that training updates.
        """
        if self.texts == 2:
            first, second = vectors[..., 0, :], vectors[..., 1, :]
            vectors = jnp.concatenate([first, second, jnp.abs(first - second), first * second], -1)
        statistics = params.get("statistics", {})
        variables = {"params": params["composer"]["head"], "batch_stats": statistics}
        if noise is None or not self.head_width:
            return jnp.asarray(self._head.apply(variables, vectors)), {}
        logits, changed = self._head.apply(
            variables,
            vectors,
            functools.partial(self._drop, noise),
            running_statistics,
            mutable="batch_stats",
        )
        return logits, {"statistics": changed["batch_stats"]} if self.batch_norm else {}

    @property
    def _head(self) -> nn.Module:
        if self.head_width:
            return _MLP(self.head_width, self.classes, self.batch_norm, self.output_bound)
        return nn.Dense(self.classes, kernel_init=nn.initializers.xavier_uniform())

    def _drop(self, noise: Noise, stream: str, x: jax.Array) -> jax.Array:
        if noise is None or not self.dropout:
            return x
        return x * _kept(noise, stream, x.shape, self.dropout) / (1 - self.dropout)


class _MLP(nn.Module):
    width: int
    classes: int
    batch_norm: bool
    output_bound: float

    @nn.compact
    def __call__(
        self,
        x: jax.Array,
        drop: Callable[[str, jax.Array], jax.Array] | None = None,
        running_statistics: bool = True,
    ) -> jax.Array:
        def regularise(name: str, x: jax.Array) -> jax.Array:
            if self.batch_norm:
                x = nn.BatchNorm(running_statistics, momentum=0.9, name=f"{name}_norm")(x)
            return x if drop is None else drop(name, x)

        hidden = nn.Dense(self.width, kernel_init=nn.initializers.he_normal(), name="hidden")
        output = nn.Dense(self.classes, kernel_init=self._output_init, name="output")
        return output(regularise("hidden", nn.relu(hidden(regularise("features", x)))))

    @nn.nowrap
    def _output_init(self, key: jax.Array, shape: Any, dtype: Any = jnp.float32) -> jax.Array:
        if self.output_bound:
            return jax.random.uniform(key, shape, dtype, -self.output_bound, self.output_bound)
        return nn.initializers.normal(0.002)(key, shape, dtype)


def _kept(noise: jax.Array, stream: str, shape: tuple[int, ...], rate: float) -> jax.Array:
    def draw(key: jax.Array) -> jax.Array:
        stream_key = jax.random.fold_in(key, _STREAMS.index(stream))
        return jax.random.bernoulli(stream_key, 1 - rate, shape[1:])

    return jax.vmap(draw)(noise)
