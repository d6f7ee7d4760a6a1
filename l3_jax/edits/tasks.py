"""A task, and the limits on what a user gives."""

import itertools
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from l3_jax.edits.language.decimal_marks import with_decimal_marks
from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example, clean

MAX_CELL_LENGTH = 500
MAX_COLUMNS = 10
MAX_LOOKUP_ROWS, MAX_LOOKUP_COLUMNS = 200_000, 30
Input = str | Sequence[str]  # one cell, or one for each input column


class Task(NamedTuple):
    """Rows with their outputs. The first few are shown, and the rest are to be filled in."""

    name: str
    examples: tuple[Example, ...]


def as_row(given: Input) -> Row:
    """An input as rules see it. Raises ValueError if it is past a limit."""
    cells = (given,) if isinstance(given, str) else given
    if type(cells) in (tuple, list) and _is_plain(cells):
        return tuple(map(str.strip, cells))
    if not isinstance(cells, Sequence) or not all(isinstance(cell, str) for cell in cells):
        raise ValueError(f"an input is a string or a list of strings, not {given!r}")
    if not 0 < len(cells) <= MAX_COLUMNS:
        raise ValueError(f"there are {len(cells)} input columns; it takes 1 to {MAX_COLUMNS}")
    return tuple(_within_limit(clean(cell)) for cell in cells)


def as_rows(inputs: Sequence[Input]) -> list[Row]:
    """As `as_row` for each. Rows that it gave before are only checked, and all at once."""
    rows: Any = list(inputs)
    if set(map(type, rows)) == {tuple} and set(map(len, rows)) <= set(range(1, MAX_COLUMNS + 1)):
        cells = list(itertools.chain.from_iterable(rows))
        are_short = set(map(type, cells)) == {str} and max(map(len, cells)) <= MAX_CELL_LENGTH
        is_composed = are_short and unicodedata.is_normalized("NFC", "\n".join(cells))
        if is_composed and cells == list(map(str.strip, cells)):
            return rows
    return list(map(as_row, rows))


def as_given(row: Row) -> Input:
    """A row as a user gives it: a string, or a list if there are several columns."""
    return row[0] if len(row) == 1 else list(row)


def as_example(given: Input, output: str) -> Example:
    """An example as rules see it. Raises ValueError if it is past a limit."""
    if not isinstance(output, str):
        raise ValueError(f"an output is a string, not {output!r}")
    return Example(as_row(given), _within_limit(unicodedata.normalize("NFC", output)))


def as_lookup_table(name: str, rows: Sequence[Sequence[str]]) -> LookupTable:
    """A table whose first row is its header. Raises ValueError if a rule could not use it."""
    if any(isinstance(row, str) or not all(isinstance(cell, str) for cell in row) for row in rows):
        raise ValueError(f"{name}: a table to look in is a list of rows, each a list of strings")
    header, *body = [list(map(clean, row)) for row in rows] or [[]]
    if len(body) > MAX_LOOKUP_ROWS or not 2 <= len(header) <= MAX_LOOKUP_COLUMNS or not body:
        raise ValueError(
            f"{name}: has {len(header)} column(s) and {len(body)} row(s) under its header. A table "
            f"to look in takes 2 to {MAX_LOOKUP_COLUMNS} columns and 1 to {MAX_LOOKUP_ROWS:,} rows"
        )
    header = [heading or f"column {number}" for number, heading in enumerate(header, 1)]
    if len(set(map(str.casefold, header))) < len(header):
        raise ValueError(f"{name}: two of its columns have the same name")
    if any(len(row) != len(header) for row in body):
        raise ValueError(f"{name}: every row needs as many cells as the header's {len(header)}")
    return LookupTable(name, header, with_decimal_marks(list(map(tuple, body))))


def _is_plain(cells: Sequence[str]) -> bool:
    """Whether a row is short and in ASCII, as most are, and so needs no closer look."""
    if not 0 < len(cells) <= MAX_COLUMNS or set(map(type, cells)) != {str}:
        return False
    text = "".join(cells)
    return text.isascii() and len(text) <= MAX_CELL_LENGTH


def _within_limit(cell: str) -> str:
    if len(cell) > MAX_CELL_LENGTH:
        raise ValueError(
            f"the cell {cell[:20]!r}... has {len(cell)} characters, "
            f"and the limit is {MAX_CELL_LENGTH}"
        )
    return cell
