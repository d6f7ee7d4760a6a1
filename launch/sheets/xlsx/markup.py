"""Changes to the XML of a workbook's parts, made in the text so that all else stays as it is.

Parsing a part and writing it again would rename the prefixes of its namespaces, to which Excel
refers in the values of attributes.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from etils import epy

from launch.sheets.xlsx.areas import area_of, letters_of, place_of
from launch.sheets.xlsx.package import Tab

with epy.lazy_imports():
    from xml.sax import saxutils  # it imports all of urllib

MAX_CHARACTERS = 2**15 - 1  # of a cell, in Excel
# XML cannot hold control characters, so Excel writes _x001B_, and that text as _x005F_x001B_.
_NEEDS_ESCAPE = re.compile(
    r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
)
_NO_MARKUP = r"<!--.*?-->|<!\[CDATA\[.*?\]\]>"
_REFERENCE = re.compile(r"""\sr\s*=\s*["']([A-Za-z]*)([0-9]*)""")
_LAST_CELL = re.compile(r'.*(?=<c r="([A-Z]+))', re.DOTALL)
_LAST_COLUMN = re.compile(r"""(?<=\sref=["'])([^"':]*):([A-Z]+)(?=[0-9]+["'])""")

Value = str | float | bool


class Cell(NamedTuple):
    """A cell to write. Text is never taken for a formula, and empty text clears the cell."""

    value: Value
    style: int = 0


def _element(name: str) -> re.Pattern[str]:
    """Matches an element that holds none of its own name, or else a comment, with no `tag`."""
    content = rf"(?:[^<]++|{_NO_MARKUP}|<(?!/(?P=prefix){name}\s*>))*+"
    return re.compile(
        rf"{_NO_MARKUP}|(?P<tag><(?P<prefix>[\w.-]+:|){name}(?:\s[^>]*?)?)"
        rf"(?:/>|>(?P<content>{content})</(?P=prefix){name}\s*>)",
        re.DOTALL,
    )


_ROW, _CELL, _VALUE = _element("row"), _element("c"), _element("v")
_NAMES, _NAME = _element("definedNames"), _element("definedName")


def cell_markup(line: int, place: int, cell: Cell, prefix: str = "") -> str:
    """The element of one cell, whose names have this prefix."""
    value, style = cell
    tag = f'<{prefix}c r="{letters_of(place)}{line}"' + (f' s="{style}"' if style else "")
    if isinstance(value, bool):
        return f'{tag} t="b"><{prefix}v>{value:d}</{prefix}v></{prefix}c>'
    if not isinstance(value, str):
        return f"{tag}><{prefix}v>{repr(value).removesuffix('.0')}</{prefix}v></{prefix}c>"
    if not value:
        return f"{tag}/>"
    if len(value) > MAX_CHARACTERS:
        raise ValueError(f"a cell holds at most {MAX_CHARACTERS:,} characters")
    text = _NEEDS_ESCAPE.sub(_escaped, value)
    inline = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
    return f'{tag} t="inlineStr">{inline}</{prefix}c>'


def _escaped(found: re.Match[str]) -> str:
    return saxutils.escape(found[0]) if found[0] in "&<>" else f"_x{ord(found[0]):04X}_"


def with_cells(
    sheet: str, cells: Mapping[int, Mapping[int, Cell]], stale: Mapping[int, Collection[int]]
) -> Iterator[str]:
    """A sheet's markup, piece by piece.

    Args:
      sheet: Its markup as it was.
      cells: Those to write, by place and line. The sheet has a row for each of these lines.
      stale: By line, the places of formulas that are to lose their stored values.
    """
    line = copied = 0
    for row in _ROW.finditer(sheet):
        if not row["tag"]:
            continue
        numbered = _REFERENCE.search(row["tag"])
        line = int(numbered[2]) if numbered else line + 1
        new = {place: column[line] for place, column in cells.items() if line in column}
        if new or line in stale:
            yield sheet[copied : row.start()]
            yield _row_with(row, line, new, stale.get(line, ()))
            copied = row.end()
    yield sheet[copied:]


def _row_with(
    row: re.Match[str], line: int, new: Mapping[int, Cell], stale: Collection[int]
) -> str:
    prefix, content, place, end = row["prefix"], row["content"] or "", -1, 0
    # Most new cells go at a row's end, and then only its last cell need be looked at.
    last = _LAST_CELL.match(content) if "<!" not in content else None
    start = last.end() if last and place_of(last[1]) <= min((*new, *stale)) else 0
    cells = {-1: content[:start]}
    for cell in _CELL.finditer(content, start):
        if cell["tag"]:
            named = _REFERENCE.search(cell["tag"])
            place, end = place_of(named[1]) if named else place + 1, cell.end()
            cells[place] = _without_value(cell) if place in stale else cell[0]
    cells |= {place: cell_markup(line, place, cell, prefix) for place, cell in new.items()}
    tag = _without(row["tag"], "spans")  # which only hints at the row's width
    return f"{tag}>{''.join(map(cells.__getitem__, sorted(cells)))}{content[end:]}</{prefix}row>"


