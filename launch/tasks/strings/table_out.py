"""`l3 infer --out`: the user's table, with its empty outputs filled in."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from launch.data.files import write_whole
from launch.data.tables import Table
from launch.runtime.errors import UserError

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA = re.compile(r"(?![+-]?\d+([.,]\d+)?$)\s*[=+\-@＝＋－＠]")


def check_target(out: Path, source: Path) -> None:
    if out.suffix.lower() not in _DELIMITERS or not out.parent.is_dir() or out.is_dir():
        raise UserError(f"{out}: give the name of a .csv or .tsv file, in a folder that exists")
    if out.exists() and source.exists() and out.samefile(source):
        raise UserError(f"{out}: this is the table to read; give --out another name")


def write_filled(out: Path, table: Table, outputs: Iterable[str]) -> None:
    """Rows and columns keep their order. Each row with an input and no output takes one."""
    (word, output), remaining = table.places, iter(outputs)
    rows = [list(table.header)]
    for _, cells in table.rows:
        row = [*cells, *[""] * len(table.header)][: len(table.header)]
        if row[word] and not row[output]:
            row[output] = next(remaining)
        rows.append(row)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_DELIMITERS[out.suffix.lower()])
    writer.writerows(["'" + cell if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    # Without the mark, Excel garbles other letters than ASCII's.
    write_whole(out, text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))
