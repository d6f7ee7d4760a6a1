"""What the methods need of a string model, whatever its architecture."""

from typing import Any, ClassVar

import flax.linen as nn
from jaxtyping import Array, Bool, Float, Int

from l3_jax.recurrent import Decoder
from l3_jax.strings.tasks import Pairs

Concept = Any  # what an architecture's interpreter runs on
Encoding = Any  # what it makes of a task's examples


class Architecture(nn.Module):
    """Every function handles one task. Only the parts that a method calls get parameters."""

    num_letters: int  # the ids below this are special tokens and letters
    num_tokens: int

    copies_foreign_characters: ClassVar[bool] = False

    def encode_examples(self, examples: Pairs) -> Encoding:
        raise NotImplementedError

    def proposal(self, encoding: Encoding) -> Decoder:
        """q(description | examples)."""
        raise NotImplementedError

    def concept_of_description(self, tokens: Int[Array, " length"]) -> Concept:
        raise NotImplementedError

    def concept_of_examples(self, encoding: Encoding) -> Concept:
        raise NotImplementedError

    def concept_of_vector(self, vector: Float[Array, " size"]) -> Concept:
        raise NotImplementedError

    def log_likelihood(self, concept: Concept, pairs: Pairs) -> Float[Array, " pairs"]:
        """log f(output | input, concept)."""
        raise NotImplementedError

    def judge(
        self, concept: Concept, pairs: Pairs
    ) -> tuple[Float[Array, " pairs"], Bool[Array, " pairs"]]:
        """`log_likelihood`, and whether `edit` gives each output. It need not be differentiable."""
        raise NotImplementedError

    def edit(
        self, concept: Concept, words: Int[Array, "words input"]
    ) -> Int[Array, "words output"]:
        """The greedy output for each word."""
        raise NotImplementedError
