"""Whole tasks."""

import collections
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from l3_jax.edits.language.cell_shapes import row_shape
from l3_jax.edits.language.rules import Example, clean
from l3_jax.edits.tasks import Task
from l3_jax.edits.training.generator import analyses, lookups, sums
from l3_jax.edits.training.generator.blemishes import blemished
from l3_jax.edits.training.generator.lookups import Job
from l3_jax.edits.training.generator.records import record_maker
from l3_jax.edits.training.generator.wishes import draw_wish
from l3_jax.edits.training.generator.words import Writer

_LONGEST_CELL, _LONGEST_OUTPUT = 100, 60
_FEWEST_ROWS = 6
_SHARE_OF_OTHER_JOBS, _SHARE_OF_TWO_FORMATS, _SHARE_BLEMISHED = 0.34, 0.04, 0.2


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
        draw = _any_job(Writer(rng))
        examples = {}
        for _ in range(rng.choice((8, 10, 12, 15, 20))):
            drawn = draw()
            row, output = tuple(map(clean, drawn.row)), clean(drawn.output)
            if 0 < len(output) <= _LONGEST_OUTPUT and max(map(len, row)) <= _LONGEST_CELL:
                examples[row] = Example(row, output)
        is_copy = all(example.row == (example.output,) for example in examples.values())
        is_constant = len({example.output for example in examples.values()}) == 1
        if len(examples) >= _FEWEST_ROWS and not is_copy and not is_constant:
            return Task(f"{split}/{number}", _arranged(list(examples.values()), rng))


def _any_job(writer: Writer) -> Job:
    if writer.chance(_SHARE_OF_OTHER_JOBS):
        (kind,) = writer.rng.choices(list(_OTHER_JOBS), list(_OTHER_JOBS.values()))
        job = kind(writer)
    else:
        job = _two_formats(writer) if writer.chance(_SHARE_OF_TWO_FORMATS) else _edit(writer)
    return blemished(writer, job, _edit(writer)) if writer.chance(_SHARE_BLEMISHED) else job


def _edit(writer: Writer) -> Job:
    """Records, and the same wish for each. Most such jobs have a rule."""
    draw_record = record_maker(writer)
    wish = draw_wish(writer, draw_record())

    def draw() -> Example:
        record = draw_record()
        return Example(record.row, wish(record))

    return draw


def _two_formats(writer: Writer) -> Job:
    """Rows of two kinds in one column, which call for a condition."""
    jobs, share = (_edit(writer), _edit(writer)), writer.rng.choice((0.3, 0.5))

    def draw() -> Example:
        row, output = jobs[writer.chance(share)]()
        return Example((" ".join(row),), output)

    return draw


def _with_exceptions(writer: Writer) -> Job:
    """One wish for most records, and another for some, by a test that no rule can make."""
    draw_record = record_maker(writer)
    usual, unusual = (draw_wish(writer, draw_record()) for _ in range(2))
    measures: tuple[Callable[[str], Any], ...] = len, str.lower, lambda text: text[::-1]
    measure = writer.rng.choice(measures)
    bound = max(measure("".join(draw_record().row)) for _ in range(3))

    def draw() -> Example:
        record = draw_record()
        wish = unusual if measure("".join(record.row)) > bound else usual
        return Example(record.row, wish(record))

    return draw


# Those that are no edit of a record's parts, with their weights. Many are beyond any rule.
_OTHER_JOBS = {
    analyses.formula: 7,
    analyses.in_other_unit: 3,
    analyses.in_other_notation: 2,
    analyses.encoded: 1,
    analyses.known_names: 2,
    analyses.named_parts: 3,
    analyses.gaps_and_words: 2,
    analyses.two_times: 3,
    _with_exceptions: 3,
    lookups.abbreviation: 2,
    lookups.translation: 4,
    lookups.inflection: 2,
    lookups.by_keyword: 3,
    lookups.by_threshold: 3,
    lookups.two_texts: 4,
    lookups.reworked_list: 2,
    lookups.by_length: 3,
    sums.two_numbers: 3,
    sums.conversion: 5,
    sums.mixed_units: 4,
    sums.shortened: 3,
    sums.signed: 2,
    sums.tiered: 1,
    sums.two_moments: 3,
}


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
