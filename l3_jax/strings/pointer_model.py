"""The architecture of the `quick` preset, which treats letters as things to point at."""

from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array

from l3_jax.recurrent import Decoder
from l3_jax.strings import pointer_interpreter
from l3_jax.strings.architecture import Architecture
from l3_jax.strings.pointer_interpreter import SOUGHT_LETTERS, Concept, DescriptionReader, Editor
from l3_jax.strings.pointer_proposer import Describer, Encoding, ExampleEncoder
from l3_jax.strings.tasks import Pairs

_log_likelihoods = jax.vmap(pointer_interpreter.log_likelihood, (None, 0, 0, 0))
_carry_out = jax.vmap(pointer_interpreter.carry_out, (None, 0, 0))


class PointerModel(Architecture):
    width: int = 64
    letter_size: int = 4
    slots: int = 3  # the most output characters for one input character, and letters to write
    blank_rate: float = 0.02

    copies_foreign_characters: ClassVar[bool] = True

    @property
    def heads(self) -> int:
        return SOUGHT_LETTERS + self.slots

    def setup(self) -> None:
        letters, tokens, width = self.num_letters, self.num_tokens, self.width
        self.example_encoder = ExampleEncoder(letters, width, self.letter_size, self.slots)
        self.describer = Describer(tokens, width)
        self.description_reader = DescriptionReader(
            letters, tokens, width, self.heads, self.blank_rate
        )
        self.editor = Editor(letters, width, self.letter_size, self.slots, self.blank_rate)
        self.letter_queries = nn.Dense(self.heads * width)
        self.vector_summary = nn.Dense(2 * width)
        self.vector_letters = nn.Dense(self.heads * letters)

    def encode_examples(self, examples: Pairs) -> Encoding:
        return self.example_encoder(examples)

    def proposal(self, encoding: Encoding) -> Decoder:
        return self.describer(encoding)

    def concept_of_description(self, tokens: Array) -> Concept:
        return self.description_reader(tokens)

    def concept_of_examples(self, encoding: Encoding) -> Concept:
        queries = self.letter_queries(encoding.summary).reshape(self.heads, -1)
        logits = queries @ encoding.letters.T / self.width**0.5
        return Concept(encoding.summary, jax.nn.softmax(logits))

    def concept_of_vector(self, vector: Array) -> Concept:
        logits = self.vector_letters(vector).reshape(self.heads, -1)
        return Concept(nn.gelu(self.vector_summary(vector)), jax.nn.softmax(logits))

    def log_likelihood(self, concept: Concept, pairs: Pairs) -> Array:
        return _log_likelihoods(concept, self.editor(concept, pairs.inputs), *pairs)

    def judge(self, concept: Concept, pairs: Pairs) -> tuple[Array, Array]:
        plans = self.editor(concept, pairs.inputs)
        results = _carry_out(concept, plans, pairs.inputs), pairs.outputs
        width = max(result.shape[1] for result in results)
        edited, wanted = (
            jnp.pad(result, ((0, 0), (0, width - result.shape[1]))) for result in results
        )
        return _log_likelihoods(concept, plans, *pairs), (edited == wanted).all(-1)

    def edit(self, concept: Concept, words: Array) -> Array:
        return _carry_out(concept, self.editor(concept, words), words)
