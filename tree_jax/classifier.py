"""Classifiers of token sequences. Their `noise` turns on dropout and batch statistics."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from tree_jax.beam import Beam
from tree_jax.frame import Frame, Noise, Params, Tokens
from tree_jax.layers import Composer, Parser
from tree_jax.leaves import reading_one_hot
from tree_jax.planning import Order, Plan
from tree_jax.replaying import Replay
from tree_jax.rivals import Encoder, Encoding
from tree_jax.structure import Lengths

PerClass = Float[Array, "*batch classes"]


class Searched(NamedTuple):
    """An answer that is averaged over the parser's likeliest trees.

    Attributes:
      probabilities: `[..., classes]`, the mean of each tree's answer, weighted by the tree's share
        of the beam's probability. For a pair of texts, the mean is over all pairs of their trees.
      beam: each text's trees, with their log-probabilities.
      vectors: `[*batch, size, width]`, the root of each tree.
    """

    probabilities: PerClass
    beam: Beam
    vectors: Float[Array, "*batch size width"]


@dataclasses.dataclass(frozen=True)
class Classifier:
    """Classifies token sequences by composing over the trees that a parser chooses.

    The two halves share nothing, not even embeddings (Havrylov et al. 2019).

    Attributes:
      parser: chooses the trees, with `params["parser"]`.
      composer: runs a cell over them, with `params["composer"]`, which also holds the head.
      frame: the embeddings before both, and the head after the composer.
    """

    parser: Parser
    composer: Composer
    frame: Frame

    def init(self, key: jax.Array) -> Params:
        """Draws fresh parameters.

        Args:
          key: a random key.

        Returns:
          A dict with "parser" and "composer", and what `Frame.complete` puts beside them.
        """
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
        """Chooses a tree for each text.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          key: samples the trees. With none, each merge is the most likely one.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          `[*batch, n - 1]`, each tree's order of merges.
        """
        return self._run("parser", "__call__", params, tokens, noise, lengths, key)

    def replay(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        orders: Order | Plan,
        noise: Noise = None,
    ) -> Replay:
        """Scores given trees under the parser, differentiably.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          Each example's log-probability and entropy. For a pair of texts, the probability is that
          of both trees, and the entropy is their mean.
        """
        found = self._run("parser", "replay", params, tokens, noise, lengths, orders)
        return _of_all_texts(found, self.frame)

    def compose(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        orders: Order | Plan,
        noise: Noise = None,
    ) -> jax.Array:
        """Composes over given trees.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          `[*batch, width]`, each text's root vector.
        """
        return self._run("composer", "__call__", params, tokens, noise, lengths, orders)

    def logits(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        orders: Order | Plan,
        noise: Noise = None,
    ) -> tuple[PerClass, Params]:
        """Composes over given trees, and classifies their roots.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          Each example's logits, and the entries of `params` that a training batch updates.
        """
        roots = self.compose(params, tokens, lengths, orders, noise)
        return self.frame.classify(params, roots, noise)

    def encode(self, params: Params, tokens: Tokens, lengths: Lengths) -> Encoding:
        """Composes each text over its greedy tree.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.

        Returns:
          Each text's root vector and tree.
        """
        orders = self.parse(params, tokens, lengths)
        return Encoding(self.compose(params, tokens, lengths, orders), orders)

    def predict(self, params: Params, tokens: Tokens, lengths: Lengths) -> tuple[PerClass, Order]:
        """Classifies each example over its greedy tree.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.

        Returns:
          Each example's probabilities, `[..., classes]`, and the trees, `[*batch, n - 1]`.
        """
        orders = self.parse(params, tokens, lengths)
        logits, _ = self.logits(params, tokens, lengths, orders)
        return jax.nn.softmax(logits), orders

    def predict_nodes(
        self, params: Params, tokens: Tokens, lengths: Lengths, orders: Order | Plan
    ) -> Float[Array, "*batch 2*n-1 classes"]:
        """Classifies every node of given trees, as if it were a root.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.

        Returns:
          The probabilities at the n leaves, and then at the parent that each merge makes.

        Raises:
          ValueError: for a model of pairs, whose head reads two roots.
        """
        if self.frame.texts > 1:
            raise ValueError("a model of pairs has no answer for a node of one text")
        nodes = self._run("composer", "nodes", params, tokens, None, lengths, orders)
        logits, _ = self.frame.classify(params, nodes, None)
        return jax.nn.softmax(logits)

    def search(self, params: Params, tokens: Tokens, lengths: Lengths, size: int) -> Searched:
        """Classifies each example over its likeliest trees, which a beam over merges finds.

        The answer is Σ p(tree) · p(class | tree) / Σ p(tree), over the beam's trees.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          size: how many trees to keep for each text. It is static under `jit`. With 1, the answer
            and the tree are those of `predict`.

        Returns:
          The answers, the trees with their log-probabilities, and the trees' roots.
        """
        beam = self._run("parser", "search", params, tokens, None, lengths, size)

        def compose(orders: Order) -> jax.Array:
            return self.compose(params, tokens, lengths, orders)

        vectors = jax.vmap(compose, -2, -2)(beam.orders)
        roots, shares = vectors, jax.nn.softmax(beam.log_probs)
        if self.frame.texts == 2:
            first, second = jnp.divmod(jnp.arange(size * size), size)
            roots = jnp.stack([vectors[..., 0, first, :], vectors[..., 1, second, :]], -2)
            shares = shares[..., 0, first] * shares[..., 1, second]
        logits, _ = self.frame.classify(params, roots, None)
        return Searched((shares[..., None] * jax.nn.softmax(logits)).sum(-2), beam, vectors)

    def explore(
        self,
        params: Params,
        tokens: Tokens,
        lengths: Lengths,
        key: jax.Array,
        trees: int,
        noise: Noise,
    ) -> tuple[Order, Order]:
        """Parses greedily and samples in one loop, from the same leaves.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          key: a random key.
          trees: how many to sample for each example.
          noise: `[batch]`, a key for each example, which turns on dropout; or None.

        Returns:
          The greedy orders, and what `parse` samples for a batch that has each example `trees`
          times in a row.
        """
        examples, *texts = jnp.shape(lengths)
        keys = jnp.moveaxis(jax.random.split(key, (examples, trees, *texts)), 1, len(texts) + 1)
        orders = self._run("parser", "explore", params, tokens, noise, lengths, keys)
        sampled = jnp.moveaxis(orders[..., 1:, :], -2, 1)
        return orders[..., 0, :], jax.lax.collapse(sampled, 0, 2)

    def _run(
        self, half: str, method: str, params: Params, tokens: Tokens, noise: Noise, *others: Any
    ) -> Any:
        layer, weights = getattr(self, half), params[half]["layer"]
        if _projects_words(layer, self.frame):
            table = params[half]["embedding"]
            weights = {**weights, "leaf": reading_one_hot(weights["leaf"], table)}
            inputs = jnp.eye(len(table), dtype=table.dtype)[tokens]
        else:
            inputs = self.frame.embed(params, half, tokens, noise)
        return layer.apply({"params": weights}, inputs, *others, method=method)


@dataclasses.dataclass(frozen=True)
class RivalClassifier:
    """Classifies token sequences with one encoder of `tree_jax.rivals`.

    Attributes:
      encoder: makes a vector of each text, with `params["composer"]`, which also holds the head.
        It is given `params["temperature"]`.
      frame: the embeddings before the encoder, and the head after it.
    """

    encoder: Encoder
    frame: Frame

    def init(self, key: jax.Array) -> Params:
        """Draws fresh parameters.

        Args:
          key: a random key.

        Returns:
          A dict with "composer", a "temperature" of 1, and what `Frame.complete` puts beside them.
        """
        encoder_key, head_key = jax.random.split(key)
        half = self.frame.init_half("composer", self.encoder, encoder_key, None, jnp.zeros(0, int))
        halves = {"composer": half, "temperature": jnp.float32(1)}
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
        """Embeds each text, and runs the encoder over it.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          trees: `[*batch, n - 1]`, gold orders, for the oracle alone.
          key: makes the encoder sample, as in training.
          noise: `[batch]`, a key for each example, which turns on dropout. None at test time.

        Returns:
          Each text's vector and tree, and each example's choices, if the encoder makes any.
        """
        embeddings = self.frame.embed(params, "composer", tokens, noise)
        variables = {"params": params["composer"]["layer"]}
        temperature = params["temperature"]
        found: Any = self.encoder.apply(variables, embeddings, lengths, key, trees, temperature)
        if found.choices is None:
            return found
        return found._replace(choices=_of_all_texts(found.choices, self.frame))

    def predict(
        self, params: Params, tokens: Tokens, lengths: Lengths, trees: Order | None = None
    ) -> tuple[PerClass, Order | None]:
        """Classifies each example, with no sampling.

        Args:
          params: as `init` gives them.
          tokens: `[*batch, n]`, padded at the end. With pairs of texts, the last batch axis is 2.
          lengths: `[*batch]`, how many tokens are real.
          trees: `[*batch, n - 1]`, gold orders, for the oracle alone.

        Returns:
          Each example's probabilities, `[..., classes]`, and the trees, or None if there are none.
        """
        found = self.encode(params, tokens, lengths, trees)
        logits, _ = self.frame.classify(params, found.vector, None)
        return jax.nn.softmax(logits), found.order


def _of_all_texts(each: Replay, frame: Frame) -> Replay:
    return Replay(each.log_prob.sum(-1), each.entropy.mean(-1)) if frame.texts > 1 else each


def _projects_words(layer: Parser | Composer, frame: Frame) -> bool:
    """With few words, an LSTM does less work if it projects each word once, and not each token.

    That needs each word to reach it as the same embedding, which a subclass might not keep to.
    """
    is_ours = type(layer) in (Parser, Composer) and type(frame) is Frame
    if not is_ours or frame.vector_size or frame.dropout or frame.word_dropout:
        return False
    return layer.leaves in ("lstm", "bilstm") and frame.vocabulary_size < layer.width
