"""The paper's model: f(x; w) = σ(rnn-encode(w) · rep(x)), q(w | xs) = rnn-decode(mean rep(x))."""

import flax.linen as nn
import jax
from jaxtyping import Array

from l3_jax.recurrent import PAD, Decoder, gru_params
from l3_jax.shapes.architecture import Architecture, Concept, Sight


class DenseModel(Architecture):
    def setup(self) -> None:
        glorot = nn.initializers.glorot_uniform()
        self.hidden = nn.Dense(self.width, kernel_init=glorot)
        self.output = nn.Dense(self.width, kernel_init=glorot)
        table = self.vocabulary_size, self.width
        self.read_words = self.param("read_words", glorot, table)
        self.written_words = self.param("written_words", glorot, table)
        self.reader = gru_params(self, "reader", self.width, self.width)
        self.writer = gru_params(self, "writer", self.width, self.width)
        self.word_kernel = self.param("word_kernel", glorot, table[::-1])
        self.word_bias = self.param("word_bias", nn.initializers.zeros, table[:1])

    def see(self, features: Array, key: Array | None = None) -> Sight:
        return self.output(nn.relu(self.hidden(features.ravel())))

    def logit(self, concept: Concept, sight: Sight) -> Array:
        return concept @ sight

    def summarise(self, sight: Sight) -> Array:
        return sight

    def pool(self, summaries: Array) -> Array:
        return summaries.mean(0)

    def proposal(self, encoding: Array) -> Decoder:
        words, kernel, bias = self.written_words, self.word_kernel, self.word_bias
        return Decoder(
            self.writer,
            encoding,
            embed=lambda tokens: words[tokens],
            predict=lambda state: jax.nn.log_softmax(state @ kernel + bias),
        )

    def concept_of_description(self, tokens: Array) -> Concept:
        return self.reader.encode(self.read_words[tokens], tokens != PAD)

    def concept_of_vector(self, vector: Array) -> Concept:
        return vector
