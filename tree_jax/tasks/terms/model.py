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


class Batch(NamedTuple):
    """Each half reads the sentences with other symbols hidden, as in dropout."""

    for_parser: Sentence
    for_composer: Sentence
    truth: Roles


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
    def __call__(self, sentences: Sentence, method: str, argument: Any) -> Any:
        # All content words share one row, to which each symbol learns to add its own.
        shared = nn.Embed(
            self.marks + 1, self.width, embedding_init=nn.initializers.normal(1.0), name="marks"
        )
        own = nn.Embed(
            self.symbols, self.width, embedding_init=nn.initializers.zeros, name="symbols"
        )
        words = shared(sentences.marks + 1) + own(sentences.symbols)
        is_real = jnp.arange(words.shape[1])[None] < sentences.length[:, None]
        padded = jnp.pad(words * is_real[..., None], ((0, 0), (1, 1), (0, 0)))
        in_context = jnp.concatenate([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)
        parser = Parser(self.width, EdgeCell(name="cell"), name="parser")
        return getattr(parser, method)(in_context, sentences.length, argument)


@dataclasses.dataclass(frozen=True)
class TermParser:
    """From batches of sentences to roles, over trees that are learned or fixed.

    Attributes:
      composer: reads a term off a tree, with `params["composer"]`.
      width: the parser's, which has `params["parser"]`.
      branching: "left" or "right" for a baseline that ignores its parser.
    """

    composer: TermComposer
    width: int
    branching: str = ""

    def init(self, key: jax.Array) -> Params:
        """Draws fresh parameters."""
        parser_key, composer_key = jax.random.split(key)
        two = jnp.zeros(2, int)
        sentence, truth = Sentence(two, two, jnp.array(2)), Roles(two, two, two, two)
        batch = jax.tree.map(lambda field: field[None], sentence)
        return {
            "parser": self._syntax.init(parser_key, batch, "__call__", None),
            "composer": self.composer.init(composer_key, sentence, two[1:], truth, method="cost"),
        }

    def parse(self, params: Params, batch: Batch, key: jax.Array | None) -> Order:
        """Samples trees or, with no key, gives the greedy ones."""
        return self._trees(params, batch.for_parser, key)

    def replay(self, params: Params, batch: Batch, orders: Order) -> Replay:
        """Scores trees under the parser."""
        found: Any = self._syntax.apply(params["parser"], batch.for_parser, "replay", orders)
        return found

    def cost(self, params: Params, batch: Batch, orders: Order) -> Array:
        """Gives `TermComposer.cost` for each sentence."""

        def of_one(sentence: Sentence, order: Order, truth: Roles) -> Any:
            return self.composer.apply(params["composer"], sentence, order, truth, method="cost")

        return jax.vmap(of_one)(batch.for_composer, orders, batch.truth)

    def predict(self, params: Params, sentences: Sentence) -> tuple[Order, Roles, Array]:
        """Gives the greedy trees, the roles over them, and the roles' log-probabilities."""
        orders = self._trees(params, sentences, None)
        compose: Any = jax.vmap(self.composer.apply, (None, 0, 0))
        roles, log_probs = compose(params["composer"], sentences, orders)
        return orders, roles, log_probs

    def _trees(self, params: Params, sentences: Sentence, key: jax.Array | None) -> Any:
        if not self.branching:
            return self._syntax.apply(params["parser"], sentences, "__call__", key)
        gaps, real = jnp.arange(sentences.marks.shape[1] - 1)[None], sentences.length[:, None] - 1
        return jnp.where((gaps < real) & (self.branching == "right"), real - 1 - gaps, gaps)

    @property
    def _syntax(self) -> _Syntax:
        return _Syntax(self.composer.symbols, self.composer.marks, self.width)
