"""A column to fill in, and what the filled-in table says beside each row: confidence and note."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from l3_jax.edits.inference import Inference
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example
from l3_jax.edits.tasks import as_example, as_row

CHECK = "check: "  # starts the note of a row that needs a look


class Mark(NamedTuple):
    """Beside one row. An example has no confidence."""

    confidence: float | None
    note: str


class Unusable(NamedTuple):
    """A row that no rule may read, or write in."""

    row: Row
    reason: str
    is_finished: bool


@dataclasses.dataclass
class ColumnToFill:
    """A table's rows by their numbers, sorted by what one column needs of each."""

    examples: dict[int, Example] = dataclasses.field(default_factory=dict)
    unfilled: dict[int, Row] = dataclasses.field(default_factory=dict)
    unusable: dict[int, Unusable] = dataclasses.field(default_factory=dict)

    def add(self, number: int, inputs: Sequence[str], output: str) -> None:
        """Sorts in a row, whose output is empty if it is to be filled in."""
        try:
            if output:
                self.examples[number] = as_example(inputs, output)
            else:
                self.unfilled[number] = as_row(inputs)
        except ValueError as error:
            self.unusable[number] = Unusable(tuple(inputs), str(error), is_finished=bool(output))

    def marks(self, found: Inference) -> dict[int, Mark]:
        """Given what `infer` found: for each row, but the examples that the rule reproduces."""
        rows = zip(self.unfilled, found.confidences, found.doubtful, found.notes, strict=True)
        marks = {
            number: Mark(confidence, CHECK + note if doubtful else note)
            for number, confidence, doubtful, note in rows
        }
        typos, made = set(found.typos), found.example_outputs
        for index, (number, example) in enumerate(self.examples.items()):
            if found.fitted and made[index] != example.output:
                verdict = "a likely typo, as " if index in typos else ""
                marks[number] = Mark(
                    None, f"{CHECK}{verdict}the rule gives {made[index] or 'nothing'}"
                )
        for number, (_, reason, is_finished) in self.unusable.items():
            skipped = Mark(None, f"not taken as an example: {reason}")
            marks[number] = skipped if is_finished else Mark(0.0, reason)
        return marks


def joined_marks(by_column: Sequence[tuple[str, Mapping[int, Mark]]]) -> dict[int, Mark]:
    """One mark for a row of several filled-in columns: the least confidence, and every note."""
    if len(by_column) == 1:
        return dict(by_column[0][1])
    joined = {}
    for number in {number for _, marks in by_column for number in marks}:
        own = [(name, marks[number]) for name, marks in by_column if number in marks]
        confidences = [mark.confidence for _, mark in own if mark.confidence is not None]
        notes = [f"{name}: {mark.note.removeprefix(CHECK)}" for name, mark in own if mark.note]
        start = CHECK if any(mark.note.startswith(CHECK) for _, mark in own) else ""
        joined[number] = Mark(min(confidences, default=None), start + "; ".join(notes))
    return joined
