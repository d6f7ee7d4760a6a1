"""The proposer's training data: graphs of a few rows, and which edges hold on further rows."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from l3_jax.edits.graph import build_graph, right_edges
from l3_jax.edits.lattices import Packed, pack, padded
from l3_jax.edits.proposer import Lattice
from l3_jax.edits.shapes import varied
from l3_jax.edits.tasks import Task

_EXAMPLE_COUNTS = (1, 1, 2, 2, 3, 3, 3, 3, 3, 4)
_OTHER_COUNTS = (3, 6, 8, 12, 16)


class Lesson(NamedTuple):
    """A graph of some rows of a task, and which of its edges are also right on further rows."""

    packed: Packed
    right: np.ndarray


class Lessons:
    """`count` lessons from some tasks, which are used again if they are fewer.

    A graph takes far longer to build than to learn from, so each is built when it is first drawn,
    and kept.
    """

    def __init__(self, tasks: Sequence[Task], count: int, features: Sequence[str] = ()) -> None:
        self._tasks, self._count = tasks, count
        self._feature_ids = {name: index for index, name in enumerate(features)}
        self._built: dict[int, Lesson | None] = {}

    @property
    def features(self) -> list[str]:
        """The names of the proposer's inputs."""
        return list(self._feature_ids)

    def survey(self, numbers: Iterable[int]) -> None:
        """Builds these lessons and takes up their features. Later lessons add none."""
        for number in numbers:
            self._built[number] = self._build(number, grow=True)
        if not any(self._built.values()):
            raise ValueError("no rule fits any of the training tasks")

    def batch(self, rng: np.random.Generator, size: int) -> tuple[Lattice, np.ndarray]:
        """Arguments for `Proposer.loss` under `vmap`."""
        lessons: list[Lesson] = []
        while len(lessons) < size:
            number = int(rng.integers(self._count))
            if number not in self._built:
                self._built[number] = self._build(number, grow=False)
            if lesson := self._built[number]:
                lessons.append(lesson)
        lattices = [lesson.packed.unpack(len(self._feature_ids)) for lesson in lessons]
        stacked: list[Any] = [np.stack(arrays) for arrays in zip(*lattices, strict=True)]
        return Lattice(*stacked), np.stack([padded(lesson.right) for lesson in lessons])

    def _build(self, number: int, *, grow: bool) -> Lesson | None:
        """None if no rule fits the rows that are shown."""
        task, rng = self._tasks[number % len(self._tasks)], Random(number)
        examples = list(task.examples)
        if number >= len(self._tasks):
            rng.shuffle(examples)
        count = min(rng.choice(_EXAMPLE_COUNTS), len(examples) - 1)
        rest = examples[count:]
        chosen = varied([example.row for example in rest], rng.choice(_OTHER_COUNTS))
        graph = build_graph(examples[:count], [rest[index].row for index in chosen])
        if graph is None:
            return None
        right = right_edges(graph, [rest[index].output for index in chosen])
        return Lesson(pack(graph, self._feature_ids, grow=grow), np.array(right))
