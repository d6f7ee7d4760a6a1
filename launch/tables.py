"""Reading CSV and TSV tables as people save them. Every cell stays text."""

import csv
import io
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from launch.errors import UserError
from launch.files import read_text

_DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_LINES_TO_SNIFF = 200


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The named columns of each row that is not blank.

    A header, in any letter case, may order the columns and add others; what stands above it is a
    title. With no header, the table has just these columns, in this order.
    """
    text = read_text(path)
    delimiter = _find_delimiter(path, text, columns)
    rows = _split(path, text, delimiter, strict=True)
    header = _find_header(rows[:_LINES_TO_SNIFF], columns)
    if header is None:
        for row in rows:
            if any(row.cells[len(columns) :]):
                raise UserError(
                    f"{path}, line {row.line}: more than {len(columns)} cells. Put quotes "
                    f"around a cell that holds {_DELIMITERS[delimiter]}, or add a header "
                    f"that names {' and '.join(columns)}"
                )
        return [_select(row, range(len(columns))) for row in rows]

    names = _names(header)
    for column in columns:
        if names.count(column) > 1:
            raise UserError(f"{path}, line {header.line}: two columns are named {column}")
    if title := [row for row in rows if row.line < header.line]:
        logging.getLogger(__name__).info(
            "%s: took %d row(s) above the header as a title", path, len(title)
        )
    body = [row for row in rows if row.line > header.line and _names(row) != names]
    for row in body:
        if any(row.cells[len(names) :]):
            raise UserError(f"{path}, line {row.line}: more cells than the header has")
    places = [names.index(column) for column in columns]
    return [selected for row in body if any((selected := _select(row, places)).cells)]


def _select(row: Row, places: Sequence[int]) -> Row:
    return Row(
        row.line, tuple(row.cells[place] if place < len(row.cells) else "" for place in places)
    )


def _names(row: Row) -> list[str]:
    return [cell.casefold() for cell in row.cells]


def _find_header(rows: Sequence[Row], columns: Sequence[str]) -> Row | None:
    return next((row for row in rows if set(columns) <= set(_names(row))), None)


def _split(path: Path, text: str, delimiter: str, *, strict: bool) -> list[Row]:
    reader = csv.reader(io.StringIO(text + "\n"), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if strict and any("\n" in cell for cell in cells):
                raise UserError(f"{path}, line {line}: a quote is not closed on this line")
            if any(stripped := tuple(cell.strip() for cell in cells)):
                rows.append(Row(line, stripped))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: a cell is too long, or a quote is not closed ({error})"
        ) from None
    return rows


def _find_delimiter(path: Path, text: str, columns: Sequence[str]) -> str:
    """The one that reveals a header, or else the one that splits most rows."""
    head = "\n".join(text.split("\n", _LINES_TO_SNIFF)[:_LINES_TO_SNIFF])
    counts = {}
    for delimiter in _DELIMITERS:
        rows = _split(path, head, delimiter, strict=False)
        if _find_header(rows, columns):
            return delimiter
        counts[delimiter] = sum(len(row.cells) > 1 for row in rows)
    best, *tied = [
        delimiter for delimiter, count in counts.items() if count == max(counts.values())
    ]
    if tied and counts[best] and best != "\t":  # a tab is never part of a word
        raise UserError(
            f"{path}: cannot tell whether {_DELIMITERS[best]} or {_DELIMITERS[tied[0]]} "
            f"separate the columns; add a header that names {' and '.join(columns)}"
        )
    return best
