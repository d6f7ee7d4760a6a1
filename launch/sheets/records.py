"""A table or JSON lines, as records of named fields that remember where they came from."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from launch.data.files import JSON_SUFFIXES, json_lines, plain_suffix
from launch.runtime.errors import UserError
from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout
from launch.sheets.tables import Contents, Original, Table
from launch.sheets.write_back import Answers, OwnColumns, write_back, write_json_back
from launch.sheets.xlsx.reading import Worksheet


class Record(NamedTuple):
    """One row or JSON object of a user's file."""

    place: str  # for messages
    fields: Mapping[str, str]  # a field that a file lacks is empty or absent
    line: int | None = None


class RecordFile(NamedTuple):
    """A file's records, and what it takes to write that file back."""

    records: list[Record]  # one for each row, even if its fields are all empty
    original: Table | Mapping[int, str]  # or else the text of each JSON object, by its line

    def filled(self) -> list[Record]:
        """Without those whose fields are all empty."""
        return [record for record in self.records if any(record.fields.values())]

    def write_back(
        self, out: Path, columns: Sequence[str], answers: Answers, own: OwnColumns | None
    ) -> list[int]:
        """Writes the file again with more columns, and gives the line of each row written.

        `own` finds an earlier run's columns to replace. With None, all that are there stay.
        """
        if isinstance(self.original, Table):
            earlier = own.in_table(self.original) if own else ()
            return write_back(out, self.original, columns, answers, earlier=earlier)
        write_json_back(out, self.original, columns, answers, own)
        return list(self.original)


def of_table(table: Table, layout: Layout) -> RecordFile:
    """A record for each row, whose fields are the layout's columns."""
    rows = table.all_selected()
    if rows and table.header_line and len(table.header) == 1:  # an empty cell is a blank line
        blank = (line for line, cells in table.original.rows if not "".join(cells).strip())
        gaps = [line for line in blank if table.header_line < line < rows[-1].line]
        rows = sorted([*rows, *(Row(line, ("",) * len(layout.all)) for line in gaps)])
    path = table.original.path
    records = [
        Record(f"{path}, line {line}", dict(zip(layout.all, cells, strict=True)), line)
        for line, cells in rows
    ]
    return RecordFile(records, table)


def of_rows(
    path: Path, columns: Sequence[str], rows: Sequence[Row], sheet: Worksheet | None = None
) -> RecordFile:
    """For a file that is no table, and that its reader has split. A row with no cells is blank."""
    filled = [row for row in rows if any(row.cells)]
    original = Original(path, rows, sheet=sheet)
    table = Table(tuple(columns), list(range(len(columns))), filled, original)
    return of_table(table, Layout(tuple(columns)))


def holds_json(contents: Contents) -> bool:
    """By the file's name, or else by its first characters."""
    named = plain_suffix(contents.path) in JSON_SUFFIXES
    return named or bool(re.match(r'\s*(\[\s*)?\{\s*"', contents.text))


def of_json(contents: Contents, layout: Layout) -> RecordFile:
    """Each object needs the layout's columns but the last, which is the label."""
    path, lines = contents.path, enumerate(contents.text.split("\n"), 1)
    objects = {number: line for number, line in lines if line.strip()}
    values = json_lines(contents.text, path, "example")
    records = [
        from_mapping(value, layout, f"{path}, {place}")._replace(line=number)
        for number, (place, value) in zip(objects, values, strict=True)
    ]
    return RecordFile(records, objects)


def from_mapping(value: object, layout: Layout, place: str) -> Record:
    """One JSON object or prepared row, whose numbers become text."""
    if not isinstance(value, dict):
        raise UserError(
            f"{place}: expected a JSON object on each line. From pandas, save with "
            "to_json(orient='records', lines=True)"
        )
    pairs = zip(layout.names(value), value, strict=True)
    fields = {name: _as_text(value[key], key, place) for name, key in pairs if name in layout.all}
    missing = [name for name in layout.columns[:-1] if name not in fields]
    if missing and not any(name in fields for name in layout.stand_ins):
        raise UserError(
            f"{place}: there is no field {missing[0]}, only {', '.join(list(value)[:10])}. "
            f"{layout.advice}".strip()
        )
    return Record(place, fields)


def _as_text(cell: object, key: str, place: str) -> str:
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, list | dict):
        raise UserError(f"{place}: {key} must be text or a number")
    text = cell if isinstance(cell, str) else json.dumps(cell)
    if re.search("[\ud800-\udfff]", text):
        raise UserError(f"{place}: {key} holds half of a \\u pair, as a cut emoji does")
    return text.strip()
