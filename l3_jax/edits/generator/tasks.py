"""Whole tasks."""

import collections
from collections.abc import Sequence
from random import Random
from typing import Any

from l3_jax.edits.generator.records import record_maker
from l3_jax.edits.generator.wishes import draw_wish
from l3_jax.edits.generator.words import Writer
from l3_jax.edits.language.rules import Example, clean
from l3_jax.edits.shapes import row_shape
from l3_jax.edits.tasks import Task

_LONGEST_CELL, _LONGEST_OUTPUT = 100, 60
_FEWEST_ROWS = 6


class GeneratedTasks(Sequence[Task]):
    """The tasks of a split, each made when it is asked for."""

    def __init__(self, seed: int, split: str, count: int) -> None:
        self._seed, self._split, self._numbers = seed, split, range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in self._numbers[index]]
        return generate_task(self._seed, self._split, self._numbers[index])


def generate_task(seed: int, split: str, number: int) -> Task:
    """A task of 6 to 20 distinct rows, the same for the same arguments."""
    rng = Random(f"{seed} {split} {number}")
    while True:
        writer = Writer(rng)
        draw_record = record_maker(writer)
        wish = draw_wish(writer, draw_record())
        examples = {}
        for _ in range(rng.choice((8, 10, 12, 15, 20))):
            record = draw_record()
            row, output = tuple(map(clean, record.row)), clean(wish(record))
            if 0 < len(output) <= _LONGEST_OUTPUT and max(map(len, row)) <= _LONGEST_CELL:
                examples[row] = Example(row, output)
        is_copy = all(example.row == (example.output,) for example in examples.values())
        is_constant = len({example.output for example in examples.values()}) == 1
        if len(examples) >= _FEWEST_ROWS and not is_copy and not is_constant:
            return Task(f"{split}/{number}", _arranged(list(examples.values()), rng))


def _arranged(examples: list[Example], rng: Random) -> tuple[Example, ...]:
    """Real tables are often sorted, so that their first rows are more alike than the rest."""
    match rng.choices(("as drawn", "by text", "by length", "by shape"), (70, 10, 10, 10)):
        case ["by text"]:
            examples.sort()
        case ["by length"]:
            examples.sort(key=lambda example: len(example.output))
        case ["by shape"]:
            counts = collections.Counter(row_shape(example.row) for example in examples)
            examples.sort(key=lambda example: -counts[row_shape(example.row)])
    return tuple(examples)
