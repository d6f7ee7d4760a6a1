"""The proposer's training data: graphs of a few rows, and which edges hold on further rows."""

import operator
from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from l3_jax.edits.language.cell_shapes import varied
from l3_jax.edits.search.graph import Graph, build_graph
from l3_jax.edits.search.lattices import Packed, pack, padded
from l3_jax.edits.search.proposer import Lattice
from l3_jax.edits.tasks import Task

_EXAMPLE_COUNTS = (1, 1, 2, 2, 3, 3, 3, 3, 3, 4)
_OTHER_COUNTS = (3, 6, 8, 12, 16)
_Progress = tuple[int | None, ...]  # how much of each output is written; None once it is wrong


class Lesson(NamedTuple):
    """A graph of some rows of a task, and which of its edges do best on further rows."""

    packed: Packed
    right: np.ndarray


def best_edges(graph: Graph, outputs: Sequence[str]) -> list[bool]:
    """Which edges lie on a path that gives the most of these outputs for the other rows.

    There is none unless it gives more than half. Asking for all would teach the proposer to bend
    its rule to a stray row.
    """
    reached: list[set[_Progress]] = [set() for _ in graph.places]
    reached[0].add((0,) * len(outputs))
    moves = []
    for index, edge in enumerate(graph.edges):
        for before in reached[edge.source]:
            after = tuple(map(_advanced, before, edge.elsewhere, outputs))
            if 2 * after.count(None) < len(outputs):
                reached[edge.target].add(after)
                moves.append((index, (edge.source, before), (edge.target, after)))
    ends = [len(output) for output in outputs]
    counts = {progress: sum(map(operator.eq, progress, ends)) for progress in reached[-1]}
    enough = max([len(outputs) // 2 + 1, *counts.values()])
    leads_to_best = {(len(reached) - 1, end) for end, count in counts.items() if count == enough}
    best = [False] * len(graph.edges)
    for index, source, target in reversed(moves):
        if target in leads_to_best:
            leads_to_best.add(source)
            best[index] = True
    return best


def _advanced(at: int | None, text: str | None, output: str) -> int | None:
    if at is None or text is None or not output.startswith(text, at):
        return None
    return at + len(text)


class ProposerData:
    """`count` proposer_data from some tasks, which are used again if they are fewer.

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
        """Builds these proposer_data and takes up their features. Later proposer_data add none."""
        for number in numbers:
            self._built[number] = self._build(number, grow=True)
        if self._built and not any(self._built.values()):
            raise ValueError("no rule fits any of the training tasks")

    def batch(self, rng: np.random.Generator, size: int) -> tuple[Lattice, np.ndarray]:
        """Arguments for `Proposer.loss` under `vmap`."""
        proposer_data: list[Lesson] = []
        while len(proposer_data) < size:
            number = int(rng.integers(self._count))
            if number not in self._built:
                self._built[number] = self._build(number, grow=False)
            if lesson := self._built[number]:
                proposer_data.append(lesson)
        lattices = [lesson.packed.unpack(len(self._feature_ids)) for lesson in proposer_data]
        stacked: list[Any] = [np.stack(arrays) for arrays in zip(*lattices, strict=True)]
        return Lattice(*stacked), np.stack([padded(lesson.right) for lesson in proposer_data])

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
        right = best_edges(graph, [rest[index].output for index in chosen])
        return Lesson(pack(graph, self._feature_ids, grow=grow), np.array(right))