def _without(tag: str, attribute: str) -> str:
    return re.sub(rf"""\s{attribute}=["'][^"']*["']""", "", tag) if attribute in tag else tag


def _without_value(cell: re.Match[str]) -> str:
    tag = _without(_without(cell["tag"], "t"), "vm")
    return f"{tag}>{_VALUE.sub('', cell['content'] or '')}</{cell['prefix']}c>"


def with_dimension(sheet: str, last_place: int) -> str:
    """Widens the area that a sheet says it uses, outside which some programs read nothing."""

    def widened(found: re.Match[str]) -> str:
        lines, places = area_of(found[2])
        last = letters_of(max(places[-1], last_place))
        return f"{found[1]}{letters_of(places[0])}{lines[0]}:{last}{lines[-1]}"

    return re.sub(r"""(<(?:\w+:)?dimension\s+ref=["'])([^"']+)""", widened, sheet, count=1)


def with_wider_ranges(part: str, header_line: int, added: range, about: int) -> str:
    """Takes added columns into a table or a filter that ends beside them, to be sorted with it.

    One that starts to the right of the column that they are `about` is another table.
    """

    def widened(tag: re.Match[str]) -> str:
        found = _LAST_COLUMN.search(tag[0])
        if not found or place_of(found[2]) != added.start - 1:
            return tag[0]
        corner = area_of(found[1])
        if corner.lines.start != header_line or corner.places.start > about:
            return tag[0]
        return _LAST_COLUMN.sub(rf"\1:{letters_of(added[-1])}", tag[0])

    return re.sub(r"<(?:\w+:)?(?:table|autoFilter)\s[^>]*>", widened, part)


def with_table_columns(table: str, names: Sequence[str]) -> str:
    """A table's part lists its columns, which must be those of its header."""
    taken = re.findall(r"""<(?:\w+:)?tableColumn\b[^>]*?\sid=["'](\d+)""", table)

    def extended(columns: re.Match[str]) -> str:
        prefix = columns["prefix"]
        more = "".join(
            f'<{prefix}tableColumn id="{number}" name={saxutils.quoteattr(name)}/>'
            for number, name in enumerate(names, max(map(int, taken)) + 1)
        )
        tag = f'<{prefix}tableColumns count="{len(taken) + len(names)}">'
        return f"{tag}{columns['content']}{more}</{prefix}tableColumns>"

    return _element("tableColumns").sub(lambda c: extended(c) if c["tag"] else c[0], table)


def with_recalculation(workbook: str) -> str:
    """Asks Excel to calculate every formula when it opens the workbook."""
    if settings := re.search(r"<(?:\w+:)?calcPr\b[^>]*?(?=/?>)", workbook):
        tag = _without(settings[0], "fullCalcOnLoad") + ' fullCalcOnLoad="1"'
        return workbook[: settings.start()] + tag + workbook[settings.end() :]
    last = _last_end(workbook, "sheets|functionGroups|externalReferences|definedNames")
    return f'{workbook[: last.end()]}<{last[1]}calcPr fullCalcOnLoad="1"/>{workbook[last.end() :]}'


def with_formats(styles: str, numbers: Sequence[int]) -> str:
    """Adds a style for each of these built-in number formats, after the workbook's own."""

    def extended(listed: re.Match[str]) -> str:
        prefix, content = listed["prefix"], listed["content"] or ""
        content += "".join(
            f'<{prefix}xf numFmtId="{number}" fontId="0" fillId="0" borderId="0" '
            'applyNumberFormat="1"/>'
            for number in numbers
        )
        count = len(re.findall(rf"<{prefix}xf\b", content))
        return f'<{prefix}cellXfs count="{count}">{content}</{prefix}cellXfs>'

    return _element("cellXfs").sub(lambda f: extended(f) if f["tag"] else f[0], styles)


def with_column_names(workbook: str, tab: Tab, names: Mapping[int, str]) -> str:
    """Names columns of a sheet, by place. A spreadsheet keeps track of them as they move."""
    last = _last_end(workbook, "sheets|functionGroups|externalReferences")
    prefix, title = last[1], saxutils.escape(tab.title.replace("'", "''"))
    new = "".join(
        f'<{prefix}definedName name="{name}" localSheetId="{tab.number}">'
        f"'{title}'!${letters_of(place)}:${letters_of(place)}</{prefix}definedName>"
        for place, name in names.items()
    )
    old = next((found for found in _NAMES.finditer(workbook) if found["tag"]), None)
    start, end = old.span() if old else (last.end(), last.end())
    kept = "".join(
        name[0]
        for name in _NAME.finditer(workbook, start, end)
        # One is left behind when its column is deleted, and no two may be alike.
        if not any(f'"{n}"' in name[0] and f'Id="{tab.number}"' in name[0] for n in names.values())
    )
    listed = f"<{prefix}definedNames>{kept}{new}</{prefix}definedNames>"
    return workbook[:start] + listed + workbook[end:]


def _last_end(workbook: str, names: str) -> re.Match[str]:
    """The standard fixes an order, so a new element follows the last of those that go before it."""
    *_, last = re.finditer(rf"<(?=/|[^>]*/>)/?(\w+:|)(?:{names})\b[^>]*>", workbook)
    return last
