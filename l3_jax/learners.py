"""What a trained model of any task is made of."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from jaxtyping import PyTree

MethodT = TypeVar("MethodT")
VocabularyT = TypeVar("VocabularyT")


class Batching(Protocol):
    """Runs a compiled function on any number of items, in batches of one size, on any devices."""

    @property
    def size(self) -> int:
        """How many items a batch has."""

    @property
    def bind(self) -> Callable[[Any, Any], Callable[..., Any]]:
        """Gives a jitted function its static first argument."""

    def at_most(self, count: int) -> Self:
        """Shrinks large batches to about `count` items."""

    def on_one_device(self, size: int) -> Self:
        """With batches of this size, which are not spread."""

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Applies a batched function to items, which are pytrees of NumPy arrays."""

    def stream(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Yields the results of `map` as they come."""


@dataclasses.dataclass(frozen=True, repr=False)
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
    batching: Batching
