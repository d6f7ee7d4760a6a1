"""Telling the confidences and notes that we wrote from a user's own, which are never replaced."""

import functools
import re
from collections.abc import Callable, Sequence

from l3_jax.edits.confidence import ambiguity
from l3_jax.edits.confidence.signs import SIGNS
from l3_jax.edits.confidence.verdicts import SURE
from l3_jax.edits.english.reader import read_written
from l3_jax.edits.inference import NO_RULE
from l3_jax.edits.language.steps import CONSTRUCTS
from l3_jax.edits.tables.filling import CHECK, Mark

OWN_COLUMNS = ("confidence", "note")  # that a filled-in table gains
_OWN_NAMES = re.compile(r"confidence(_\d+)? note(_\d+)?", re.IGNORECASE)
_QUOTED = r"""(?:"(?:[^"]|"")*"|'[^']*')"""
_COLUMN = rf"(?:the text|column (?:\d+|{_QUOTED}))"
_TOO_LONG = r"the cell .{20,90}\.\.\. has \d+ characters, and the limit is \d+"
# Every other note that the package writes. One that is missing here only costs two new columns.
_NOTES = (
    rf"another rule that fits gives {_QUOTED}",
    r"the rule misses \d+ of \d+ examples?",
    r"the examples are (?:too few to be sure|valid dates, and this is none)",
    r"the description fits no example|the input is blank|a cell holds an error code",
    r"the row meets none of the rule's conditions",
    rf"{_COLUMN} is blank",
    r"there is (?:no number|more than just one number)",
    r"the number is not written with a decimal (?:comma|point)",
    r"the number could have a decimal point or a decimal comma",
    r'the date could have its day or its month first: add "read as day/month/year"',
    r"there is no valid date or time(?:, read as (?:[a-z/]+|a serial number|Unix time))?",
    rf"the rule gives {_QUOTED}, which is of another type",
    rf"(?:not taken as an example: )?{_TOO_LONG}",
    r"the cell (?:is merged into another|holds a formula|holds a value that its format hides)",
)


class EarlierMarks:
    """The columns `confidence` and `note` in a table that we filled in before.

    Args:
      header: the table's.
      cells_at: gives the texts of the column at a place, from 0.
    """

    def __init__(self, header: Sequence[str], cells_at: Callable[[int], Sequence[str]]) -> None:
        self._header, self._cells_at = header, cells_at
        self._pairs: dict[tuple[int, int], list[Mark]] = {}
        for first in range(len(header) - 1):
            if _OWN_NAMES.fullmatch(" ".join(header[first : first + 2])):
                marks = _read_marks(cells_at(first), cells_at(first + 1))
                if marks is not None and _began_as_ours(marks):
                    self._pairs[first, first + 1] = marks

    @property
    def places(self) -> list[int]:
        """Of all that began as ours, and so are no data for a rule, whatever was typed in since."""
        return [place for pair in self._pairs for place in pair]

    def to_replace(self, outputs: Sequence[int]) -> tuple[Sequence[int], dict[int, Mark]]:
        """The places of the last pair in which we can tell that we wrote every cell, if any.

        It also gives the marks to keep, by the row's index: a cell that we filled in looks like an
        example now, but is no surer. `outputs` are the places of the columns that are filled in.
        """
        for pair, marks in reversed(self._pairs.items()):
            names, columns = [self._header[p] for p in outputs], list(map(self._cells_at, outputs))
            rows = ([cells[index] for cells in columns] for index in range(len(marks)))
            if all(is_our_mark(mark, row, names) for mark, row in zip(marks, rows, strict=True)):
                kept = {index: mark for index, mark in enumerate(marks) if _is_of_an_output(mark)}
                return pair, kept
        return (), {}


def is_our_mark(mark: Mark, outputs: Sequence[str], names: Sequence[str] = ()) -> bool:
    """Whether `ColumnToFill.marks`, or `joined_marks` of several, could have given this mark.

    Args:
      mark: a row's confidence, if it has one, and its note.
      outputs: the row's cells in the columns that are filled in.
      names: of the columns whose notes may be joined.
    """
    confidence, note = mark
    if not note:
        return confidence is None or confidence >= SURE
    note = note.removeprefix(CHECK)
    named = f"(?:^|; )(?:{'|'.join(map(re.escape, names))}): "
    parts = re.split(named, note)[1:] if names and re.match(named, note) else [note]
    return all(_is_our_note(part, outputs) for part in parts)


def _read_marks(confidences: Sequence[str], notes: Sequence[str]) -> list[Mark] | None:
    """None if a confidence is no share. A spreadsheet may have saved it as 0,5 or as 50%."""
    marks = []
    for text, note in zip(confidences, notes, strict=True):
        try:
            number = float(text.rstrip(" %").replace(",", ".") or 0)
        except ValueError:
            return None
        share = number / 100 if text.endswith("%") else number
        if not 0 <= share <= 1:
            return None
        marks.append(Mark(share if text else None, note))
    return marks


def _began_as_ours(marks: Sequence[Mark]) -> bool:
    rated = [mark for mark in marks if mark.confidence is not None]
    return not rated or any(mark.note.startswith(CHECK) or is_our_mark(mark, ()) for mark in rated)


def _is_of_an_output(mark: Mark) -> bool:
    return mark.confidence is not None and (not mark.note or mark.note.startswith(CHECK))


def _is_our_note(note: str, outputs: Sequence[str]) -> bool:
    if _fixed_notes().fullmatch(note):
        return True
    if given := re.fullmatch("(?:a likely typo, as )?the rule gives (.*)", note, re.DOTALL):
        # It stands beside the example that it misses. A remark typed after it would add words.
        return any(len(given[1].split()) <= len(output.split()) for output in outputs)
    return note.startswith("cannot find ") and _is_a_piece(note.removeprefix("cannot find "))


@functools.cache
def _fixed_notes() -> re.Pattern[str]:
    unlike = (f"the row is unlike the examples in {sign.view}" for sign in SIGNS)
    lacks = (getattr(construct, "LACK", NO_RULE) for construct in CONSTRUCTS)
    literal = map(re.escape, (NO_RULE, *ambiguity.NOTES, *unlike, *lacks))
    return re.compile("|".join((*_NOTES, *literal)))


@functools.lru_cache(maxsize=256)
def _is_a_piece(words: str) -> bool:
    try:
        read_written(re.sub(rf"column (?:\d+|{_QUOTED})", "the text", words))
    except ValueError:
        return False
    return True
