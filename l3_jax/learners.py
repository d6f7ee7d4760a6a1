"""What a trained model of any task is made of."""

import dataclasses
from typing import Generic, TypeVar

from jaxtyping import PyTree

from l3_jax.batching import Batching

MethodT = TypeVar("MethodT")
VocabularyT = TypeVar("VocabularyT")


@dataclasses.dataclass(frozen=True)
class Trained(Generic[MethodT, VocabularyT]):
    """Holds a trained model with all that it needs in a new task. It is each task's `Learner`.

    Attributes:
      method: the networks, and how they learn a concept.
      params: their weights.
      vocabulary: what the tokens of a description stand for.
      batching: how many tasks go to the devices at once.
    """

    method: MethodT
    params: PyTree
    vocabulary: VocabularyT
    batching: Batching = Batching()  # noqa: RUF009 (it is immutable)
