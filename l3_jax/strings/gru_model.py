"""The paper's architecture: GRU encoders and decoders (section 5 and appendix A)."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from l3_jax.recurrent import GRU, PAD, Decoder, gru_params
from l3_jax.strings.alignment import compact
from l3_jax.strings.architecture import Architecture
from l3_jax.strings.tasks import Pairs
from l3_jax.strings.vocabulary import UNKNOWN

# No word holds the id of an unknown word, so it is free to stand between input and output.
SEPARATOR = UNKNOWN
_EMBEDDING_INIT = nn.initializers.lecun_uniform()


class Recurrence(nn.Module):
    """A GRU's weights, made on first use."""

    width: int

    @nn.compact
    def __call__(self, input_size: int) -> GRU:
        return gru_params(self, "gru", input_size, self.width)


class TokenDecoder(nn.Module):
    """A GRU with a softmax over the rows of an embedding table."""

    @nn.compact
    def __call__(self, table: Array, initial: Array) -> Decoder:
        width = initial.shape[-1]
        kernel = self.param("kernel", nn.initializers.he_uniform(), (width, len(table)))
        bias = self.param("bias", nn.initializers.zeros, (len(table),))
        return Decoder(
            gru_params(self, "gru", table.shape[1], width),
            initial,
            embed=lambda tokens: table[tokens],
            predict=lambda state: jax.nn.log_softmax(state @ kernel + bias),
        )


class GRUModel(Architecture):
    """A concept is one vector, from which the encoder of the input word starts."""

    width: int = 512
    letter_size: int = 32
    word_size: int = 128

    def setup(self) -> None:
        self.letters = self.param("letters", _EMBEDDING_INIT, (self.num_letters, self.letter_size))
        self.words = self.param("words", _EMBEDDING_INIT, (self.num_tokens, self.word_size))
        self.pair_encoder = Recurrence(self.width)
        self.description_encoder = Recurrence(self.width)
        self.input_encoder = Recurrence(self.width)
        self.description_decoder = TokenDecoder()
        self.output_decoder = TokenDecoder()
        self.vector_reader = nn.Dense(self.width)

    def encode_examples(self, examples: Pairs) -> Array:
        gru, letters = self.pair_encoder(self.letter_size), self.letters

        def encode(word: Array, output: Array) -> Array:
            tokens = compact(jnp.concatenate([word, jnp.array([SEPARATOR]), output]))
            return gru.encode(letters[tokens], tokens != PAD)

        return jnp.mean(jax.vmap(encode)(*examples), axis=0, where=examples.inputs[:, :1] != PAD)

    def proposal(self, encoding: Array) -> Decoder:
        return self.description_decoder(self.words, encoding)

    def concept_of_description(self, tokens: Array) -> Array:
        return self.description_encoder(self.word_size).encode(self.words[tokens], tokens != PAD)

    def concept_of_examples(self, encoding: Array) -> Array:
        return encoding

    def concept_of_vector(self, vector: Array) -> Array:
        return self.vector_reader(vector)

    def log_likelihood(self, concept: Array, pairs: Pairs) -> Array:
        gru, decoder, letters = self._interpreter(concept)

        def one_pair(word: Array, output: Array) -> Array:
            state = gru.encode(letters[word], word != PAD, concept)
            return decoder._replace(initial=state).log_prob(output)

        return jax.vmap(one_pair)(*pairs)

    def judge(self, concept: Array, pairs: Pairs) -> tuple[Array, Array]:
        gru, decoder, letters = self._interpreter(concept)

        def one_pair(word: Array, output: Array) -> tuple[Array, Array]:
            state = gru.last_state(letters[word], jnp.sum(word != PAD), concept)
            return decoder._replace(initial=state).judge(output)

        return jax.vmap(one_pair)(*pairs)

    def edit(self, concept: Array, words: Array) -> Array:
        gru, decoder, letters = self._interpreter(concept)

        def one_word(word: Array) -> Array:
            state = gru.last_state(letters[word], jnp.sum(word != PAD), concept)
            unused_key = jax.random.key(0)
            return decoder._replace(initial=state).sample(unused_key, True, 4 * word.size)[0]

        return jax.vmap(one_word)(words)

    def _interpreter(self, concept: Array) -> tuple[GRU, Decoder, Array]:
        decoder = self.output_decoder(self.letters, concept)
        return self.input_encoder(self.letter_size), decoder, self.letters
