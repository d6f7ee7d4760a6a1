"""What a method needs of a model. Each function is of one image, one task or one description."""

import abc
from typing import Any

import flax.linen as nn
from jaxtyping import Array, Float, Int

from l3_jax.recurrent import Decoder

Sight = Any  # an image, as the interpreter sees it
Concept = Float[Array, " concept"]


class Architecture(nn.Module):
    vocabulary_size: int
    width: int

    @abc.abstractmethod
    def see(self, features: Array, key: Array | None = None) -> Sight:
        """The key, in training, allows augmentation."""

    @abc.abstractmethod
    def logit(self, concept: Concept, sight: Sight) -> Float[Array, ""]:
        """The interpreter: the log-odds that the image shows the concept."""

    @abc.abstractmethod
    def summarise(self, sight: Sight) -> Float[Array, " summary"]: ...

    @abc.abstractmethod
    def pool(self, summaries: Float[Array, "examples summary"]) -> Float[Array, " encoding"]: ...

    @abc.abstractmethod
    def proposal(self, encoding: Float[Array, " encoding"]) -> Decoder: ...

    @abc.abstractmethod
    def concept_of_description(self, tokens: Int[Array, " words"]) -> Concept: ...

    @abc.abstractmethod
    def concept_of_vector(self, vector: Array) -> Concept:
        """For the baselines: from the examples' encoding, or from a task's own vector."""
