"""A model in which a concept is a soft question about some pair of glimpses."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from l3_jax.recurrent import PAD, Decoder, gru_params
from l3_jax.shapes.architecture import Architecture, Concept
from l3_jax.shapes.glimpses import unpack

_TRAIT = 16  # numbers that describe a form, a colour or an offset
_QUESTIONS = 5  # the form and the colour of each glimpse, and the offset between them
_WORD = 32


class PairSight(NamedTuple):
    """Holds the traits of an image's glimpses, and of the offset between each two."""

    forms: Float[Array, "glimpses trait"]
    colours: Float[Array, "glimpses trait"]
    offsets: Float[Array, "glimpses glimpses trait"]


def _mlp(*sizes: int) -> nn.Sequential:
    layers = [layer for size in sizes for layer in (nn.Dense(size), nn.relu)]
    return nn.Sequential(layers[:-1])


class RelationalModel(Architecture):
    """Judges an image by asking five questions of every pair of its glimpses.

    A concept holds the weights and the bias of each question, and last a bias of its own.
    """

    def setup(self) -> None:
        """Declares the layers that see, those that read, and those that propose."""
        width = self.width
        self.form = _mlp(2 * width, width, _TRAIT)
        self.colour, self.offset = _mlp(_WORD, _TRAIT), _mlp(_WORD, _TRAIT)

        self.read_words = nn.Embed(self.vocabulary_size, _WORD)
        self.forward = gru_params(self, "forward", _WORD, _WORD)
        self.backward = gru_params(self, "backward", _WORD, _WORD)
        self.question = _mlp(width, _QUESTIONS * (_TRAIT + 1) + 1)
        self.stand_in = _mlp(2 * width, _QUESTIONS * (_TRAIT + 1) + 1)

        self.single, self.first, self.second, self.between = (nn.Dense(width) for _ in range(4))
        self.context = _mlp(2 * width, width)
        normal = nn.initializers.normal(0.1)
        self.written_words = self.param("written_words", normal, (self.vocabulary_size, _WORD))
        self.writer = gru_params(self, "writer", _WORD + width, width)
        self.word_table = self.param("word_table", normal, (width, self.vocabulary_size))

    def see(self, features: Array, key: Array | None = None) -> PairSight:
        """Finds the traits of the glimpses, which in training are mirrored at random."""
        patches, colours, places = unpack(features)
        if key is not None:  # a form is the same in a mirror
            flip_rows, flip_columns, transpose = jax.random.bernoulli(key, shape=(3,))
            patches = jnp.where(flip_rows, patches[:, ::-1], patches)
            patches = jnp.where(flip_columns, patches[:, :, ::-1], patches)
            patches = jnp.where(transpose, patches.swapaxes(1, 2), patches)
        forms = self.form(2 * patches.reshape(len(patches), -1))
        offsets = self.offset(5 * (places[:, None] - places[None]))
        return PairSight(forms, self.colour(4 * colours - 2), offsets)

    @jax.numpy_rank_promotion("allow")
    def logit(self, concept: Concept, sight: PairSight) -> Array:
        """Adds a bias to the log of the expected number of pairs that pass all questions."""
        questions = concept[:-1].reshape(_QUESTIONS, -1)

        def passes(traits: Array, number: int) -> Array:
            return nn.sigmoid(traits @ questions[number, :-1] + questions[number, -1])

        first = passes(sight.forms, 0) * passes(sight.colours, 1)
        second = passes(sight.forms, 2) * passes(sight.colours, 3)
        pairs = first[:, None] * passes(sight.offsets, 4) * second
        return concept[-1] + jnp.log(jnp.sum(pairs * (1 - jnp.eye(len(first)))) + 1e-9)

    def summarise(self, sights: PairSight) -> Array:
        """Runs detectors of things and of pairs, and tells whether each fires anywhere."""
        things = jnp.concatenate([sights.forms, sights.colours], -1)  # [images, glimpses, traits]
        pairs = self.first(things)[:, :, None] + self.second(things)[:, None]
        pairs += self.between(sights.offsets)
        return nn.sigmoid(jnp.concatenate([self.single(things).max(1), pairs.max((1, 2))], -1))

    def pool(self, summaries: Array) -> Array:
        """Joins the summaries' mean and their minimum, which tells what all examples have."""
        return self.context(jnp.concatenate([summaries.mean(0), summaries.min(0)]) - 0.5)

    def proposal(self, encoding: Array) -> Decoder:
        """Decodes descriptions, with the encoding beside every input word."""
        words, table = self.written_words, self.word_table

        def embed(tokens: Array) -> Array:
            context = jnp.broadcast_to(encoding, (*tokens.shape, len(encoding)))
            return jnp.concatenate([words[tokens], context], -1)

        start = jnp.zeros(self.width)
        return Decoder(self.writer, start, embed, lambda state: jax.nn.log_softmax(state @ table))

    def concept_of_description(self, tokens: Array) -> Concept:
        """Sums what each word, in its context, adds to the questions."""
        words, present = self.read_words(tokens), tokens != PAD
        forward = self.forward.states(words, present)
        backward = self.backward.states(words, present, reverse=True)
        asked = self.question(jnp.concatenate([words, forward, backward], -1))
        return jnp.sum(asked, 0, where=present[:, None]) / 4

    def concept_of_vector(self, vector: Array) -> Concept:
        """Makes the questions from an encoding or from a task's vector."""
        return self.stand_in(vector)
