"""The files that commands write for users: whole or not at all, and never over an input.

A flag made by `output_flag` is checked before its command starts. The name of a table's file tells
its format.
"""

import csv
import gzip
import io
import json
import logging
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from launch.data import workbooks
from launch.data.files import JSON_SUFFIXES, plain_suffix, write_whole
from launch.data.tables import Original, Table
from launch.runtime.errors import UserError

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", *JSON_SUFFIXES)
TABLE_SUFFIXES = (*_TEXT_SUFFIXES, ".xlsx", *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES))
_NEVER_READ = (".html", ".htm", ".svg")
_FORMULA = re.compile(r'(?![+-]?\d+([.,]\d+)?([eE][+-]?\d+)?$)[\s"]*[=+\-@＝＋－＠]')
Answers = Mapping[int, Sequence[Any]]  # the new cells of each row that has any, by its line


def check_output(out: Path, suffixes: Collection[str], inputs: Iterable[Path]) -> None:
    """Refuses a file that is an input by any path or link, or that could not be written.

    Args:
      out: The file to write.
      suffixes: Those that its name may end in. With none, any will do.
      inputs: Files, and folders whose files may all be read. They need not exist.
    """
    for source in inputs:
        if _same_file(out, source):
            raise UserError(f"{out}: would overwrite the input {source}; give another name")
        if _is_read_from(source, out):
            raise UserError(f"{out}: would overwrite a file of the input folder {source}")
    named_well = not suffixes or out.name.lower().endswith(tuple(suffixes))
    if not named_well or out.is_dir() or not out.parent.is_dir():
        kinds = " or ".join(suffix for suffix in suffixes if not suffix.endswith(".gz"))
        article = "an" if kinds.startswith((".h", ".s")) else "a"
        kind = f"{article} {kinds} file" if kinds else "a file"
        raise UserError(f"{out}: give the name of {kind}, in a folder that exists")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        raise UserError(f"{out}: cannot be written: Permission denied")


def write_output(out: Path, content: str | bytes) -> None:
    """Writes through a link, keeps an old file's permissions, and packs a .gz file."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    if out.suffix.lower() == ".gz":
        content = gzip.compress(content, mtime=0)
    if out.exists() and not out.is_file():  # such as /dev/stdout, which must not be replaced
        out.write_bytes(content)
        return
    write_whole(out.resolve() if out.is_symlink() else out, content)


def write_rows(out: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """A fresh table, with a column for each key. None is an empty cell, and a list is JSON."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    _write_grid(out, [names, *([row.get(name) for name in names] for row in rows)])


def write_back(
    out: Path,
    table: Table,
    columns: Sequence[str] = (),
    answers: Answers | None = None,
    filled: Mapping[tuple[int, int], str] | None = None,
) -> list[int]:
    """A user's table, with every row and cell in its place. One with no header gets `table`'s.

    Args:
      out: The file to write. If it is of the original's kind, it has the same delimiter.
      table: As it was read.
      columns: The names of the columns to add. A name that is taken gets a number.
      answers: Their cells, by the row's line. In other rows they stay empty.
      filled: New text for cells of the user's own columns, by line and place from 0.

    Returns:
      The original's line of each row that stands under the header.
    """
    original, answers = table.original, answers or {}
    grid = {line: list(cells) for line, cells in original.rows}
    for (line, place), text in (filled or {}).items():
        grid[line] += [""] * (place + 1 - len(grid[line]))
        grid[line][place] = text
    filled_widths = (place + 1 for row in grid.values() for place, cell in enumerate(row) if cell)
    width = max(len(table.header), max(filled_widths, default=0))
    header_line = table.header_line or 0
    if not header_line:
        grid = {header_line: list(table.header), **grid}
    while not any(grid[last := next(reversed(grid))]) and len(grid[last]) <= 1:
        del grid[last]  # the blank lines at the file's end

    added = {**answers, header_line: _unused_names(columns, table.header)}
    if plain_suffix(out) in JSON_SUFFIXES:  # which has no place for a title or a blank row
        grid = {line: grid[line] for line in (header_line, *(row.line for row in table.rows))}
    # In a sheet, or with one column, a blank line is a row like any other.
    keeps_blank_lines = bool(original.delimiter) and plain_suffix(out) != ".xlsx"
    rows = [
        [*(cells + [""] * width)[:width], *added.get(line, [None] * len(columns))]
        if cells or not keeps_blank_lines
        else []
        for line, cells in grid.items()
    ]
    _write_grid(out, rows, original)
    return [line for line, row in zip(grid, rows, strict=True) if row and line > header_line]


