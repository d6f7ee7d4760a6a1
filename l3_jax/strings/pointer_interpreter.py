"""The pointer architecture's interpreter: it edits a word character by character.

Letters are things to point at. A concept names a few letters to look for and a few to write, and
the editor sees whether a character is one of them, so what it learns of one letter holds for all.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from l3_jax.recurrent import PAD, gru_params
from l3_jax.strings.alignment import compact, log_marginal, shift
from l3_jax.strings.vocabulary import FIRST_FOREIGN, FIRST_LETTER

# What a slot can do; the actions from WRITE on write the concept's letters.
SILENT, COPY, COPY_PREVIOUS, COPY_NEXT, WRITE = range(5)
SOUGHT_LETTERS = 2
_SUMMARY_HEADS = 2
_SURE = 0.8
_FLOOR = 1e-7  # keeps the log of a probability finite


class Concept(NamedTuple):
    """Holds what the editor needs of a rule: a summary, and the letters that it names."""

    summary: Float[Array, " width"]
    letters: Float[Array, "heads letters"]  # distributions: those to look for, then those to write


def window(features: Array, radius: int) -> Array:
    """Joins the features [..., position, size] of each position's neighbours to its own."""
    return jnp.concatenate([shift(features, by, axis=-2) for by in range(-radius, radius + 1)], -1)


def blank_at_random(module: nn.Module, embeddings: Array, rate: float) -> Array:
    """Zeroes some embeddings in training, so that those tokens look as unknown ones do."""
    if not module.has_rng("dropout"):
        return embeddings
    blanked = jax.random.bernoulli(module.make_rng("dropout"), rate, (*embeddings.shape[:-1], 1))
    return jnp.where(blanked, 0.0, embeddings)


def embed_tokens(module: nn.Module, num_letters: int, num_tokens: int, size: int) -> Array:
    """Declares an embedding of the tokens of descriptions in `module`.

    Letters start at zero, so that one which no description names acts like any other.
    """

    def initial(key: Array) -> Array:
        return (jax.random.normal(key, (num_tokens, size)) * 0.3).at[:num_letters].set(0.0)

    return module.param("embedding", initial)


def embed_letters(module: nn.Module, num_letters: int, size: int) -> Array:
    """Declares an embedding of the letters of words in `module`."""
    return module.param("embedding", nn.initializers.normal(0.5), (num_letters, size))


class DescriptionReader(nn.Module):
    """Reads a description with a BiGRU, whose heads sum it up or point at its letters."""

    num_letters: int
    num_tokens: int
    width: int
    heads: int
    blank_rate: float

    @nn.compact
    @jax.numpy_rank_promotion("allow")
    def __call__(self, tokens: Int[Array, " length"]) -> Concept:
        mask = tokens != PAD
        is_letter = (tokens >= FIRST_LETTER) & (tokens < self.num_letters)
        table = embed_tokens(self, self.num_letters, self.num_tokens, self.width)
        inputs = blank_at_random(self, table[tokens], self.blank_rate)
        letter_mark = self.param("letter", nn.initializers.normal(0.5), (self.width,))
        inputs += is_letter[:, None] * letter_mark
        forward = gru_params(self, "forward", self.width, self.width).states(inputs, mask)
        backward_gru = gru_params(self, "backward", self.width, self.width)
        backward = backward_gru.states(inputs, mask, reverse=True)
        states = nn.gelu(nn.Dense(2 * self.width)(jnp.concatenate([forward, backward, inputs], -1)))

        logits = nn.Dense(_SUMMARY_HEADS + self.heads)(states).T
        logits = logits.at[_SUMMARY_HEADS:].add(3.0 * is_letter)
        attention = jax.nn.softmax(jnp.where(mask, logits, -1e9))
        pooled = (attention[:_SUMMARY_HEADS] @ states).ravel()
        summary = nn.gelu(nn.Dense(2 * self.width)(nn.LayerNorm()(pooled)))

        letters = jax.nn.one_hot(tokens, self.num_letters)
        pointed = (attention[_SUMMARY_HEADS:] * is_letter) @ letters
        # A head that points at no letter recalls one, as "make it plural" needs.
        recall = nn.Dense(self.heads * self.num_letters, kernel_init=nn.initializers.zeros)
        recalled = jax.nn.softmax(recall(summary).reshape(self.heads, -1))
        return Concept(summary, pointed + nn.relu(1 - pointed.sum(-1, keepdims=True)) * recalled)


