"""Chooses a symbol for each word that has several, from the words around it."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.tasks.terms.composer import CONTENT, Sentence

NO_SYMBOL, NO_SENSE = -1, -2  # a function word's sense, and the padding of senses


class Words(NamedTuple):
    """Sentences before their words' senses are chosen, padded at the end.

    Attributes:
      ids: each word's number, from 1. It is 0 for an unknown word.
      senses: the symbols that it may stand for, as in `Sentence`, or NO_SYMBOL.
      marks: its number as a function word, if it can be one.
      length: how many words are real.
    """

    ids: Int[Array, "*batch n"]
    senses: Int[Array, "*batch n senses"]
    marks: Int[Array, "*batch n"]
    length: Int[Array, " *batch"]

    def read_as(self, choices: Int[Array, "*batch n"]) -> Sentence:
        """Gives each word one of its senses."""
        senses = jnp.take_along_axis(self.senses, choices[..., None], -1)[..., 0]
        marks = jnp.where(senses == NO_SYMBOL, self.marks, CONTENT)
        return Sentence(jnp.maximum(senses, 0), marks, self.length)


class Tagger(nn.Module):
    """A bidirectional GRU, which has no parameters if every word has one sense."""

    words: int
    symbols: int
    width: int

    @nn.compact
    def __call__(self, words: Words, is_seen: Array) -> Float[Array, "batch n senses"]:
        """Gives the log-probabilities of the senses. It reads only the words that are seen."""
        if words.senses.shape[-1] == 1:
            return jnp.zeros(words.senses.shape)
        embed = nn.Embed(self.words, self.width, name="words")
        forward, backward = (nn.RNN(nn.GRUCell(self.width)) for _ in range(2))
        states: Any = nn.Bidirectional(forward, backward)(
            embed(words.ids * is_seen), seq_lengths=words.length
        )
        hidden = nn.Dense(2 * self.width)(jnp.concatenate([states, embed(words.ids)], -1))
        senses = nn.Embed(self.symbols - NO_SENSE, 2 * self.width, name="senses")
        logits = jnp.einsum("bnd,bnsd->bns", nn.relu(hidden), senses(words.senses - NO_SENSE))
        return nn.log_softmax(jnp.where(words.senses == NO_SENSE, -1e9, logits))
