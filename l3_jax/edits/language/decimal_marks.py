"""A column has one decimal mark. So 4,50 in one cell says that 1,125 in another is no thousand."""

import itertools
import re
from collections.abc import Sequence

from l3_jax.edits.language.cells import Cell
from l3_jax.edits.language.number_reading import read_amount
from l3_jax.edits.language.pieces import Row

_COMMA, _POINT, _EITHER = "comma", "point", "either"
_HAS_COMMA = re.compile(r"\d,\d")
_FIGURES = re.compile(r"\d+(?:[.,]\d+)+")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_TO_POINT = str.maketrans({",": ".", ".": None})


def with_decimal_marks(rows: Sequence[Row]) -> list[Row]:
    """Gives its value to each number of a column that has decimal commas.

    A number such as 1,125 gets no value if its column has both marks, or if it shows neither and
    other columns have commas.
    """
    if not _HAS_COMMA.search("\n".join(itertools.chain.from_iterable(rows))):
        return list(rows)
    marks = [{cell: _mark_of(cell) for cell in set(cells)} for cells in zip(*rows, strict=True)]
    if not any(_COMMA in of_column.values() for of_column in marks):
        return list(rows)
    valued = list(map(_valued_cells, marks))
    return [tuple(map(dict.get, valued, row, row)) for row in rows]


def _mark_of(cell: str) -> str | None:
    """The decimal mark that a cell shows, if it is a number with a point or a comma in it."""
    figures = _FIGURES.search(cell)
    if not figures or isinstance(cell, Cell):
        return None
    with_point, with_comma = (read_amount(cell, comma) is not None for comma in (False, True))
    if not with_point or not with_comma:
        return _POINT if with_point else _COMMA if with_comma else None
    if _MAY_BE_THOUSANDS.fullmatch(figures[0]):
        return _EITHER
    return _COMMA if "," in figures[0] else _POINT  # as in 0,125


def _valued_cells(marks: dict[str, str | None]) -> dict[str, str]:
    """For one column of a table that has decimal commas somewhere: the cells that change."""
    shown = set(marks.values()) & {_COMMA, _POINT}
    if shown == {_POINT}:
        return {}
    if shown == {_COMMA}:
        return {cell: Cell(cell, cell.translate(_TO_POINT)) for cell in marks if marks[cell]}
    return {cell: Cell(cell, number="") for cell in marks if marks[cell] == _EITHER}
