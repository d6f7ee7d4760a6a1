"""A classifier of token sequences: a parser and a composer that share nothing."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.composition import Order
from tree_jax.layers import Composer, Lengths, Parser
from tree_jax.parsing import Replay

Params = dict[str, Any]
Tokens = Int[Array, "*batch n"]


@dataclasses.dataclass(frozen=True)
class Classifier:
    """Its parameters are {"parser": ..., "composer": ...}. Each method reads the half it needs."""

    parser: Parser
    composer: Composer
    vocabulary_size: int
    classes: int
    embedding_scale: float = 0.01  # at the start; each half's embeddings are as wide as its layer

    def init(self, key: jax.Array) -> Params:
        parser_key, composer_key, head_key = jax.random.split(key, 3)
        composer = self._init_half(self.composer, composer_key, jnp.zeros(0, int))
        head = self._head.init(head_key, jnp.zeros(self.composer.width))["params"]
        return {
            "parser": self._init_half(self.parser, parser_key),
            "composer": {**composer, "head": head},
        }

    def parse(
        self, parser: Params, tokens: Tokens, lengths: Lengths, key: jax.Array | None = None
    ) -> Order:
        return _apply(self.parser, "__call__", parser, tokens, lengths, key)

    def replay(self, parser: Params, tokens: Tokens, lengths: Lengths, orders: Order) -> Replay:
        return _apply(self.parser, "replay", parser, tokens, lengths, orders)

    def logits(
        self, composer: Params, tokens: Tokens, lengths: Lengths, orders: Order
    ) -> Float[Array, "*batch classes"]:
        roots = _apply(self.composer, "__call__", composer, tokens, lengths, orders)
        return jnp.asarray(self._head.apply({"params": composer["head"]}, roots))

    def predict(
        self, params: Params, tokens: Tokens, lengths: Lengths
    ) -> tuple[Float[Array, "*batch classes"], Order]:
        """The classes' probabilities over the greedy tree, and that tree."""
        orders = self.parse(params["parser"], tokens, lengths)
        return jax.nn.softmax(self.logits(params["composer"], tokens, lengths, orders)), orders

    @property
    def _head(self) -> nn.Dense:
        return nn.Dense(self.classes, kernel_init=nn.initializers.xavier_uniform())

    def _init_half(self, layer: Parser | Composer, key: jax.Array, *others: Any) -> Params:
        table_key, layer_key = jax.random.split(key)
        table = jax.random.normal(table_key, (self.vocabulary_size, layer.width))
        return {
            "embedding": self.embedding_scale * table,
            "layer": layer.init(layer_key, table[:1], jnp.array(1), *others)["params"],
        }


def _apply(layer: nn.Module, method: str, half: Params, tokens: Tokens, *others: Any) -> Any:
    embeddings = jnp.asarray(half["embedding"])[tokens]
    return layer.apply({"params": half["layer"]}, embeddings, *others, method=method)