def write_json_back(
    out: Path, objects: Mapping[int, str], columns: Sequence[str], answers: Answers
) -> None:
    """As `write_back`, for JSON lines. `objects` has each one's text, by its line."""
    values = {line: json.loads(text) for line, text in objects.items()}
    names = _unused_names(columns, {key for value in values.values() for key in value})
    added = {
        line: dict(zip(names, answers.get(line, [None] * len(names)), strict=True))
        for line in objects
    }
    if plain_suffix(out) not in JSON_SUFFIXES:
        keys = dict.fromkeys(key for value in values.values() for key in value)
        write_rows(out, [{**keys, **values[line], **added[line]} for line in objects])
        return
    # Spliced into the text, so that the user's numbers keep their spelling.
    lines = (
        text.strip()[:-1] + (", " if values[line] else "") + _as_json(added[line])[1:]
        for line, text in objects.items()
    )
    write_output(out, "".join(f"{line}\n" for line in lines))


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):  # absent, or no possible name
        return False


def _is_read_from(folder: Path, out: Path) -> bool:
    if not os.path.isdir(folder) or not out.is_file():  # noqa: PTH112, which takes any name
        return False
    inside = out.resolve().is_relative_to(folder.resolve())
    if inside and out.resolve().suffix.lower() not in _NEVER_READ:
        return True
    readable = (file for file in folder.iterdir() if file.suffix.lower() not in _NEVER_READ)
    return any(_same_file(out, file) for file in readable)


def _unused_names(names: Sequence[str], taken: Iterable[str]) -> list[str]:
    used, unused = {name.casefold() for name in taken}, []
    for name in names:
        unused.append(_numbered(name, used))
        if unused[-1] != name:
            logging.getLogger(__name__).info("%s is taken, so %s is added", name, unused[-1])
    return unused


def _numbered(name: str, used: set[str]) -> str:
    """The first of name, name_2, name_3 and so on that is free, which it marks as used."""
    free, number = name, 1
    while free.casefold() in used:
        number += 1
        free = f"{name}_{number}"
    used.add(free.casefold())
    return free


def _write_grid(out: Path, rows: Sequence[Sequence[Any]], original: Original | None = None) -> None:
    suffix = plain_suffix(out)
    if suffix in JSON_SUFFIXES:
        used: set[str] = set()
        keys = [_numbered(name or f"column {n}", used) for n, name in enumerate(rows[0], 1)]
        objects = (dict(zip(keys, row, strict=True)) for row in rows[1:])
        write_output(out, "".join(f"{_as_json(value)}\n" for value in objects))
        return
    cells = [[_as_cell(value) for value in row] for row in rows]
    if suffix == ".xlsx":
        write_output(out, workbooks.as_workbook(out, cells))
        return
    text = _as_delimited(cells, suffix, original or Original(out, ()))
    # Without the mark, Excel garbles other letters than ASCII's.
    write_output(out, text if text.isascii() else "\ufeff" + text)


def _as_json(value: Mapping[str, Any]) -> str:
    finite = {name: None if _is_missing(item) else item for name, item in value.items()}
    return json.dumps(finite, ensure_ascii=False)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def _as_cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if _is_missing(value) else value


def _as_delimited(rows: Sequence[Sequence[Any]], suffix: str, original: Original) -> str:
    delimiter = original.delimiter
    if suffix == ".tsv" or not delimiter:
        delimiter = "," if suffix == ".csv" else "\t"
    elif suffix == ".csv" and delimiter == "\t" and plain_suffix(original.path) != ".csv":
        delimiter = ","
    safe = [
        ["'" + cell if _FORMULA.match(cell) else cell for cell in map(str, row)] for row in rows
    ]
    as_original = delimiter == original.delimiter
    text = io.StringIO()
    if as_original and original.declares_delimiter:
        text.write(f"sep={delimiter}\r\n")
    needs_quotes = any("\t" in cell or "\n" in cell for row in safe for cell in row)
    if as_original and not original.quoted and not needs_quotes:
        text.writelines(delimiter.join(row) + "\r\n" for row in safe)
    else:
        csv.writer(text, delimiter=delimiter).writerows(safe)
    return text.getvalue()