class Editor(nn.Module):
    """Gives each character of a word a few output slots, each a distribution over actions."""

    num_letters: int
    width: int
    letter_size: int
    slots: int
    blank_rate: float

    @nn.compact
    @jax.numpy_rank_promotion("allow")
    def __call__(
        self, concept: Concept, words: Int[Array, "words length"]
    ) -> Float[Array, "words length slots actions"]:
        present = words != PAD
        one_hot = jax.nn.one_hot(words, self.num_letters) * present[..., None]
        table = embed_letters(self, self.num_letters, self.letter_size)
        embedded = blank_at_random(self, one_hot @ table, self.blank_rate)
        characters = jnp.concatenate([embedded, present[..., None]], -1)
        sought = one_hot @ concept.letters[:SOUGHT_LETTERS].T
        hidden = nn.Dense(self.width)(window(characters, 2))
        hidden += nn.Dense(self.width, use_bias=False)(window(sought, 1))

        film = nn.Dense(4 * self.width, kernel_init=nn.initializers.normal(0.02))(concept.summary)
        scale, offset, late_scale, late_offset = jnp.split(film, 4)
        hidden = nn.gelu(hidden * (1 + scale) + offset)
        # Matches do not overlap, so whether one starts here depends on all that came before.
        scanner = gru_params(self, "scanner", self.width, self.width // 2)
        memory = jax.vmap(scanner.states)(hidden, present)
        hidden = nn.Dense(self.width)(jnp.concatenate([hidden, memory], -1))
        hidden = nn.gelu(hidden * (1 + late_scale) + late_offset)

        actions = WRITE + len(concept.letters) - SOUGHT_LETTERS
        logits = nn.Dense(self.slots * actions, kernel_init=nn.initializers.normal(0.02))(hidden)
        is_middle = jnp.arange(self.slots) == (self.slots - 1) // 2
        unchanged = jax.nn.one_hot(jnp.where(is_middle, COPY, SILENT), actions)
        plan = jax.nn.softmax(logits.reshape(*words.shape, self.slots, actions) + 3 * unchanged)

        # A foreign character stays. Letters go beside it only if they would beside any letter.
        keeps_it = (plan[..., COPY] > _SURE).any(-1) & (plan.max(-1) > _SURE).all(-1)
        return jnp.where(((words >= FIRST_FOREIGN) & ~keeps_it)[..., None, None], unchanged, plan)


def _copy_sources(word: Array) -> Int[Array, "length 3"]:
    return jnp.stack([word, shift(word, 1), shift(word, -1)], -1)


def log_likelihood(concept: Concept, plan: Array, word: Array, output: Array) -> Array:
    """Computes log P(output) under one word's plan, summed over alignments."""
    copied = (_copy_sources(word)[..., None] == output[None, None]).astype(plan.dtype)
    written = concept.letters[SOUGHT_LETTERS:] @ jax.nn.one_hot(output, concept.letters.shape[1]).T
    emit = plan[..., WRITE:] @ written
    for source in range(WRITE - COPY):
        emit += plan[..., COPY + source, None] * copied[:, None, source]
    log_silent, log_emit = jnp.log(plan[..., SILENT] + _FLOOR), jnp.log(emit + _FLOOR)
    return log_marginal(log_silent, log_emit, jnp.sum(word != PAD), jnp.sum(output != PAD))


def carry_out(concept: Concept, plan: Array, word: Array) -> Int[Array, " length*slots"]:
    """Writes one word's output, by taking each slot's likeliest action."""
    written = jnp.tile(concept.letters[SOUGHT_LETTERS:].argmax(-1), (word.size, 1))
    yields = jnp.concatenate([jnp.full((word.size, 1), PAD), _copy_sources(word), written], -1)
    chosen = jnp.take_along_axis(yields, plan.argmax(-1), axis=-1)
    return compact(jnp.where(word[:, None] != PAD, chosen, PAD).ravel())
