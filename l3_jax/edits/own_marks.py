"""Telling the confidences and notes that we wrote from a user's own, which are never replaced."""

import functools
import re
from collections.abc import Iterable, Sequence

from l3_jax.edits import two_readings
from l3_jax.edits.constructs import CONSTRUCTS
from l3_jax.edits.doubts import SURE
from l3_jax.edits.english.reader import read_rule
from l3_jax.edits.inference import NO_RULE
from l3_jax.edits.marks import CHECK, Mark
from l3_jax.edits.signs import SIGNS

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
    rf"a cell has over \d+ characters|(?:not taken as an example: )?{_TOO_LONG}",
    r"the cell (?:is merged into another|holds a formula|holds a value that its format hides)",
)


def is_our_mark(mark: Mark, outputs: Sequence[str], names: Sequence[str] = ()) -> bool:
    """Whether `marks_of`, or `joined_marks` of several, could have given this mark.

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


def has_some_of_ours(marks: Iterable[Mark]) -> bool:
    """Whether two columns named as ours began as ours, and so are no data for a rule to read."""
    rated = [mark for mark in marks if mark.confidence is not None]
    return not rated or any(mark.note.startswith(CHECK) or is_our_mark(mark, ()) for mark in rated)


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
    literal = map(re.escape, (NO_RULE, *two_readings.NOTES, *unlike, *lacks))
    return re.compile("|".join((*_NOTES, *literal)))


@functools.lru_cache(maxsize=256)
def _is_a_piece(words: str) -> bool:
    try:
        read_rule(re.sub(rf"column (?:\d+|{_QUOTED})", "the text", words))
    except ValueError:
        return False
    return True
