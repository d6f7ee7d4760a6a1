"""The paper's equations: f(x; w) = σ(rnn-encode(w) · rep(x)), q = rnn-decode(mean rep(x))."""

import flax.linen as nn
from jaxtyping import Array

from l3_jax.recurrent import PAD, Decoder, gru_params, softmax_decoder
from l3_jax.shapes.architecture import Architecture, Concept, Sight


class DenseModel(Architecture):
    """Judges an image by the dot product of its vector with the concept's."""

    def setup(self) -> None:
        """Declares two layers for images, and a GRU each to read and to write descriptions."""
        glorot = nn.initializers.glorot_uniform()
        self.hidden = nn.Dense(self.width, kernel_init=glorot)
        self.output = nn.Dense(self.width, kernel_init=glorot)
        words, width = self.vocabulary_size, self.width
        self.read_words = self.param("read_words", glorot, (words, width))
        self.written_words = self.param("written_words", glorot, (words, width))
        self.reader = gru_params(self, "reader", width, width)
        self.writer = gru_params(self, "writer", width, width)
        self.word_kernel = self.param("word_kernel", glorot, (width, words))
        self.word_bias = self.param("word_bias", nn.initializers.zeros, (words,))

    def see(self, features: Array, key: Array | None = None) -> Sight:
        """Passes the flattened features through two layers."""
        return self.output(nn.relu(self.hidden(features.ravel())))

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
