"""Classifiers of token sequences. Their `noise` turns on dropout and batch statistics."""

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from tree_jax.composition import Order
from tree_jax.frame import Frame, Noise, Params, Tokens
from tree_jax.layers import Composer, Lengths, Parser
from tree_jax.parsing import Replay
from tree_jax.rivals import Encoder, Encoding

PerClass = Float[Array, "*batch classes"]


@dataclasses.dataclass(frozen=True)
class Classifier:
    """A parser and a composer that share nothing: params["parser"] and params["composer"]."""

    parser: Parser
    composer: Composer
    frame: Frame

    def init(self, key: jax.Array) -> Params:
        parser_key, composer_key, head_key = jax.random.split(key, 3)
        no_merges = jnp.zeros(0, int)
        halves = {
            "parser": self.frame.init_half("parser", self.parser, parser_key),
            "composer": self.frame.init_half("composer", self.composer, composer_key, no_merges),
        }
        return self.frame.complete(halves, self.composer.width, head_key)

    def parse(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        key: jax.Array | None = None,
        noise: Noise = None,
    ) -> Order:
        return self._run("parser", "__call__", params, tokens, noise, lengths, key)

    def replay(
        self, params: Params, tokens: Tokens, lengths: Lengths, orders: Order, noise: Noise = None
    ) -> Replay:
        """For a pair of texts, the probability is that of both trees."""
        found = self._run("parser", "replay", params, tokens, noise, lengths, orders)
        return _of_all_texts(found, self.frame)

    def logits(
        self, params: Params, tokens: Tokens, lengths: Lengths, orders: Order, noise: Noise = None
    ) -> tuple[PerClass, Params]:
        """As `Frame.classify` gives them."""
        roots = self._run("composer", "__call__", params, tokens, noise, lengths, orders)
        return self.frame.classify(params, roots, noise)

    def predict(self, params: Params, tokens: Tokens, lengths: Lengths) -> tuple[PerClass, Order]:
        """The classes' probabilities over the greedy tree, and that tree."""
        orders = self.parse(params, tokens, lengths)
        return jax.nn.softmax(self.logits(params, tokens, lengths, orders)[0]), orders

    def _run(
        self, half: str, method: str, params: Params, tokens: Tokens, noise: Noise, *others: Any
    ) -> Any:
        embeddings = self.frame.embed(params, half, tokens, noise)
        variables = {"params": params[half]["layer"]}
        return getattr(self, half).apply(variables, embeddings, *others, method=method)


@dataclasses.dataclass(frozen=True)
class RivalClassifier:
    """One encoder, in params["composer"], and its params["temperature"]."""

    encoder: Encoder
    frame: Frame

    def init(self, key: jax.Array) -> Params:
        encoder_key, head_key = jax.random.split(key)
        half = self.frame.init_half("composer", self.encoder, encoder_key, None, jnp.zeros(0, int))
        halves = {"composer": half, "temperature": jnp.ones(())}
        return self.frame.complete(halves, self.encoder.width, head_key)

    def encode(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        trees: Order | None = None,
        key: jax.Array | None = None,
        noise: Noise = None,
    ) -> Encoding:
        embeddings = self.frame.embed(params, "composer", tokens, noise)
        variables = {"params": params["composer"]["layer"]}
        found: Any = self.encoder.apply(
            variables, embeddings, lengths, key, trees, params["temperature"]
        )
        return found._replace(choices=found.choices and _of_all_texts(found.choices, self.frame))

    def predict(
        self, params: Params, tokens: Tokens, lengths: Lengths, trees: Order | None = None
    ) -> tuple[PerClass, Order | None]:
        found = self.encode(params, tokens, lengths, trees)
        return jax.nn.softmax(self.frame.classify(params, found.vector, None)[0]), found.order


def _of_all_texts(each: Replay, frame: Frame) -> Replay:
    return Replay(each.log_prob.sum(-1), each.entropy.mean(-1)) if frame.texts > 1 else each
