"""The paper's architecture: GRU encoders and decoders (section 5 and appendix A)."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from l3_jax.packing import PackedGRU
from l3_jax.recurrent import GRU, PAD, Decoder, TokenDecoder, gru_params
from l3_jax.strings.alignment import compact
from l3_jax.strings.architecture import Architecture
from l3_jax.strings.tasks import Pairs
from l3_jax.strings.vocabulary import UNKNOWN

# No word holds the id of an unknown word, so it is free to stand between input and output.
SEPARATOR = UNKNOWN
_PAIRS = "pairs"  # names the axis of a task's pairs
_EMBEDDING_INIT = nn.initializers.lecun_uniform()


class Recurrence(nn.Module):
    """Holds a GRU's weights, which are made on first use."""

    width: int

    @nn.compact
    def __call__(self, input_size: int) -> GRU:
        return gru_params(self, "gru", input_size, self.width)


class GRUModel(Architecture):
    """Edits words with GRUs. A concept is the vector from which the input's encoder starts.

    With `batch_axis`, the loss is the same and skips most padding, as suits a CPU. It must then be
    called under a `vmap` over episodes whose axis has that name.
    """

    width: int = 512
    letter_size: int = 32
    word_size: int = 128
    batch_axis: str | None = None

    def setup(self) -> None:
        """Declares the embeddings, three encoders and two decoders."""
        self.letters = self.param("letters", _EMBEDDING_INIT, (self.num_letters, self.letter_size))
        self.words = self.param("words", _EMBEDDING_INIT, (self.num_tokens, self.word_size))
        self.pair_encoder = Recurrence(self.width)
        self.description_encoder = Recurrence(self.width)
        self.input_encoder = Recurrence(self.width)
        self.description_decoder = TokenDecoder()
        self.output_decoder = TokenDecoder()
        self.vector_reader = nn.Dense(self.width)

    def encode_examples(self, examples: Pairs) -> Array:
        """Averages the encodings of the pairs, each read as input, separator, output."""
        gru, letters = self._packed(self.pair_encoder(self.letter_size), _PAIRS), self.letters

        def encode(word: Array, output: Array) -> Array:
            tokens = compact(jnp.concatenate([word, jnp.array([SEPARATOR]), output]))
            return gru.encode(letters[tokens], tokens != PAD)

        encodings = jax.vmap(encode, axis_name=_PAIRS)(*examples)
        return jnp.mean(encodings, axis=0, where=examples.inputs[:, :1] != PAD)

    def proposal(self, encoding: Array) -> Decoder:
        """Decodes descriptions from the encoding."""
        decoder = self.description_decoder(self.words, encoding)
        return decoder._replace(gru=self._packed(decoder.gru))

    def concept_of_description(self, tokens: Array) -> Array:
        """Reads the description with a GRU."""
        gru = self._packed(self.description_encoder(self.word_size))
        return gru.encode(self.words[tokens], tokens != PAD)

    def concept_of_examples(self, encoding: Array) -> Array:
        """Takes the encoding itself as the concept."""
        return encoding

    def concept_of_vector(self, vector: Array) -> Array:
        """Projects a task's vector to the GRUs' width."""
        return self.vector_reader(vector)

    def log_likelihood(self, concept: Array, pairs: Pairs) -> Array:
        """Scores each output, decoded from the encoding of its input."""
        gru, decoder, letters = self._interpreter(concept)
        reader, writer = self._packed(gru, _PAIRS), self._packed(decoder.gru, _PAIRS)

        def one_pair(word: Array, output: Array) -> Array:
            state = reader.encode(letters[word], word != PAD, decoder.initial)
            return decoder._replace(gru=writer, initial=state).log_prob(output)

        return jax.vmap(one_pair, axis_name=_PAIRS)(*pairs)

    def judge(self, concept: Array, pairs: Pairs) -> tuple[Array, Array]:
        """Scores each output, and tells whether greedy decoding writes it."""
        gru, decoder, letters = self._interpreter(concept)

        def one_pair(word: Array, output: Array) -> tuple[Array, Array]:
            state = gru.last_state(letters[word], jnp.sum(word != PAD), decoder.initial)
            return decoder._replace(initial=state).judge(output)

        return jax.vmap(one_pair)(*pairs)

    def predict(self, concept: Array, words: Array) -> Array:
        """Decodes greedily, up to four times the padded length of the words."""
        gru, decoder, letters = self._interpreter(concept)

        def one_word(word: Array) -> Array:
            state = gru.last_state(letters[word], jnp.sum(word != PAD), decoder.initial)
            unused_key = jax.random.key(0)
            output, _ = decoder._replace(initial=state).sample(unused_key, True, 4 * word.size)
            return output

        return jax.vmap(one_word)(words)

    def _packed(self, gru: GRU, *inner_axes: str) -> Any:
        return PackedGRU(gru, (*inner_axes, self.batch_axis)) if self.batch_axis else gru

    def _interpreter(self, concept: Array) -> tuple[GRU, Decoder, Array]:
        """Gives the input's encoder, which starts from the decoder's `initial`, and the letters."""
        decoder = self.output_decoder(self.letters, concept)
        return self.input_encoder(self.letter_size), decoder, self.letters


class ConditionedGRUModel(GRUModel):
    """Has the same five GRUs, but gives them what they are conditioned on at every step.

    So the output is decoded from [rnn-encode(x), rnn-encode(w)], as in the paper's equation, and no
    GRU spends its state on remembering the concept. A constant input only shifts a GRU's bias.
    """

    concept_size: int = 64

    def setup(self) -> None:
        """Adds the linear maps from encodings to concepts, and from those to biases."""
        super().setup()
        self.description_to_concept = nn.Dense(self.concept_size)
        self.examples_to_concept = nn.Dense(self.concept_size)
        self.examples_to_proposal = nn.Dense(self.concept_size)
        self.input_encoder_shift = nn.Dense(3 * self.width, use_bias=False)
        self.output_decoder_shift = nn.Dense(3 * self.width, use_bias=False)
        self.description_decoder_shift = nn.Dense(3 * self.width, use_bias=False)

    def proposal(self, encoding: Array) -> Decoder:
        """Decodes descriptions from the encoding, with a summary of it at every step."""
        decoder = self.description_decoder(self.words, encoding)
        shift = self.description_decoder_shift(self.examples_to_proposal(encoding))
        return decoder._replace(gru=self._packed(_shifted(decoder.gru, shift)))

    def concept_of_description(self, tokens: Array) -> Array:
        """Reads the description with a GRU, and projects its last state."""
        return self.description_to_concept(super().concept_of_description(tokens))

    def concept_of_examples(self, encoding: Array) -> Array:
        """Projects the encoding."""
        return self.examples_to_concept(encoding)

    def concept_of_vector(self, vector: Array) -> Array:
        """Takes a task's vector, of any size, as the concept."""
        return vector

    def _interpreter(self, concept: Array) -> tuple[GRU, Decoder, Array]:
        encoder, decoder, letters = super()._interpreter(jnp.zeros(self.width))
        encoder = _shifted(encoder, self.input_encoder_shift(concept))
        writer = _shifted(decoder.gru, self.output_decoder_shift(concept))
        return encoder, decoder._replace(gru=writer), letters


def _shifted(gru: GRU, shift: Array) -> GRU:
    return gru._replace(bias=gru.bias + shift)
