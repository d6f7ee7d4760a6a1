"""A workbook's sheets, as rows of the text that each cell shows."""

import dataclasses
import datetime
import functools
import io
import itertools
import logging
import math
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from launch.data.files import too_large
from launch.runtime.errors import UserError, suggest
from launch.sheets.delimited import Row
from launch.sheets.xlsx.areas import MAX_COLUMNS, MAX_ROWS, Area, area_of, letters_of, place_of
from launch.sheets.xlsx.dates import serial_of
from launch.sheets.xlsx.format_codes import UnknownFormat
from launch.sheets.xlsx.formats import NumberFormat
from launch.sheets.xlsx.package import Package, Tab, is_true, text_of, unescaped

MAX_CELLS = 20_000_000  # with the empty ones, which take no room in the file
ADDED = "added."  # starts the name that a column of ours gets in place of a header
_WHOLE_COLUMN = re.compile(r"!\$([A-Z]{1,3}):\$\1$")
_REMEMBERED_CELLS = 2**15
_DIGITS = "0123456789"
# A cell, a function, or sums. Programs such as pandas also save text like "=) nice" as a formula.
_COMPUTES = re.compile(r"[A-Z]\$?\d|[A-Za-z]\(|\w\[|^[\d\s.+\-*/^()]*\d\)*$")
_NOT_CALCULATED = (
    "holds a formula that has not been calculated. Open the workbook in a spreadsheet, "
    "recalculate it (in LibreOffice, with Ctrl+Shift+F9), and save it"
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, RuntimeError)
_NONSENSE = (LookupError, ValueError, OverflowError)

Position = tuple[int, int]  # a line, and a place in its row
_Doubtful = dict[Position, tuple[str, str | None]]  # formulas that store 0 or nothing, with that


class Kind(NamedTuple):
    """What a cell is, apart from its value."""

    holds: str = ""  # "text", "number" or "truth"; nothing in an empty cell
    style: int = 0
    is_formula: bool = False


@dataclasses.dataclass(frozen=True, eq=False)
class Worksheet:
    """One sheet of a workbook.

    Attributes:
      package: The workbook.
      tab: The sheet's name, and its part.
      formats: The number format of each style, or None for one that we cannot show.
      rows: One for each line, down to the last that shows anything.
      kinds: Of the cells of each of those lines, by their places.
      faults: For each cell whose text is not what the user sees, the reason.
      covered: The cells that lie under a merged one.
      merged_into: For those of them that show another line's cell, that line.
      hidden_lines: Those of `rows` that are hidden, or filtered out.
      hidden_places: The hidden columns.
      numbers: What each cell holds whose number has a format, by place and line.
      column_styles: By place, those that whole columns have.
      spilled: The cells of `rows` that an array formula fills, though only its first has it.
    """

    package: Package
    tab: Tab
    formats: Mapping[int, NumberFormat | None]
    rows: list[Row] = dataclasses.field(default_factory=list)
    kinds: dict[int, Mapping[int, Kind]] = dataclasses.field(default_factory=dict)
    faults: dict[Position, str] = dataclasses.field(default_factory=dict)
    covered: set[Position] = dataclasses.field(default_factory=set)
    merged_into: dict[Position, int] = dataclasses.field(default_factory=dict)
    hidden_lines: set[int] = dataclasses.field(default_factory=set)
    hidden_places: set[int] = dataclasses.field(default_factory=set)
    numbers: dict[int, dict[int, float]] = dataclasses.field(default_factory=dict)
    column_styles: dict[int, int] = dataclasses.field(default_factory=dict)
    spilled: set[Position] = dataclasses.field(default_factory=set)

    def text(self, line: int, place: int) -> str:
        """What a cell shows."""
        cells = self.rows[line - 1].cells
        return cells[place] if place < len(cells) else ""

    def kind(self, line: int, place: int) -> Kind:
        """What a cell is. One that the file does not list is empty, in its column's style."""
        kind = self.kinds.get(line, {}).get(place) or Kind(style=self.column_styles.get(place, 0))
        return kind._replace(is_formula=True) if (line, place) in self.spilled else kind

    def value(self, line: int, place: int) -> object:
        """The number, date, time or duration behind a cell's format. None if it has no format."""
        line = self.merged_into.get((line, place), line)
        if (number := self.numbers.get(place, {}).get(line)) is None:
            return None
        number_format = self.formats[self.kind(line, place).style]
        try:
            return number_format.value_of(number) if number_format else None
        except OverflowError:
            return None

    def obstacle(self, line: int, place: int) -> str:
        """Why a cell cannot be written, or nothing. One may look empty, and not be."""
        kind = self.kind(line, place)
        if (line, place) in self.covered:
            return "the cell is merged into another"
        if kind.is_formula:
            return "the cell holds a formula"
        is_unseen = kind.holds and not self.text(line, place)
        return "the cell holds a value that its format hides" if is_unseen else ""

    def added_columns(self) -> dict[int, str]:
        """The names, by place, of those that an earlier run added where there was no header."""
        own = f"{{*}}definedNames/{{*}}definedName[@localSheetId='{self.tab.number}']"
        names = ((name.attrib["name"], name.text or "") for name in self.package.main.iterfind(own))
        return {
            place_of(column[1]): name.removeprefix(ADDED)
            for name, reference in names
            if name.startswith(ADDED) and (column := _WHOLE_COLUMN.search(reference))
        }

    def describe_fault(self, line: int, place: int) -> str:
        """A sentence about one of `faults`."""
        return f"the cell {letters_of(place)}{line} {self.faults[line, place]}"


