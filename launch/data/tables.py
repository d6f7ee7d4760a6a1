"""Reading CSV and TSV tables as people save them. Every cell stays text."""

import csv
import io
import logging
import types
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from launch.data.files import read_text
from launch.runtime.errors import UserError

_DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_LINES_TO_SNIFF = 200
_FENCE = "```"  # around a table that was copied from Markdown


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]


class Layout(NamedTuple):
    """The columns to read, by their names in lower case."""

    columns: tuple[str, ...]
    optional: tuple[str, ...] = ()  # their cells are empty if the header lacks them
    aliases: Mapping[str, str] = types.MappingProxyType({})
    prose: bool = False  # cells may hold line breaks and, between tabs, stray quotes
    needs_header: bool = False
    advice: str = ""  # for a file that lacks a column

    @property
    def all(self) -> tuple[str, ...]:
        return self.columns + self.optional

    def names(self, cells: Iterable[str]) -> list[str]:
        """A header's cells as columns. An alias counts only if the true name is absent."""
        given = [unicodedata.normalize("NFC", cell).strip().casefold() for cell in cells]
        return [
            name if self.aliases.get(name, name) in given else self.aliases[name] for name in given
        ]


class Table(NamedTuple):
    """With all its columns. A file with no header gets the layout's."""

    header: tuple[str, ...]
    places: list[int]  # of the layout's columns; past the header's end for an absent one
    rows: list[Row]

    def selected(self) -> list[Row]:
        """The layout's cells of each row in which any is filled."""
        selected = (_select(row, self.places) for row in self.rows)
        return [row for row in selected if any(row.cells)]


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    return parse_table(read_text(path), path, Layout(tuple(columns)))


def parse_table(text: str, path: Path, layout: Layout) -> list[Row]:
    return parse_whole_table(text, path, layout).selected()


def parse_whole_table(text: str, path: Path, layout: Layout) -> Table:
    """A header, in any letter case, may order the columns and add others. Above it is a title.

    With no header, the table has just the needed columns, in their order.
    """
    columns, delimiter = layout.columns, _find_delimiter(path, text, layout)
    rows = (_split_prose if layout.prose else _split_lines)(path, text, delimiter)
    header = _find_header(rows[:_LINES_TO_SNIFF], layout)
    if header is None:
        for row in rows:
            if any(row.cells[len(columns) :]):
                raise UserError(
                    f"{path}, line {row.line}: more than {len(columns)} cells. Put quotes "
                    f"around a cell that holds {_DELIMITERS[delimiter]}, or add a header "
                    f"that names {' and '.join(columns)}"
                )
        return Table(columns, list(range(len(layout.all))), rows)

    names = layout.names(header.cells)
    for column in layout.all:
        if names.count(column) > 1:
            raise UserError(f"{path}, line {header.line}: two columns are named {column}")
    if title := [row for row in rows if row.line < header.line]:
        logging.getLogger(__name__).info(
            "%s: took %d row(s) above the header as a title", path, len(title)
        )
    body = [row for row in rows if row.line > header.line and not _repeats(row, header)]
    if title and body and title[-1].cells[0].startswith(_FENCE) and body[-1].cells == (_FENCE,):
        body.pop()
    for row in body:
        if any(row.cells[len(names) :]):
            raise UserError(f"{path}, line {row.line}: more cells than the header has")
    places = [names.index(column) if column in names else len(names) for column in layout.all]
    return Table(header.cells, places, body)


def has_header(text: str, path: Path, layout: Layout) -> bool:
    return any(_find_header(rows, layout) for rows in _samples(path, text).values())


def _select(row: Row, places: Sequence[int]) -> Row:
    return Row(
        row.line, tuple(row.cells[place] if place < len(row.cells) else "" for place in places)
    )


def _repeats(row: Row, header: Row) -> bool:
    pairs = zip(row.cells, header.cells, strict=False)
    return len(row.cells) == len(header.cells) and all(
        a.casefold() == b.casefold() for a, b in pairs
    )


def _find_header(rows: Sequence[Row], layout: Layout) -> Row | None:
    return next((row for row in rows if set(layout.columns) <= set(layout.names(row.cells))), None)


def _split(path: Path, text: str, delimiter: str, **options: Any) -> list[tuple[Row, bool]]:
    """Each row, and whether it runs over several lines."""
    lines = io.StringIO(text + "\n")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **options)
    rows, line = [], 1
    try:
        for cells in reader:
            runs_over = any("\n" in cell for cell in cells)
            if any(stripped := tuple(cell.strip() for cell in cells)) or runs_over:
                rows.append((Row(line, stripped), runs_over))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: a cell is too long, or a quote is not closed ({error})"
        ) from None
    return rows


def _split_lines(path: Path, text: str, delimiter: str) -> list[Row]:
    rows = _split(path, text, delimiter)
    if broken := next((row for row, runs_over in rows if runs_over), None):
        raise UserError(f"{path}, line {broken.line}: a quote is not closed on this line")
    return [row for row, _ in rows]


def _split_prose(path: Path, text: str, delimiter: str) -> list[Row]:
    """Many TSV files quote nothing. Read as quoted, they fail, or one cell swallows whole rows."""
    try:
        rows = _split(path, text, delimiter, strict=True)
        quoted = not any(runs_over and "\t" in "".join(row.cells) for row, runs_over in rows)
    except UserError:
        if delimiter != "\t":
            raise
        quoted = False
    if delimiter == "\t" and not quoted:
        rows = _split(path, text, delimiter, quoting=csv.QUOTE_NONE)
    return [row for row, _ in rows]


def _samples(path: Path, text: str) -> dict[str, list[Row]]:
    """The first lines, split by each delimiter."""
    lines = text.split("\n", _LINES_TO_SNIFF)[:_LINES_TO_SNIFF]
    return {
        delimiter: [row for line in lines for row, _ in _split(path, line[:40_000], delimiter)]
        for delimiter in _DELIMITERS
    }


def _find_delimiter(path: Path, text: str, layout: Layout) -> str:
    """The one that reveals a header, or else the one that splits most rows."""
    counts = {}
    for delimiter, rows in _samples(path, text).items():
        if _find_header(rows, layout):
            return delimiter
        counts[delimiter] = sum(len(row.cells) > 1 for row in rows)
    needed = " and ".join(layout.columns)
    if layout.needs_header:
        first = next(line for line in text.split("\n") if line.strip())
        raise UserError(
            f"{path}: no header names the columns {needed}; the first line is {first[:80]!r}. "
            f"{layout.advice}"
        )
    best, *tied = [
        delimiter for delimiter, count in counts.items() if count == max(counts.values())
    ]
    if tied and counts[best] and best != "\t":  # a tab is never part of a word
        raise UserError(
            f"{path}: cannot tell whether {_DELIMITERS[best]} or {_DELIMITERS[tied[0]]} "
            f"separate the columns; add a header that names {needed}"
        )
    return best
