"""The paper's equations: f(x; w) = σ(rnn-encode(w) · rep(x)), q = rnn-decode(mean rep(x))."""

import flax.linen as nn
import jax
from jaxtyping import Array

from l3_jax.recurrent import PAD, Decoder, gru_params, softmax_decoder
from l3_jax.shapes.architecture import Architecture, Concept, Sight


class DenseModel(Architecture):
    """Judges an image by the dot product of its vector with the concept's.

    Attributes:
      hidden_width: of the images' first layer, or 0 for `width`.
      feature_dropout: the share of an image's features that are dropped in training.
      hidden_dropout: the same for that layer's outputs.
    """

    hidden_width: int = 0
    feature_dropout: float = 0.0
    hidden_dropout: float = 0.0

    def setup(self) -> None:
        """Declares two layers for images, and a GRU each to read and to write descriptions."""
        glorot = nn.initializers.glorot_uniform()
        self.hidden = nn.Dense(self.hidden_width or self.width, kernel_init=glorot)
        self.output = nn.Dense(self.width, kernel_init=glorot)
        words, width = self.vocabulary_size, self.width
        self.read_words = self.param("read_words", glorot, (words, width))
        self.written_words = self.param("written_words", glorot, (words, width))
        self.reader = gru_params(self, "reader", width, width)
        self.writer = gru_params(self, "writer", width, width)
        self.word_kernel = self.param("word_kernel", glorot, (width, words))
        self.word_bias = self.param("word_bias", nn.initializers.zeros, (words,))

    def see(self, features: Array, key: Array | None = None) -> Sight:
        """Passes the flattened features through two layers, with dropout if there is a key."""
        first_key, second_key = (None, None) if key is None else jax.random.split(key)
        hidden = nn.relu(self.hidden(_dropout(features.ravel(), self.feature_dropout, first_key)))
        return self.output(_dropout(hidden, self.hidden_dropout, second_key))

    def logit(self, concept: Concept, sight: Sight) -> Array:
        """Multiplies the concept with the image's vector."""
        return concept @ sight

    def summarise(self, sights: Sight) -> Array:
        """Takes each image's vector as its summary."""
        return sights

    def pool(self, summaries: Array) -> Array:
        """Averages the examples' vectors."""
        return summaries.mean(0)

    def proposal(self, encoding: Array) -> Decoder:
        """Decodes descriptions from the encoding."""
        words, kernel, bias = self.written_words, self.word_kernel, self.word_bias
        return softmax_decoder(self.writer, encoding, words, kernel, bias)

    def concept_of_description(self, tokens: Array) -> Concept:
        """Reads the description with a GRU."""
        return self.reader.encode(self.read_words[tokens], tokens != PAD)


def _dropout(values: Array, rate: float, key: Array | None) -> Array:
    if key is None or not rate:
        return values
    return values * jax.random.bernoulli(key, 1 - rate, values.shape) / (1 - rate)
