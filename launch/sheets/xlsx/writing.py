"""A user's workbook with cells filled in, or a new one."""

import collections
import io
import itertools
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from launch.runtime.errors import UserError
from launch.sheets.xlsx import formulas, markup
from launch.sheets.xlsx.areas import MAX_COLUMNS, MAX_ROWS, letters_of
from launch.sheets.xlsx.computed import Computed, DateStyles
from launch.sheets.xlsx.markup import Cell, Value
from launch.sheets.xlsx.package import Package
from launch.sheets.xlsx.reading import ADDED, Kind, Worksheet

_TRUTHS = {"TRUE": True, "FALSE": False}
_log = logging.getLogger(__name__)

Column = Mapping[int, Value]  # the new cells of one, by line


def new_workbook(out: Path, rows: Sequence[Sequence[Value]]) -> bytes:
    """One sheet, in which all text stays text, unless it is `Computed`."""
    import openpyxl

    width = max(map(len, rows), default=1)
    if len(rows) > MAX_ROWS or width > MAX_COLUMNS:
        raise _past_a_limit(
            out, f"a sheet holds at most {MAX_ROWS:,} rows of {MAX_COLUMNS:,} cells"
        )
    book, empty = openpyxl.Workbook(), io.BytesIO()
    book.active.cell(max(len(rows), 1), max(width, 1), 0)  # so that it states the sheet's size
    book.save(empty)
    package = Package(zipfile.ZipFile(empty))
    (tab,) = package.tabs
    dates = DateStyles(package)
    cells = [list(map(dates.typed, row)) for row in rows]
    head, _, rest = package.xml(tab.part).decode().partition("<sheetData>")
    size = f"{letters_of(max(width, 1) - 1)}{max(len(rows), 1)}"
    pieces = itertools.chain(
        [head.replace(f'"{size}:', '"A1:'), "<sheetData>"],
        itertools.starmap(_new_row, enumerate(cells, 1)),
        [rest[rest.index("</sheetData>") :]],
    )
    return _packed(out, package, {tab.part: pieces, **dates.changed_parts()})


def _packed(out: Path, package: Package, parts: Mapping[str, Iterable[str]]) -> bytes:
    try:
        return package.with_parts(parts)
    except ValueError as error:  # from the markup of a cell, which is made only now
        raise _past_a_limit(out, str(error)) from None


def _new_row(line: int, row: Sequence[Cell]) -> str:
    cells = (markup.cell_markup(line, n, cell) for n, cell in enumerate(row) if cell.value != "")
    return f'<row r="{line}">{"".join(cells)}</row>'


def _past_a_limit(out: Path, limit: str) -> UserError:
    return UserError(f"{out}: {limit}; write a .csv file")


def free_places(out: Path, sheet: Worksheet, lines: range, first: int, count: int) -> list[int]:
    """Where columns can be added, from a place on: not hidden, and with nothing in these lines."""
    taken = sheet.hidden_places | {place for line, place in sheet.covered if line in lines}
    distinct = {id(kinds): kinds for line, kinds in sheet.kinds.items() if line in lines}
    for kinds in distinct.values():
        taken |= {place for place, kind in kinds.items() if kind.holds or kind.is_formula}
    free = [place for place in range(first, MAX_COLUMNS) if place not in taken][:count]
    if len(free) < count:
        raise UserError(
            f"{out}: there is no room for {count} more column(s) beside the table. "
            "Unhide the columns to its right, or write a .csv file"
        )
    return free


def filled_workbook(
    out: Path,
    sheet: Worksheet,
    header_line: int,
    filled: Mapping[int, Column],
    added: Mapping[int, Column],
    names: Mapping[int, str],
    about: int,
) -> bytes:
    """The sheet's workbook, with these cells. It logs whatever cannot be kept or written.

    Args:
      out: The file to name in messages.
      sheet: As it was read.
      header_line: 0 if the table has no header.
      filled: Text for the user's own columns, by place. It takes the type and the style of the
        cells that the column already has. If it has none, what is `Computed` keeps its type.
      added: The cells of our columns, by place.
      names: Of those that are new, by place. They go into the header, if there is one.
      about: The place of a column that the new ones say something of.
    """
    dates = DateStyles(sheet.package)
    cells = {
        place: _like_the_rest(out, sheet, header_line, place, column, dates)
        for place, column in filled.items()
    }
    for place, column in added.items():
        if header_line and place in names:
            column = {**column, header_line: names[place]}
        cells[place] = {
            line: dates.typed(value, _added_style(sheet, own, line, header_line))
            for line, value, own in _writable(out, sheet, place, column)
        }
    if any(name.startswith("_xmlsignatures/") for name in sheet.package.archive.namelist()):
        _log.warning("%s: the workbook's digital signature does not hold for the new cells", out)
    parts = _changed_parts(out, sheet, cells, header_line, names, about)
    return _packed(out, sheet.package, parts | dates.changed_parts())


def _writable(
    out: Path, sheet: Worksheet, place: int, column: Column
) -> Iterator[tuple[int, Value, Kind]]:
    """The cells that change, and what each is now."""
    kept = []
    for line, value in column.items():
        if value == sheet.text(line, place):
            continue
        if sheet.obstacle(line, place):
            kept.append(line)
        else:
            yield line, value, sheet.kind(line, place)
    if kept:
        _log.warning(
            "%s: %d cell(s) are not filled in, since they are merged into another, or hold a "
            "formula or a value that their format hides (first: %s%d)",
            out,
            len(kept),
            letters_of(place),
            kept[0],
        )


