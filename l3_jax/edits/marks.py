"""What a filled-in table says beside each row: a confidence, and a note."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from l3_jax.edits.inference import Inference

CHECK = "check: "  # starts the note of a row that needs a look


class Mark(NamedTuple):
    """Beside one row. An example has no confidence."""

    confidence: float | None
    note: str


def marks_of(
    found: Inference, examples: Mapping[int, str], unfilled: Iterable[int]
) -> dict[int, Mark]:
    """For each row that was to be filled in, and each example that the rule misses.

    Args:
      found: what `infer` found.
      examples: their outputs, by the numbers of their rows.
      unfilled: the numbers of the other rows.
    """
    rows = zip(unfilled, found.confidences, found.doubtful, found.notes, strict=True)
    marks = {
        number: Mark(confidence, CHECK + note if doubtful else note)
        for number, confidence, doubtful, note in rows
    }
    typos, pairs = set(found.typos), zip(examples.items(), found.example_outputs, strict=True)
    for index, ((number, output), made) in enumerate(pairs):
        if found.fitted and made != output:
            verdict = "a likely typo, as " if index in typos else ""
            marks[number] = Mark(None, f"{CHECK}{verdict}the rule gives {made or 'nothing'}")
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
