"""A task, and the limits on what a user gives."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.language.rules import Example, Row, clean

MAX_CELL_LENGTH = 500
MAX_COLUMNS = 10
Input = str | Sequence[str]  # one cell, or one for each input column


class Task(NamedTuple):
    """Rows with their outputs. The first few are shown, and the rest are to be filled in."""

    name: str
    examples: tuple[Example, ...]


def as_row(given: Input) -> Row:
    """An input as rules see it. Raises ValueError if it is past a limit."""
    cells = (given,) if isinstance(given, str) else given
    if not isinstance(cells, Sequence) or not all(isinstance(cell, str) for cell in cells):
        raise ValueError(f"an input is a string or a list of strings, not {given!r}")
    if not 0 < len(cells) <= MAX_COLUMNS:
        raise ValueError(f"there are {len(cells)} input columns; it takes 1 to {MAX_COLUMNS}")
    return tuple(_within_limit(clean(cell)) for cell in cells)


def as_given(row: Row) -> Input:
    """A row as a user gives it: a string, or a list if there are several columns."""
    return row[0] if len(row) == 1 else list(row)


def as_example(given: Input, output: str) -> Example:
    """An example as rules see it. Raises ValueError if it is past a limit."""
    if not isinstance(output, str):
        raise ValueError(f"an output is a string, not {output!r}")
    return Example(as_row(given), _within_limit(unicodedata.normalize("NFC", output)))


def _within_limit(cell: str) -> str:
    if len(cell) > MAX_CELL_LENGTH:
        raise ValueError(
            f"the cell {cell[:20]!r}... has {len(cell)} characters, "
            f"and the limit is {MAX_CELL_LENGTH}"
        )
    return cell