def _like_the_rest(
    out: Path, sheet: Worksheet, header_line: int, place: int, column: Column, dates: DateStyles
) -> dict[int, Cell]:
    usual = _usual_kind(sheet, place, header_line)
    cells = {
        line: _like(usual, text if isinstance(text, str) else str(text), sheet, line, own, dates)
        for line, text, own in _writable(out, sheet, place, column)
    }
    texts = [line for line, cell in cells.items() if isinstance(cell.value, str)]
    if texts and usual and usual.holds == "number":
        _log.warning(
            "%s: %d cell(s) are text, as the column's format has no such number (first: %s%d)",
            out,
            len(texts),
            letters_of(place),
            texts[0],
        )
    return cells


def _usual_kind(sheet: Worksheet, place: int, header_line: int) -> Kind | None:
    """Of the cells that a column has. A formula there is more likely its total than an example."""
    kinds = (row.get(place) for line, row in sheet.kinds.items() if line > header_line)
    counts = collections.Counter(kind for kind in kinds if kind and kind.holds)
    return max(counts, key=lambda kind: (not kind.is_formula, counts[kind]), default=None)


def _like(
    usual: Kind | None, text: str, sheet: Worksheet, line: int, own: Kind, dates: DateStyles
) -> Cell:
    """Text as a cell of the usual kind. It stays text unless a number would show the same."""
    own_format, is_new = sheet.formats[own.style], not usual
    if not usual:  # the user may have formatted the empty column
        is_formatted = own_format and not own_format.is_general
        if own_format and own_format.code.lower() == "general":
            return dates.typed(text, own.style)
        usual = Kind("number" if is_formatted else "text", own.style)
    number_format = sheet.formats[usual.style]
    # A cell's own style may hold a border or a stripe, so it stays if it formats numbers alike.
    is_alike = own.style and own_format and number_format and own_format.code == number_format.code
    style = own.style if is_alike else usual.style
    if usual.holds == "truth":
        return Cell(_TRUTHS.get(text, text), style)
    if usual.holds == "number" and number_format:
        number = number_format.read(text, beside=sheet.rows[line - 1].cells)
        if number is not None:
            return Cell(number, style)
        # With no example to go by, the column's format is only how the value is to look.
        if is_new and isinstance(text, Computed) and number_format.suits(text.value):
            return Cell(dates.stored(text.value), style)
    shows_as_it_is = number_format and number_format.show_text(text) == text
    return Cell(text, style if shows_as_it_is else 0)


def _added_style(sheet: Worksheet, own: Kind, line: int, header_line: int) -> int:
    if line == header_line:
        return sheet.kind(line, len(sheet.rows[line - 1].cells) - 1).style
    number_format = sheet.formats[own.style]
    return own.style if number_format and number_format.is_general else 0


def _changed_parts(
    out: Path,
    sheet: Worksheet,
    cells: Mapping[int, Mapping[int, Cell]],
    header_line: int,
    names: Mapping[int, str],
    about: int,
) -> dict[str, Iterable[str]]:
    """`cells` are by place and line, and `names` has those of new columns."""
    package = sheet.package
    parts: dict[str, Iterable[str]] = {}
    changed = {place: range(min(lines), max(lines) + 1) for place, lines in cells.items() if lines}
    stale: formulas.Cells = {}
    workbook = package.xml(package.main_part).decode()
    if names and not header_line:  # a new first row would move every cell to which formulas refer
        words = {place: ADDED + re.sub(r"\W", "_", name) for place, name in names.items()}
        workbook = markup.with_column_names(workbook, sheet.tab, words)
        where = ", ".join(f"{name} is column {letters_of(p)}" for p, name in names.items())
        _log.info("%s: the sheet has no header, and gets none: %s", out, where)
    if changed and formulas.has_formulas(package):
        if not package.is_set("calcPr", "fullCalcOnLoad"):
            workbook = markup.with_recalculation(workbook)
        # LibreOffice and pandas would show the old values, whatever the workbook asks.
        stale = formulas.dependents(package, sheet.tab, changed)
    parts[package.main_part] = [workbook]
    if count := sum(len(places) for lines in stale.values() for places in lines.values()):
        _log.warning(
            "%s: %d formula(s) read the new cells, and have no value until a spreadsheet opens it",
            out,
            count,
        )
    for tab in stale.keys() - {sheet.tab}:
        parts[tab.part] = markup.with_cells(package.xml(tab.part).decode(), {}, stale[tab])

    text = markup.with_dimension(package.xml(sheet.tab.part).decode(), max(changed, default=0))
    new = range(min(names, default=0), max(names, default=-1) + 1)
    if header_line and names and len(names) == len(new):
        text = markup.with_wider_ranges(text, header_line, new, about)
        for part in package.related(sheet.tab.part, "table").values():
            table = package.xml(part).decode()
            wider = markup.with_wider_ranges(table, header_line, new, about)
            if wider != table and "tableType" not in table:  # a query decides its own columns
                parts[part] = [markup.with_table_columns(wider, [names[p] for p in new])]
    parts[sheet.tab.part] = markup.with_cells(text, cells, stale.get(sheet.tab, {}))
    return parts
