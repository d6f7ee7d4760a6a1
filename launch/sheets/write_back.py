"""Giving a user's table back whole, with cells filled in and columns added."""

import itertools
import json
import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from launch.data import outputs
from launch.data.files import JSON_SUFFIXES, plain_suffix
from launch.runtime.errors import UserError
from launch.sheets import writing
from launch.sheets.tables import Table
from launch.sheets.xlsx import formulas
from launch.sheets.xlsx import writing as workbooks
from launch.sheets.xlsx.reading import Worksheet

_log = logging.getLogger(__name__)

Answers = Mapping[int, Sequence[object]]  # the new cells of each row that has any, by its line
Filled = Mapping[int, Mapping[int, str]]  # text for the user's own columns, by place and line


class OwnColumns(NamedTuple):
    """How to know the columns that a command adds, when it is given its own output."""

    pair: tuple[str, str]  # those that it always adds, side by side
    others: str  # a pattern for the names of those that may follow
    could_write: Callable[[str, str], bool]  # of a column's name, and a cell that is not empty

    def among(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
        """Their places. Users have columns of such names too, and write in ours."""
        for start in reversed(range(len(header) - 1)):
            if not all(map(_is_named, header[start : start + 2], self.pair)):
                continue
            more = itertools.takewhile(re.compile(self.others).fullmatch, header[start + 2 :])
            places = list(range(start, start + 2 + len(list(more))))
            cells = {(p, row[p]) for row in rows for p in places if p < len(row) and row[p]}
            if all(self.could_write(header[place], cell) for place, cell in cells):
                return places
        return []

    def in_table(self, table: Table) -> list[int]:
        """As `among`."""
        return self.among(table.header, [row.cells for row in table.rows])


def write_back(
    out: Path,
    table: Table,
    columns: Sequence[str] = (),
    answers: Answers | None = None,
    filled: Filled | None = None,
    earlier: Sequence[int] = (),
) -> list[int]:
    """A user's table, with every row and cell in its place.

    A workbook that is written as one stays that workbook. In other formats, a table with no header
    gets `table`'s.

    Args:
      out: The file to write. If it is of the original's kind, it has the same delimiter.
      table: As it was read.
      columns: The names of the columns to add. A name that is taken gets a number.
      answers: Their cells, by the row's line. In other rows they stay empty.
      filled: New text for cells of the user's own columns.
      earlier: The places of columns that an earlier run added. They are used again, or emptied.

    Returns:
      The original's line of each row that stands under the header.
    """
    sheet, header_line = table.original.sheet, table.header_line or 0
    replaced, new = _columns_of(table, columns, answers or {}, earlier)
    if replaced:
        names = ", ".join(table.header[place] for place in replaced)
        _log.info("%s: replaced the columns of an earlier run: %s", out, names)
    if sheet and plain_suffix(out) == ".xlsx":
        _write_workbook(out, table, sheet, filled or {}, replaced, new)
        return list(range(header_line + 1, len(sheet.rows) + 1))
    if sheet:
        _say_what_is_lost(out, table, sheet)
    changed = {**(filled or {}), **replaced}
    return _write_values(out, table, changed, new)


def _is_named(heading: str, name: str) -> bool:
    """Perhaps with the number that it got because the name was taken."""
    return bool(re.fullmatch(rf"{re.escape(name)}(_\d+)?", heading, re.IGNORECASE))


def _columns_of(
    table: Table, names: Sequence[str], answers: Answers, earlier: Sequence[int]
) -> tuple[dict[int, dict[int, object]], dict[str, dict[int, object]]]:
    """The cells, by line, of an earlier run's columns by place, and of new ones by name."""
    replaced = {place: dict.fromkeys(row.line for row in table.rows) for place in earlier}
    free, new = list(earlier), {}
    for index, name in enumerate(names):
        cells = {line: row[index] for line, row in answers.items()}
        if found := [place for place in free if _is_named(table.header[place], name)]:
            free.remove(found[0])
            replaced[found[0]] |= cells
        else:
            new[index] = cells
    unused = _unused_names([names[index] for index in new], table.header)
    return replaced, dict(zip(unused, new.values(), strict=True))


def _unused_names(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    used, unused = {name.casefold() for name in taken}, []
    for name in names:
        unused.append(writing.numbered(name, used))
        if unused[-1] != name:
            _log.info("%s is taken, so %s is added", name, unused[-1])
    return unused


def _write_workbook(
    out: Path,
    table: Table,
    sheet: Worksheet,
    filled: Filled,
    replaced: Mapping[int, Mapping[int, object]],
    new: Mapping[str, Mapping[int, object]],
) -> None:
    header_line = table.header_line or 0
    lines = range(header_line or table.rows[0].line, len(sheet.rows) + 1)
    width = max(len(table.header), *(len(row.cells) for row in sheet.rows))
    places = workbooks.free_places(out, sheet, lines, width, len(new))
    added = {
        place: {line: writing.as_cell(value) for line, value in cells.items()}
        for place, cells in (*replaced.items(), *zip(places, new.values(), strict=True))
    }
    names = dict(zip(places, new, strict=True))
    about = min(filled or table.places, default=width)
    content = workbooks.filled_workbook(out, sheet, header_line, filled, added, names, about)
    outputs.write_output(out, content)


def _say_what_is_lost(out: Path, table: Table, sheet: Worksheet) -> None:
    if sheet.faults:
        raise UserError(f"{table.original.path}: {sheet.describe_fault(*min(sheet.faults))}")
    lost = ["styles"]
    if formulas.has_formulas(sheet.package):
        lost.append("formulas")
    if len(sheet.package.tabs) > 1:
        lost.append("other sheets")
    width = max(len(row.cells) for row in sheet.rows)
    has_hidden = sheet.hidden_lines or any(place < width for place in sheet.hidden_places)
    _log.log(
        logging.WARNING if has_hidden or lost[1:] else logging.INFO,
        "%s: will hold the cells of the sheet %s%s, without %s. An .xlsx file keeps everything",
        out,
        sheet.tab.title,
        ", hidden ones too" if has_hidden else "",
        ", ".join(lost),
    )


def _write_values(
    out: Path,
    table: Table,
    changed: Mapping[int, Mapping[int, object]],
    new: Mapping[str, Mapping[int, object]],
) -> list[int]:
    original, header_line = table.original, table.header_line or 0
    grid = dict(original.rows)
    while not any(cells := next(reversed(grid.values()))) and len(cells) <= 1:
        grid.popitem()  # the blank lines at the file's end
    if not header_line:
        grid = {header_line: table.header, **grid}
    if plain_suffix(out) in JSON_SUFFIXES:  # which has no place for a title or a blank row
        grid = {line: grid[line] for line in (header_line, *(row.line for row in table.rows))}
    width = len(table.header)
    for cells in grid.values():
        while any(cells[width:]):
            width += 1
    # In a sheet, or with one column, a blank line is a row like any other.
    keeps_blank_lines = bool(original.delimiter) and plain_suffix(out) != ".xlsx"

    def row_of(line: int, cells: Sequence[str]) -> list[object]:
        if not cells and keeps_blank_lines:
            return []
        row: list[object] = [*cells[:width], *[""] * (width - len(cells))]
        for place, column in changed.items():
            row[place] = column.get(line, row[place])
        return row + (list(new) if line == header_line else [c.get(line) for c in new.values()])

    writing.write_grid(out, itertools.starmap(row_of, grid.items()), original)
    kept = (line for line, cells in grid.items() if cells or not keeps_blank_lines)
    return [line for line in kept if line > header_line]


def write_json_back(
    out: Path,
    objects: Mapping[int, str],
    columns: Sequence[str],
    answers: Answers,
    own: OwnColumns | None,
) -> None:
    """As `write_back`, for JSON lines. `objects` has each one's text, by its line."""
    texts = {line: text.strip() for line, text in objects.items()}
    if own:
        texts = {line: _without_own(text, own) for line, text in texts.items()}
    values = {line: json.loads(text) for line, text in texts.items()}
    names = _unused_names(columns, {key for value in values.values() for key in value})
    added = {
        line: dict(zip(names, answers.get(line, [None] * len(names)), strict=True))
        for line in objects
    }
    if plain_suffix(out) not in JSON_SUFFIXES:
        keys = dict.fromkeys(key for value in values.values() for key in value)
        writing.write_rows(out, [{**keys, **values[line], **added[line]} for line in objects])
        return
    # Spliced into the text, so that the user's numbers keep their spelling.
    lines = (
        text[:-1] + (", " if values[line] else "") + writing.as_json(added[line])[1:]
        for line, text in texts.items()
    )
    outputs.write_output(out, "".join(f"{line}\n" for line in lines))


def _without_own(text: str, own: OwnColumns) -> str:
    """An object's text, less the fields that an earlier run added."""
    value = json.loads(text)
    keys, cells = list(value), [str(writing.as_cell(cell)) for cell in value.values()]
    if not (earlier := {keys[place]: value.pop(keys[place]) for place in own.among(keys, [cells])}):
        return text
    ending = writing.as_json(earlier)[1:]
    if text.endswith(ending):
        return text.removesuffix(ending).removesuffix(", ") + "}"
    return writing.as_json(value)
