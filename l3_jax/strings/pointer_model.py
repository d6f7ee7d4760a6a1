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
    """Edits words character by character, by a concept that points at a few letters."""

    width: int = 64
    letter_size: int = 4
    slots: int = 3  # the most output characters for one input character, and letters to write
    blank_rate: float = 0.02

    copies_foreign_characters: ClassVar[bool] = True

    @property
    def heads(self) -> int:
        """Counts the letters that a concept names: those to look for, and those to write."""
        return SOUGHT_LETTERS + self.slots

    def setup(self) -> None:
        """Declares the proposer, the interpreter, and the baselines' layers."""
        letters, tokens = self.num_letters, self.num_tokens
        width, rate = self.width, self.blank_rate
        self.example_encoder = ExampleEncoder(letters, width, self.letter_size, self.slots)
        self.describer = Describer(tokens, width)
        self.description_reader = DescriptionReader(letters, tokens, width, self.heads, rate)
        self.editor = Editor(letters, width, self.letter_size, self.slots, rate)
        self.letter_queries = nn.Dense(self.heads * width)
        self.vector_summary = nn.Dense(2 * width)
        self.vector_letters = nn.Dense(self.heads * letters)

    def encode_examples(self, examples: Pairs) -> Encoding:
        """Sums up the pairs, and the part that each letter plays in them."""
        return self.example_encoder(examples)

    def proposal(self, encoding: Encoding) -> Decoder:
        """Decodes descriptions that can point at the examples' letters."""
        return self.describer(encoding)

    def concept_of_description(self, tokens: Array) -> Concept:
        """Sums up the description, and points at its letters."""
        return self.description_reader(tokens)

    def concept_of_examples(self, encoding: Encoding) -> Concept:
        """Keeps the examples' summary, and points at their letters."""
        queries = self.letter_queries(encoding.summary).reshape(self.heads, -1)
        logits = queries @ encoding.letters.T / self.width**0.5
        return Concept(encoding.summary, jax.nn.softmax(logits))

    def concept_of_vector(self, vector: Array) -> Concept:
        """Makes a summary and a choice of letters from a task's vector."""
        logits = self.vector_letters(vector).reshape(self.heads, -1)
        return Concept(nn.gelu(self.vector_summary(vector)), jax.nn.softmax(logits))

    def log_likelihood(self, concept: Concept, pairs: Pairs) -> Array:
        """Scores each output, summed over its alignments with the input."""
        return _log_likelihoods(concept, self.editor(concept, pairs.inputs), *pairs)

    def judge(self, concept: Concept, pairs: Pairs) -> tuple[Array, Array]:
        """Scores each output, and tells whether the likeliest actions write it."""
        plans = self.editor(concept, pairs.inputs)
        edited = _carry_out(concept, plans, pairs.inputs)
        width = max(edited.shape[1], pairs.outputs.shape[1])
        edited = jnp.pad(edited, ((0, 0), (0, width - edited.shape[1])))
        wanted = jnp.pad(pairs.outputs, ((0, 0), (0, width - pairs.outputs.shape[1])))
        return _log_likelihoods(concept, plans, *pairs), (edited == wanted).all(-1)

    def predict(self, concept: Concept, words: Array) -> Array:
        """Takes the likeliest actions on each word."""
        return _carry_out(concept, self.editor(concept, words), words)