def read_worksheets(path: Path, limit: int, shown_as: Path, title: str = "") -> list[Worksheet]:
    """Each visible sheet that holds anything.

    Args:
      path: The workbook.
      limit: On its size in bytes, unpacked.
      shown_as: The path to name in messages.
      title: If given, only this sheet is read, even if it is hidden. It may be a number from 1.
    """
    try:
        if path.stat().st_size > limit:
            raise too_large(shown_as, limit)
        archive = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(shown_as, limit, unpacked=True)
        package = Package(archive)
        reader = _Reader(package, shown_as)
        sheets = [reader.read(tab) for tab in _chosen(package.tabs, title, shown_as)]
    except FileNotFoundError:
        raise UserError(f"{shown_as}: no such file") from None
    except _DAMAGE + _NONSENSE as error:
        raise UserError(
            f"{shown_as}: not an .xlsx workbook that can be read ({error}). "
            "Save it again as .xlsx with no password, or as CSV"
        ) from None
    if filled := [sheet for sheet in sheets if sheet.rows]:
        return filled
    if title:
        raise UserError(f"{shown_as}: the sheet {title} is empty")
    hidden = ", ".join(tab.title for tab in package.tabs if tab.is_hidden)
    but = f", but for hidden sheets: {hidden}" if hidden else ""
    raise UserError(f"{shown_as}: the file is empty{but}")


def _chosen(tabs: list[Tab], title: str, path: Path) -> list[Tab]:
    visible = [tab for tab in tabs if not tab.is_hidden]
    if not title:
        return visible
    named = [tab for tab in tabs if tab.title.strip().casefold() == title.strip().casefold()]
    numbered = [tab for number, tab in enumerate(visible, 1) if str(number) == title]
    if not named and not numbered:
        titles = [tab.title for tab in tabs]
        raise UserError(f"{path}: no sheet is named {title!r}. {suggest(title, titles)}")
    return (named or numbered)[:1]


class _Formats(dict[int, NumberFormat | None]):
    """Compiles a style's format when it is first asked for."""

    def __init__(self, package: Package) -> None:
        self.codes = dict(enumerate(package.format_codes()))
        self.is_1904 = package.is_set("workbookPr", "date1904")

    def __missing__(self, style: int) -> NumberFormat | None:
        try:
            self[style] = NumberFormat(self.codes.get(style, "General"), self.is_1904)
        except UnknownFormat:
            self[style] = None
        return self[style]


