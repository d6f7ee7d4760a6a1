"""A parser and a composer of terms, as the pure functions that `Cooperative` takes."""

import dataclasses
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from tree_jax.frame import Params
from tree_jax.layers import Parser
from tree_jax.planning import Order
from tree_jax.replaying import Replay
from tree_jax.tasks.terms.composer import Roles, Sentence, TermComposer
from tree_jax.tasks.terms.tagger import Tagger, Words

NOTHING = -1
_PARSER, _COMPOSER, _TAGGER = range(3)
_TEMPERATURE = 4.0  # of sampled senses, since a tagger is too sure of small data


class Batch(NamedTuple):
    """Training pairs, with their noise.

    Attributes:
      words: the sentences.
      choices: `[batch, n]`, each word's true sense.
      truth: each word's true role.
      is_seen: `[batch, 3, n]`, for the parser, the composer and the tagger, as in dropout.
      beyond: `[batch, 2]`, words that the parser is shown beyond each end, or NOTHING.
    """

    words: Words
    choices: Array
    truth: Roles
    is_seen: Array
    beyond: Array

    def seen_by(self, reader: int) -> Sentence:
        """The sentences, with that reader's hidden symbols as unknown ones."""
        sentences = self.words.read_as(self.choices)
        return sentences._replace(symbols=sentences.symbols * self.is_seen[:, reader])


class Prediction(NamedTuple):
    """With a row for each sentence. The probability is of the senses and roles, given the tree."""

    order: Order
    choices: Array
    roles: Roles
    log_prob: Array


class EdgeCell(nn.Module):
    """A parser's cell that does not see depth.

    A node has four parts: its output, a core, and its left and right edges. A parent takes its
    edges from its outer children, and its core is a gated mean of theirs.
    The output is only scored.
    """

    parts = 4

    @nn.compact
    def __call__(self, left: Array, right: Array) -> Array:
        _, left_core, left_edge, _ = lefts = jnp.split(left, self.parts, -1)
        _, right_core, _, right_edge = rights = jnp.split(right, self.parts, -1)
        size = 2 * left_core.shape[-1]
        hidden = nn.relu(nn.Dense(size, name="hidden")(jnp.concatenate(lefts[1:] + rights[1:], -1)))
        output, gate = jnp.split(nn.Dense(size, name="output")(hidden), 2, -1)
        core = right_core + nn.sigmoid(gate) * (left_core - right_core)
        return jnp.concatenate([output, core, left_edge, right_edge], -1)


class _Syntax(nn.Module):
    """Embeds each word beside its two neighbours, and calls a method of the parser."""

    symbols: int
    marks: int
    width: int

    @nn.compact
    def __call__(self, sentences: Sentence, beyond: Array, method: str, argument: Any) -> Any:
        # All content words share one row, to which each symbol learns to add its own.
        shared = nn.Embed(
            self.marks + 1, self.width, embedding_init=nn.initializers.normal(1.0), name="marks"
        )
        own = nn.Embed(
            self.symbols, self.width, embedding_init=nn.initializers.zeros, name="symbols"
        )
        words = shared(sentences.marks + 1) + own(sentences.symbols)
        outside = jnp.take_along_axis(words, beyond[..., None], 1) * (beyond != NOTHING)[..., None]
        before, after = outside[:, :1], outside[:, 1:]
        is_real = jnp.arange(words.shape[1])[None] < sentences.length[:, None]
        padded = jnp.concatenate([before, jnp.where(is_real[..., None], words, after), after], 1)
        in_context = jnp.concatenate([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)
        parser = Parser(self.width, EdgeCell(name="cell"), name="parser")
        return getattr(parser, method)(in_context, sentences.length, argument)


@dataclasses.dataclass(frozen=True)
class TermParser:
    """From batches of sentences to senses and roles, over trees that are learned or fixed.

    Attributes:
      composer: reads a term off a tree. It and the tagger have `params["composer"]`.
      words: how many the lexicon has.
      width: the parser's, which has `params["parser"]`.
      branching: "left" or "right" for a baseline that ignores its parser.
    """

    composer: TermComposer
    words: int
    width: int
    branching: str = ""

    def init(self, key: jax.Array, batch: Batch) -> Params:
        """Draws fresh parameters for batches like this."""
        keys, sentences = jax.random.split(key, 3), batch.seen_by(_PARSER)
        one, truth = jax.tree.map(lambda rows: rows[0], (sentences, batch.truth))
        order = jnp.arange(len(one.marks) - 1)
        return {
            "parser": self._syntax.init(keys[0], sentences, batch.beyond, "__call__", None),
            "composer": {
                "roles": self.composer.init(keys[1], one, order, truth, method="cost"),
                "senses": self._tagger.init(keys[2], batch.words, jnp.array(1)),
            },
        }

    def parse(self, params: Params, batch: Batch, key: jax.Array | None) -> Order:
        """Samples trees or, with no key, gives the greedy ones."""
        return self._trees(params, batch.seen_by(_PARSER), batch.beyond, key)

    def replay(self, params: Params, batch: Batch, orders: Order) -> Replay:
        """Scores trees under the parser."""
        given = batch.seen_by(_PARSER), batch.beyond
        found: Any = self._syntax.apply(params["parser"], *given, "replay", orders)
        return found

    def cost(self, params: Params, batch: Batch, orders: Order) -> Array:
        """Gives each sentence's `TermComposer.cost`, plus the cross-entropy of its senses."""

        def of_one(*given: Any) -> Any:
            return self.composer.apply(params["composer"]["roles"], *given, method="cost")

        of_senses = self._senses(params, batch.words, batch.is_seen[:, _TAGGER])
        costs = jax.vmap(of_one)(batch.seen_by(_COMPOSER), orders, batch.truth)
        return costs - _chosen(of_senses, batch.choices)

    def predict(self, params: Params, words: Words, key: jax.Array | None = None) -> Prediction:
        """Samples senses and trees or, with no key, takes the likeliest. Then reads off roles."""
        of_senses = self._senses(params, words, jnp.array(1))
        choices = of_senses.argmax(-1)
        if key is not None:
            key, for_senses = jax.random.split(key)
            choices = jax.random.categorical(for_senses, of_senses / _TEMPERATURE)
        sentences = words.read_as(choices)
        orders = self._trees(params, sentences, jnp.full((len(choices), 2), NOTHING), key)
        compose: Any = jax.vmap(self.composer.apply, (None, 0, 0))
        roles, log_probs = compose(params["composer"]["roles"], sentences, orders)
        return Prediction(orders, choices, roles, log_probs + _chosen(of_senses, choices))

    def _senses(self, params: Params, words: Words, is_seen: Array) -> Any:
        return self._tagger.apply(params["composer"].get("senses", {}), words, is_seen)

    def _trees(self, params: Params, sentences: Sentence, beyond: Array, key: Any) -> Any:
        if not self.branching:
            return self._syntax.apply(params["parser"], sentences, beyond, "__call__", key)
        gaps, real = jnp.arange(sentences.marks.shape[1] - 1)[None], sentences.length[:, None] - 1
        return jnp.where((gaps < real) & (self.branching == "right"), real - 1 - gaps, gaps)

    @property
    def _syntax(self) -> _Syntax:
        return _Syntax(self.composer.symbols, self.composer.marks, self.width)

    @property
    def _tagger(self) -> Tagger:
        return Tagger(1 + self.words, self.composer.symbols, self.composer.width)


def _chosen(log_probs: Array, choices: Array) -> Array:
    return jnp.take_along_axis(log_probs, choices[..., None], -1).sum((1, 2))
