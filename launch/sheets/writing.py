"""Writing rows of cells, in the format that the file's name tells. Users' text stays text."""

import csv
import io
import itertools
import json
import logging
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from launch.data.files import JSON_SUFFIXES, JsonObject, plain_suffix
from launch.data.outputs import write_output
from launch.sheets.tables import Original
from launch.sheets.xlsx.writing import new_workbook

_STARTS_FORMULA = re.compile(r'[\s"]*[=+\-@＝＋－＠]')
_MAY_START_FORMULA = re.compile(r'\n(?:[^\S\n]|")*[=+\-@＝＋－＠]')
_CURRENCY = "[$¢-¥֏؋৳฿₠-⃀]"
# None of these can call a function or reach another file: no bracket follows a letter.
_RUNS_NOTHING = re.compile(
    rf"""[=+\-@]+ | [+-]/[+-]                            # signs alone
    | @[\w.-]+ (@[\w.-]+)?                               # a handle
    | [+-] (/-)? \s* ([A-Z]{{0,3}} {_CURRENCY} \s* | [A-Z]{{3}} \s*(?=\d))?
      [(.,]? [\d¼-¾] ([\d\s.,:'’()/#-] | ;\s*\+?)*+ ([eE][+-]?\d+)?  # a number, or phone numbers
      \s*+ ([%‰] | [A-Z]{{0,3}} {_CURRENCY} | °?[^\W\d]{{0,8}} \.? \s*+ \d*)  # a unit, or ext. 1
      (/[^\W\d]{{1,8}})?                                  # as in km/h
    """,
    re.VERBOSE,
)


def write_rows(out: Path, rows: Sequence[JsonObject]) -> None:
    """A fresh table, with a column for each key. None is an empty cell, and a list is JSON."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    write_grid(out, [names, *([row.get(name) for name in names] for row in rows)])


def numbered(name: str, used: set[str]) -> str:
    """The first of name, name_2, name_3 and so on that is free, which it marks as used."""
    free, number = name, 1
    while free.casefold() in used:
        number += 1
        free = f"{name}_{number}"
    used.add(free.casefold())
    return free


def write_grid(
    out: Path, rows: Iterable[Sequence[object]], original: Original | None = None
) -> None:
    """A header and rows. Delimited text follows the original's habits, where its name allows."""
    suffix = plain_suffix(out)
    if suffix in JSON_SUFFIXES:
        used: set[str] = set()
        rows = iter(rows)
        keys = [numbered(str(name or f"column {n}"), used) for n, name in enumerate(next(rows), 1)]
        objects = (dict(zip(keys, row, strict=True)) for row in rows)
        write_output(out, "".join(f"{as_json(value)}\n" for value in objects))
        return
    if suffix == ".xlsx":
        write_output(out, new_workbook(out, [list(map(as_cell, row)) for row in rows]))
        return
    text = _as_delimited(_as_safe_text(out, rows), suffix, original or Original(out, ()))
    # Without the mark, Excel garbles other letters than ASCII's.
    write_output(out, text if text.isascii() else "\ufeff" + text)


def as_json(value: JsonObject) -> str:
    """On one line, with null for a number that is not finite."""
    finite = {name: None if _is_missing(item) else item for name, item in value.items()}
    return json.dumps(finite, ensure_ascii=False)


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def as_cell(value: Any) -> Any:
    """Text, a number or a truth value. What is missing is empty text, and a list is JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if _is_missing(value) else value


def _as_safe_text(out: Path, rows: Iterable[Sequence[object]]) -> list[list[str]]:
    """With an apostrophe before each cell that a spreadsheet could run."""
    texts = [[v if type(v) is str else str(as_cell(v)) for v in row] for row in rows]
    guarded = []
    # One search of all the cells clears most tables.
    everything = "\n" + "\n".join(itertools.chain.from_iterable(texts))
    for row in texts if _MAY_START_FORMULA.search(everything) else ():
        for place, cell in enumerate(row):
            if _STARTS_FORMULA.match(cell) and not _RUNS_NOTHING.fullmatch(cell.strip()):
                row[place] = "'" + cell
                guarded.append(cell)
    if guarded:
        logging.getLogger(__name__).warning(
            "%s: put a ' before %d cell(s) that a spreadsheet would run as a formula (first: %r). "
            "An .xlsx or .jsonl file needs none",
            out,
            len(guarded),
            guarded[0][:40],
        )
    return texts


def _as_delimited(rows: Sequence[Sequence[str]], suffix: str, original: Original) -> str:
    delimiter = original.delimiter
    if suffix == ".tsv" or not delimiter:
        delimiter = "," if suffix == ".csv" else "\t"
    elif suffix == ".csv" and delimiter == "\t" and plain_suffix(original.path) != ".csv":
        delimiter = ","
    as_original = delimiter == original.delimiter
    text = io.StringIO()
    if as_original and original.declares_delimiter:
        text.write(f"sep={delimiter}\r\n")
    needs_quotes = ("\t" in cell or "\n" in cell for row in rows for cell in row)
    if as_original and not original.quoted and not any(needs_quotes):
        text.writelines(delimiter.join(row) + "\r\n" for row in rows)
    else:
        csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
