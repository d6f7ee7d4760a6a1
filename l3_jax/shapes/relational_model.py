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
    forms: Float[Array, "glimpses trait"]
    colours: Float[Array, "glimpses trait"]
    offsets: Float[Array, "glimpses glimpses trait"]


def _mlp(*sizes: int) -> nn.Sequential:
    layers = [layer for size in sizes for layer in (nn.Dense(size), nn.relu)]
    return nn.Sequential(layers[:-1])


class RelationalModel(Architecture):
    def setup(self) -> None:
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
        patches, colours, places = unpack(features)
        if key is not None:  # a form is the same in a mirror
            flips = jax.random.bernoulli(key, shape=(3,))
            patches = jnp.where(flips[0], patches[:, ::-1], patches)
            patches = jnp.where(flips[1], patches[:, :, ::-1], patches)
            patches = jnp.where(flips[2], patches.swapaxes(1, 2), patches)
        return PairSight(
            self.form(2 * patches.reshape(len(patches), -1)),
            self.colour(4 * colours - 2),
            self.offset(5 * (places[:, None] - places)),
        )

    def logit(self, concept: Concept, sight: PairSight) -> Array:
        """A bias, plus the log of the expected number of pairs that pass all five questions."""
        questions = concept[:-1].reshape(_QUESTIONS, -1)

        def passes(traits: Array, number: int) -> Array:
            return nn.sigmoid(traits @ questions[number, :-1] + questions[number, -1])

        first = passes(sight.forms, 0) * passes(sight.colours, 1)
        second = passes(sight.forms, 2) * passes(sight.colours, 3)
        pairs = first[:, None] * passes(sight.offsets, 4) * second
        return concept[-1] + jnp.log(jnp.sum(pairs * (1 - jnp.eye(len(first)))) + 1e-9)

    def summarise(self, sight: PairSight) -> Array:
        """Detectors of things and of pairs: whether the image has one anywhere."""
        things = jnp.concatenate([sight.forms, sight.colours], -1)
        pairs = self.first(things)[:, None] + self.second(things) + self.between(sight.offsets)
        return nn.sigmoid(jnp.concatenate([self.single(things).max(0), pairs.max((0, 1))]))

    def pool(self, summaries: Array) -> Array:
        """The minimum tells what all the examples have."""
        return self.context(jnp.concatenate([summaries.mean(0), summaries.min(0)]) - 0.5)

    def proposal(self, encoding: Array) -> Decoder:
        words, table = self.written_words, self.word_table

        def embed(tokens: Array) -> Array:
            context = jnp.broadcast_to(encoding, (*tokens.shape, len(encoding)))
            return jnp.concatenate([words[tokens], context], -1)

        start = jnp.zeros(self.width)
        return Decoder(self.writer, start, embed, lambda state: jax.nn.log_softmax(state @ table))

    def concept_of_description(self, tokens: Array) -> Concept:
        words, present = self.read_words(tokens), tokens != PAD
        states = [
            self.forward.states(words, present),
            self.backward.states(words, present, reverse=True),
        ]
        asked = self.question(jnp.concatenate([words, *states], -1))
        return jnp.sum(asked, 0, where=present[:, None]) / 4

    def concept_of_vector(self, vector: Array) -> Concept:
        return self.stand_in(vector)
