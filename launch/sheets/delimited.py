"""From delimited text to rows of cells."""

import csv
import io
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from launch.runtime.errors import UserError

QUOTES = ("auto", "stray", "trusted")  # how to take a quote that is still open at a line's end
_SEP_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_LONGEST_SAMPLE = 40_000  # characters of one line
_SHARE_LIKE_ROWS = 0.8  # of a cell's lines, for it to be taken as rows that a quote swallowed


class Row(NamedTuple):
    """The cells of a row, and the line, from 1, on which it starts."""

    line: int
    cells: tuple[str, ...]


def take_sep_line(text: str) -> tuple[str, str]:
    """The delimiter that Excel's first line `sep=;` declares, and the text with that line blank."""
    found = _SEP_LINE.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def stripped(rows: Sequence[Row]) -> list[Row]:
    """Without spaces around cells, and without blank rows."""
    kept = []
    for row in rows:
        if any(cells := tuple(map(str.strip, row.cells))):
            # A row that has no such spaces is used again, which halves the memory of a large table.
            kept.append(row if row.cells == cells else Row(row.line, cells))
    return kept


def runs_over(row: Row) -> bool:
    """Whether a quoted cell holds a line break."""
    return "\n" in "".join(row.cells)


def split(path: Path, text: str, delimiter: str, **options: Any) -> list[Row]:
    """Every row, blank ones too. The options are those of `csv.reader`."""
    # Spaces after a delimiter belong to the cell, unless the file puts them before its quotes.
    padded = ' "' in text and re.search(rf'(^|{re.escape(delimiter)}) +"(?!")', text, re.MULTILINE)
    lines = io.StringIO(text + "\n")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=bool(padded), **options)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, tuple(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: a cell is too long, or a quote is not closed ({error})"
        ) from None
    return rows


def split_each_line(text: str, delimiter: str) -> list[Row]:
    """No cell runs over. On a line whose quotes do not pair up, they are ordinary characters."""

    def cells_of(line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            return line.split(delimiter)

    return [Row(number, tuple(cells_of(line))) for number, line in enumerate(text.split("\n"), 1)]


def sample(text: str, delimiter: str, most_lines: int) -> list[Row]:
    """The first rows, for telling what kind of table this is. It never fails."""
    lines = [line[:_LONGEST_SAMPLE] for line in text.split("\n", most_lines)[:most_lines]]
    readers = (csv.reader([line], delimiter=delimiter, skipinitialspace=True) for line in lines)
    return stripped([Row(number, tuple(next(cells))) for number, cells in enumerate(readers, 1)])


def split_prose(path: Path, text: str, delimiter: str) -> tuple[list[Row], bool]:
    """The rows, and whether quotes enclose cells.

    Many TSV files quote nothing. Read as quoted, they fail, or one cell swallows whole rows.
    """
    try:
        rows = split(path, text, delimiter, strict=True)
        quoted = not any(runs_over(row) and "\t" in "".join(row.cells) for row in rows)
    except UserError:
        if delimiter != "\t":
            raise
        quoted = False
    if delimiter == "\t" and not quoted:
        return split(path, text, delimiter, quoting=csv.QUOTE_NONE), False
    return rows, True


def check_no_rows_swallowed(
    path: Path, rows: Sequence[Row], delimiter: str, *, prose: bool, advice: str
) -> None:
    """Two stray quotes make one valid cell of all the rows between them.

    Such a cell's lines each hold a whole row's cells. Prose has commas of its own, so there the
    lines must also fit another column: hold one of its labels, say, or a number.
    """
    long_rows = [row for row in rows if runs_over(row)]
    if not long_rows:
        return
    others = stripped([row for row in rows if not runs_over(row)])
    widest = max(len(row.cells) for row in long_rows)
    fits = [_fits_column(others, place) if prose else bool for place in range(widest)]
    for row in long_rows:
        if _looks_like_rows(row, delimiter, fits):
            raise UserError(
                f"{path}, line {row.line}: a quote is not closed until line {_last_line(row)}, and "
                f"the lines up to there look like rows. {advice}"
            )
    logging.getLogger(__name__).info(
        "%s: %d row(s) have a quoted cell of several lines (first: lines %d to %d)",
        path,
        len(long_rows),
        long_rows[0].line,
        _last_line(long_rows[0]),
    )


def _last_line(row: Row) -> int:
    return row.line + sum(cell.count("\n") for cell in row.cells)


def _fits_column(rows: Sequence[Row], place: int) -> Callable[[str], bool]:
    cells = [row.cells[place] for row in rows if place < len(row.cells) and row.cells[place]]
    values = set(cells)
    numbers = sum(bool(_NUMBER.fullmatch(value)) for value in values)
    counts_rows = len(values) == len(cells) and 2 * numbers >= len(values) > 0  # as an id does
    return lambda cell: cell in values or (counts_rows and bool(_NUMBER.fullmatch(cell)))


def _looks_like_rows(row: Row, delimiter: str, fits: Sequence[Callable[[str], bool]]) -> bool:
    width = len(row.cells)
    opened = next(place for place, cell in enumerate(row.cells) if "\n" in cell)
    lines = [line.split(delimiter) for line in delimiter.join(row.cells).split("\n") if line]
    whole = [cells for cells in lines if len(cells) >= width]

    def column(place: int) -> Iterator[str]:
        """Counted from the nearer end, since the opened cell may hold delimiters."""
        return (cells[place if place < opened else place - width].strip() for cells in whole)

    return any(
        sum(map(fits[place], column(place))) >= max(2, _SHARE_LIKE_ROWS * len(lines))
        for place in range(width)
        if place != opened
    )
