"""Excel's .xlsx files, read and written through openpyxl."""

import datetime
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from launch.data.files import too_large
from launch.data.rows import Row
from launch.runtime.errors import UserError

MAX_CELLS = 20_000_000  # with the empty ones, which take no room in the file
_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 2**20, 2**14, 2**15 - 1  # Excel's
# XML cannot hold these, so Excel writes them as _x001B_, and that spelling as _x005F_x001B_.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class Typed(str):
    """The text of a number, date or truth value, which can be written back as what it was."""

    value: Any
    number_format: str


def read_sheets(path: Path, limit: int, shown_as: Path) -> dict[str, list[Row]]:
    """The rows of each visible sheet that holds anything. A formula gives its stored value."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limit:
                raise too_large(shown_as, limit, unpacked=True)
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it drops
            sheets = _read(path.read_bytes(), shown_as)
    except FileNotFoundError:
        raise UserError(f"{shown_as}: no such file") from None
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise UserError(
            f"{shown_as}: not an .xlsx workbook that can be read ({error}). "
            "Save it again as .xlsx with no password, or as CSV"
        ) from None
    if not sheets:
        raise UserError(f"{shown_as}: the file is empty")
    return sheets


def as_workbook(path: Path, rows: Sequence[Sequence[Any]]) -> bytes:
    """One sheet, in which all text stays text."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    too_long = any(len(_escaped(str(cell))) > _MAX_CHARACTERS for row in rows for cell in row)
    if too_long or len(rows) > _MAX_ROWS or max(map(len, rows), default=0) > _MAX_COLUMNS:
        raise UserError(
            f"{path}: a sheet holds at most {_MAX_ROWS:,} rows, {_MAX_COLUMNS:,} columns and "
            f"{_MAX_CHARACTERS:,} characters in a cell; write a .csv file"
        )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell_of(value: Any) -> Any:
        if isinstance(value, Typed):
            cell = WriteOnlyCell(sheet, value.value)
            cell.number_format = value.number_format
            return cell
        if isinstance(value, str) and value:
            cell = WriteOnlyCell(sheet, _escaped(value))
            cell.data_type = "s"  # or else =1+1 is a formula, and #N/A an error
            return cell
        return None if value == "" else value

    for row in rows:
        sheet.append([cell_of(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _read(content: bytes, path: Path) -> dict[str, list[Row]]:
    sheets: dict[str, list[Row]] = {}
    formulas = {}  # the text of each, by sheet, line and place
    for title, line, cells in _cells(content, path, stored_values=False):
        sheets.setdefault(title, []).append(Row(line, tuple(map(_text_of, cells))))
        for place, cell in enumerate(cells):
            if cell.data_type == "f":
                formulas[title, line, place] = str(getattr(cell.value, "text", cell.value))
    if formulas:
        sheets = _with_stored_values(content, path, formulas)
    return {
        title: rows
        for title, rows in sheets.items()
        if any(cell.strip() for row in rows for cell in row.cells)
    }


def _with_stored_values(
    content: bytes, path: Path, formulas: dict[tuple[str, int, int], str]
) -> dict[str, list[Row]]:
    """Programs such as pandas save any text that starts with = as a formula with no value."""
    sheets: dict[str, list[Row]] = {}
    lacking = []
    for title, line, cells in _cells(content, path, stored_values=True):
        texts = list(map(_text_of, cells))
        for place, cell in enumerate(cells):
            if (title, line, place) in formulas and cell.value is None and cell.data_type != "str":
                texts[place] = formulas[title, line, place]
                lacking.append(line)
        sheets.setdefault(title, []).append(Row(line, tuple(texts)))
    if lacking:
        logging.getLogger(__name__).warning(
            "%s: %d formula(s) have no stored value, and are read as text (first: line %d)",
            *(path, len(lacking), lacking[0]),
        )
    return sheets


def _cells(
    content: bytes, path: Path, *, stored_values: bool
) -> Iterator[tuple[str, int, Sequence[Any]]]:
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=stored_values)
    count = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs state them wrongly
        for line, cells in enumerate(sheet.iter_rows(), 1):
            count += len(cells)
            if count > MAX_CELLS or line > _MAX_ROWS:
                raise UserError(f"{path}: the workbook is past the limit of {MAX_CELLS:,} cells")
            yield sheet.title, line, cells


def _text_of(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
        return text.replace("\r\n", "\n")
    typed = Typed(_shown(value, cell.number_format))
    typed.value, typed.number_format = value, cell.number_format
    return typed


def _shown(value: Any, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float) and value == int(value):
        digits = len(number_format) if set(number_format) == {"0"} else 0  # 000 shows 7 as 007
        return str(int(value)).zfill(digits)
    return str(value)
