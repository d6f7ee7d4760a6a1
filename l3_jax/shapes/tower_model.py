"""The model of the authors' code, which encodes examples and queries by networks of their own."""

import flax.linen as nn
from jaxtyping import Array

from l3_jax.recurrent import GRU, PAD, Decoder, gru_params, softmax_decoder
from l3_jax.shapes.architecture import Architecture, Concept, Sight

_he_uniform = nn.initializers.he_uniform()  # theirs is 1.01 times as wide


class _Tower(nn.Module):
    width: int

    @nn.compact
    def __call__(self, features: Array) -> Array:
        hidden = nn.relu(nn.Dense(self.width, kernel_init=_he_uniform, name="hidden")(features))
        return nn.Dense(self.width, kernel_init=_he_uniform, name="output")(hidden)


class TowerModel(Architecture):
    """Computes f(x; w) = σ(rnn-encode(w) · rep(x)) and q(w | xs) = rnn-decode(mean rep'(x)).

    Unlike in `DenseModel`, rep and rep' share no weights, and the two GRUs share a table of words.
    """

    def setup(self) -> None:
        """Declares the two towers, and a GRU each to read and to write descriptions."""
        words, width = self.vocabulary_size, self.width
        self.example_tower, self.query_tower = _Tower(width), _Tower(width)
        self.read_words = self.param("read_words", nn.initializers.lecun_uniform(), (words, width))
        self.reader = gru_params(self, "reader", width, width)
        self.writer = gru_params(self, "writer", width, width)
        self.word_kernel = self.param("word_kernel", _he_uniform, (width, words))
        self.word_bias = self.param("word_bias", nn.initializers.zeros, (words,))

    def see(self, features: Array, key: Array | None = None) -> Sight:
        """Only flattens the features, since training needs each image in just one of the towers."""
        return features.ravel()

    def logits(self, concept: Concept, sights: Sight) -> Array:
        """Multiplies the concept with the images' vectors. Concepts under `vmap` share those."""
        return self.query_tower(sights) @ concept

    def logit(self, concept: Concept, sight: Sight) -> Array:
        """Does the same for one image."""
        return self.logits(concept, sight)

    def summarise(self, sights: Sight) -> Array:
        """Passes each image through the examples' tower."""
        return self.example_tower(sights)

    def pool(self, summaries: Array) -> Array:
        """Averages the examples' vectors."""
        return summaries.mean(0)

    def proposal(self, encoding: Array) -> Decoder:
        """Decodes descriptions from the encoding."""
        writer = self._reading_one_hot(self.writer)
        decoder = softmax_decoder(
            writer, encoding, self.read_words, self.word_kernel, self.word_bias
        )
        return decoder._replace(embed=self._one_hot)

    def concept_of_description(self, tokens: Array) -> Concept:
        """Reads the description with a GRU."""
        return self._reading_one_hot(self.reader).encode(self._one_hot(tokens), tokens != PAD)

    def _reading_one_hot(self, gru: GRU) -> GRU:
        """Folds the table of words into the GRU. Captions have few words, so it halves the work."""
        return gru._replace(input_kernel=self.read_words @ gru.input_kernel)

    def _one_hot(self, tokens: Array) -> Array:
        return nn.one_hot(tokens, self.vocabulary_size)