class _Reader:
    """Holds what a workbook's sheets share."""

    def __init__(self, package: Package, path: Path) -> None:
        self._package, self._path = package, path
        self._texts, self._formats = package.shared_texts(), _Formats(package)
        self._cell_count = 0
        self._show_number = functools.lru_cache(_REMEMBERED_CELLS)(self._show)  # dates recur
        # Most rows have the same kinds of cells, and so share one mapping.
        self._known_kinds: dict[tuple, Mapping[int, Kind]] = {}

    def read(self, tab: Tab) -> Worksheet:
        sheet, line = Worksheet(self._package, tab, self._formats), 0
        doubtful: _Doubtful = {}
        arrays: list[Area] = []
        for element in self._package.elements(tab.part, depth=2):
            name = element.tag.rpartition("}")[2]
            if name == "row":
                line = int(element.get("r") or line + 1)
                self._add_row(sheet, line, element, doubtful, arrays)
            elif name == "mergeCell":
                self._merge(sheet, area_of(element.attrib["ref"]))
            elif name == "col":
                first, last = int(element.attrib["min"]), int(element.attrib["max"])
                places = range(max(first, 1) - 1, min(last, MAX_COLUMNS))
                sheet.hidden_places.update(places if _is_hidden(element) else ())
                if style := int(element.get("style") or 0):
                    sheet.column_styles.update(dict.fromkeys(places, style))
        for lines, places in arrays:
            lines = range(lines.start, min(lines.stop, len(sheet.rows) + 1))
            self._count(len(lines) * len(places))
            sheet.spilled.update(itertools.product(lines, places))
        self._find_uncalculated(sheet, doubtful)
        return sheet

    def _count(self, cells: int) -> None:
        self._cell_count += cells
        if self._cell_count > MAX_CELLS:
            raise UserError(f"{self._path}: the workbook is past the limit of {MAX_CELLS:,} cells")

    def _add_row(
        self, sheet: Worksheet, line: int, row: Element, doubtful: _Doubtful, arrays: list[Area]
    ) -> None:
        if not len(sheet.rows) < line <= MAX_ROWS:
            raise ValueError(f"row {line} is out of place")
        texts: list[str] = []
        kinds = []
        for place, cell_type, style, value, formula in cells_of(row):
            holds, text = "", ""
            if value:
                show = self._show_number if cell_type == "n" else self._show
                holds, text = show(cell_type, style, value)
            number_format = self._formats[style] if holds == "number" else None
            if value and number_format and not number_format.is_general:
                number = self._serial(value) if cell_type == "d" else float(value)
                if math.isfinite(number):
                    sheet.numbers.setdefault(place, {})[line] = number
            if formula is not None and (area := array_of(formula)):
                arrays.append(area)
            if holds == "number" and not number_format:
                sheet.faults[line, place] = (
                    f"has the number format {self._formats.codes[style]}, which we cannot show. "
                    "Give it another format, or save the sheet as CSV"
                )
            if formula is not None and (value == "0" or not (value or cell_type == "str")):
                doubtful[line, place] = formula.text or "", value
                text = text or f"={formula.text or ''}"
            kinds.append((place, holds, style, formula is not None))
            if text:
                if place < len(texts):
                    raise ValueError(f"a cell of row {line} is out of place")
                texts += [""] * (place - len(texts))
                texts.append(text)
        if not "".join(texts).strip():
            return
        self._count(len(texts) + line - len(sheet.rows))
        sheet.rows.extend(Row(blank, ()) for blank in range(len(sheet.rows) + 1, line))
        sheet.rows.append(Row(line, tuple(texts)))
        if (key := tuple(kinds)) not in self._known_kinds:
            self._known_kinds[key] = {kind[0]: Kind(*kind[1:]) for kind in kinds}
        sheet.kinds[line] = self._known_kinds[key]
        if is_true(row.get("hidden")):
            sheet.hidden_lines.add(line)

    def _show(self, cell_type: str, style: int, value: str) -> tuple[str, str]:
        """What a cell holds, and its text."""
        number_format = self._formats[style]
        if cell_type == "b":
            return "truth", "TRUE" if is_true(value) else "FALSE"
        if cell_type not in ("n", "d"):
            text = self._texts[int(value)] if cell_type == "s" else value
            return "text" if text else "", number_format.show_text(text) if number_format else text
        if not number_format or (number_format.is_general and (cell_type == "d" or _is_id(value))):
            return "number", value
        number = self._serial(value) if cell_type == "d" else float(value)
        return "number", number_format.show(number) if math.isfinite(number) else "#NUM!"

    def _serial(self, iso: str) -> float:
        """Strict workbooks spell dates and times out."""
        if "-" not in iso[:5]:
            iso = f"{'1904-01-01' if self._formats.is_1904 else '1899-12-30'}T{iso.lstrip('T')}"
        moment = datetime.datetime.fromisoformat(iso).replace(tzinfo=None)
        return serial_of(moment, self._formats.is_1904)

    def _merge(self, sheet: Worksheet, area: Area) -> None:
        """A cell that spans several rows is seen in each of them."""
        lines = range(area.lines.start, min(area.lines.stop, len(sheet.rows) + 1))
        first = area.places.start
        self._count(len(lines) * area.places.stop)
        sheet.covered.update((line, place) for line in lines for place in area.places)
        sheet.covered.discard((lines.start, first))
        for line in lines[1:]:
            if cells := list(sheet.rows[line - 1].cells):
                cells += [""] * (first + 1 - len(cells))
                cells[first] = sheet.text(lines.start, first)
                sheet.rows[line - 1] = Row(line, tuple(cells))
                sheet.merged_into[line, first] = lines.start

    def _find_uncalculated(self, sheet: Worksheet, doubtful: _Doubtful) -> None:
        """A program that cannot calculate stores no value, or stores 0 and asks Excel to."""
        if not doubtful:
            return
        asks = self._package.is_set("calcPr", "fullCalcOnLoad")
        calculated = {
            place
            for line, kinds in sheet.kinds.items()
            for place, kind in kinds.items()
            if kind.is_formula and (line, place) not in doubtful
        }
        as_text = []
        for (line, place), (formula, value) in doubtful.items():
            if not value and formula and not _COMPUTES.search(formula):
                as_text.append(line)
            elif not value or (asks and place not in calculated):
                sheet.faults[line, place] = _NOT_CALCULATED
        if as_text:
            logging.getLogger(__name__).warning(
                "%s: %d cell(s) that start with = compute nothing, and are read as text "
                "(first: line %d)",
                self._path,
                len(as_text),
                as_text[0],
            )


