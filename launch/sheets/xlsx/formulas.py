"""Which formulas depend on given cells, directly or through others.

It errs towards too many: of each column, it keeps only the first and the last line that changed.
It does not follow INDIRECT or OFFSET, which spreadsheets calculate anew at each opening.
"""

import collections
import contextlib
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from launch.sheets.xlsx.areas import Area, area_of
from launch.sheets.xlsx.package import Package, Tab
from launch.sheets.xlsx.reading import array_of, cells_of

_CORNER = r"\$?[A-Z]{1,3}\$?\d+"
_MENTION = re.compile(
    r'"[^"]*"'  # text, in which nothing is a reference
    r"|(?:(?P<sheet>'(?:[^']|'')+'|[\w.]++(?::[\w.]++)?)!)?"
    rf"(?:(?P<area>{_CORNER}(?::{_CORNER})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w(\[])"
    r"|(?P<name>[\w.\\]++|(?=\[\D))(?P<columns>\[(?:[^\[\]]|\[[^\[\]]*\])*+\])?)"
)
_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_MOST_PASSES = 20  # after which a chain that still grows is taken to reach every formula

Reference = tuple[str, Area]  # with its sheet's title in lower case, or nothing for any sheet
Cells = dict[Tab, dict[int, set[int]]]  # places, by sheet and line


class _Formula(NamedTuple):
    tab: Tab
    line: int
    place: int
    references: list[Reference]


class _Table(NamedTuple):
    sheet: str
    area: Area
    columns: list[str]


def has_formulas(package: Package) -> bool:
    """Whether any sheet has one."""
    return any(_HAS_FORMULA.search(package.xml(tab.part)) for tab in package.tabs)


def dependents(package: Package, tab: Tab, changed: Mapping[int, range]) -> Cells:
    """The formulas of all sheets whose values may change with these cells.

    Args:
      package: The workbook.
      tab: The sheet of the cells.
      changed: Their lines, by their place in a row.
    """
    spans = {(tab.title.lower(), place): lines for place, lines in changed.items()}
    found: Cells = collections.defaultdict(lambda: collections.defaultdict(set))
    left = list(_Finder(package).formulas())
    for passes in range(_MOST_PASSES + 1):
        others = []
        for formula in left:
            if passes < _MOST_PASSES and not _reads(formula, spans):
                others.append(formula)
                continue
            line, column = formula.line, (formula.tab.title.lower(), formula.place)
            found[formula.tab][line].add(formula.place)
            lines = spans.get(column, range(line, line + 1))
            spans[column] = range(min(lines.start, line), max(lines.stop, line + 1))
        if len(others) == len(left):
            break
        left = others[::-1]  # a chain may run up a column as well as down
    return found


def _reads(formula: _Formula, spans: Mapping[tuple[str, int], range]) -> bool:
    return any(
        place in area.places
        and sheet in ("", title)
        and area.lines.start < lines.stop
        and lines.start < area.lines.stop
        for sheet, area in formula.references
        for (title, place), lines in spans.items()
    )


class _Finder:
    """Finds formulas, and the cells for which a workbook's names and tables stand in them."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._tables = {}
        for tab in package.tabs:
            for table in map(package.parsed, package.related(tab.part, "table").values()):
                names = [c.get("name", "").lower() for c in table.iterfind(".//{*}tableColumn")]
                self._tables[table.get("displayName", "").lower()] = _Table(
                    tab.title.lower(), area_of(table.attrib["ref"]), names
                )
        self._names: dict[str, list[Reference]] = collections.defaultdict(list)
        for name in package.main.iterfind("{*}definedNames/{*}definedName"):
            self._names[name.get("name", "").lower()] += list(self._references(name.text or "", ""))

    def formulas(self) -> Iterator[_Formula]:
        for tab in self._package.tabs:
            if _HAS_FORMULA.search(self._package.xml(tab.part)):
                yield from self._formulas_of(tab)

    def _formulas_of(self, tab: Tab) -> Iterator[_Formula]:
        line, shared = 0, {}
        arrays: list[tuple[Area, list[Reference]]] = []
        elements = self._package.elements(tab.part, depth=2)
        for row in (element for element in elements if element.tag.endswith("}row")):
            line = int(row.get("r") or line + 1)
            arrays = [(area, read) for area, read in arrays if line in area.lines]
            for place, *_, formula in cells_of(row):
                if formula is None:
                    spilled = (read for area, read in arrays if place in area.places)
                    yield from (_Formula(tab, line, place, read) for read in spilled)
                    continue
                references = list(self._references(formula.text or "", tab.title.lower()))
                if area := array_of(formula):
                    arrays.append((area, references))
                if formula.get("t") == "shared":  # spelt once, and shifted for each other cell
                    if formula.text:
                        block = area_of(formula.get("ref", "A1"))
                        shared[formula.get("si")] = [(s, _swept(a, block)) for s, a in references]
                    references = shared.get(formula.get("si"), [])
                yield _Formula(tab, line, place, references)

    def _references(self, formula: str, home: str) -> Iterator[Reference]:
        for found in _MENTION.finditer(formula):
            name, columns = (found["name"] or "").lower(), (found["columns"] or "").lower()
            if found["area"]:
                sheet = (found["sheet"] or home).strip("'").replace("''", "'").lower()
                with contextlib.suppress(ValueError):  # a name such as ZZZ1, past the last column
                    yield "" if ":" in sheet else sheet, area_of(found["area"])
            elif name in self._tables:
                yield _columns_of(self._tables[name], columns)
            elif columns and not name:  # inside a table, its name may be left out
                yield from (
                    _columns_of(t, columns) for t in self._tables.values() if t.sheet == home
                )
            else:
                yield from self._names.get(name, ())


def _swept(area: Area, block: Area) -> Area:
    """All that a reference covers as its formula is copied over a block."""
    lines, places = (range(a.start, a.stop + len(b) - 1) for a, b in zip(area, block, strict=True))
    return Area(lines, places)


def _columns_of(table: _Table, brackets: str) -> Reference:
    """Of a reference such as Sales[[#This Row],[price]]."""
    (lines, places), brackets = table.area, brackets.replace("[@", "[")
    named = [p for p, name in zip(places, table.columns, strict=False) if f"[{name}]" in brackets]
    return table.sheet, Area(lines, range(named[0], named[-1] + 1) if named else places)