def _is_hidden(column: Element) -> bool:
    return is_true(column.get("hidden")) or float(column.get("width", 1)) == 0


def _is_id(value: str) -> bool:
    """Whole numbers keep every digit that the file has, even past a spreadsheet's 15."""
    return value.isdigit() and value[0] != "0"


def array_of(formula: Element) -> Area | None:
    """The block of several cells that a formula fills, though only the first of them has it."""
    is_array = formula.get("t") in ("array", "dataTable") and ":" in formula.get("ref", "")
    return area_of(formula.attrib["ref"]) if is_array else None


def cells_of(row: Element) -> Iterator[tuple[int, str, int, str | None, Element | None]]:
    """Each cell's place, type, style, stored value and formula."""
    cell_tag, value_tag, formula_tag, inline_tag = _tags_in(row.tag)
    place = -1
    for cell in row.findall(cell_tag):
        reference, cell_type = cell.get("r"), cell.get("t", "n")
        place = place_of(reference.rstrip(_DIGITS)) if reference else place + 1
        value = cell.findtext(value_tag)
        if cell_type == "inlineStr" and (inline := cell.find(inline_tag)) is not None:
            value = text_of(inline)
        elif cell_type == "str" and value:
            value = unescaped(value)
        yield place, cell_type, int(cell.get("s") or 0), value, cell.find(formula_tag)


@functools.cache
def _tags_in(row_tag: str) -> list[str]:
    return [row_tag.removesuffix("row") + name for name in ("c", "v", "f", "is")]
