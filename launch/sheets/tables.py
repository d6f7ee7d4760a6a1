"""Reading tables as people save them: CSV, TSV or .xlsx. Every cell stays text."""

import collections
import itertools
import logging
import types
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from launch.data import files
from launch.runtime.errors import UserError
from launch.sheets import delimited
from launch.sheets.delimited import Row
from launch.sheets.headers import find_header, lone_header
from launch.sheets.layouts import Layout, is_number
from launch.sheets.xlsx.reading import Worksheet, read_worksheets

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_LINES_TO_SNIFF = 200
_FENCE = "```"  # around a table that was copied from Markdown
_log = logging.getLogger(__name__)


class Contents(NamedTuple):
    """A file before its columns are known: either text, or a workbook's sheets."""

    path: Path  # to name in messages
    text: str = ""
    sheets: Mapping[str, Worksheet] = types.MappingProxyType({})


class Original(NamedTuple):
    """What it takes to write a table back as it was."""

    path: Path
    rows: Sequence[Row]  # titles, header and blank rows too, with the spaces around cells
    delimiter: str = ""  # none in a workbook, or with one column
    declares_delimiter: bool = False  # by a line `sep=`
    quoted: bool = True  # or else quotes are ordinary characters
    sheet: Worksheet | None = None


class Table(NamedTuple):
    """With all its columns. A file with no header gets the layout's."""

    header: tuple[str, ...]
    places: list[int]  # of the layout's columns; past the header's end for an absent one
    rows: list[Row]  # those of data
    original: Original
    header_line: int | None = None

    def all_selected(self) -> list[Row]:
        """The layout's cells of each row. Refuses one that a workbook does not tell us."""
        if (sheet := self.original.sheet) and sheet.faults:
            read = ((row.line, place) for row in self.rows for place in self.places)
            if faulty := next((cell for cell in read if cell in sheet.faults), None):
                raise UserError(f"{self.original.path}: {sheet.describe_fault(*faulty)}")
        return [_select(row, self.places) for row in self.rows]

    def selected(self) -> list[Row]:
        """The layout's cells of each row in which any is filled."""
        return [row for row in self.all_selected() if any(row.cells)]


def read_contents(
    path: Path, limit: int | None = None, shown_as: Path | None = None, sheet: str = ""
) -> Contents:
    """The limit is in bytes, and holds for the unpacked size too. `sheet` picks one by name."""
    name = shown_as or path
    if path.suffix.lower() == ".xlsx":
        sheets = read_worksheets(path, limit or files.MAX_FILE_BYTES, name, sheet)
        return Contents(name, sheets={each.tab.title: each for each in sheets})
    if sheet:
        raise UserError(f"{name}: --sheet is for .xlsx workbooks, and this file is none")
    return Contents(name, files.read_text(path, limit))


def read_whole_table(path: Path, layout: Layout, sheet: str = "") -> Table:
    """`read_contents`, and then `table_of`."""
    return table_of(read_contents(path, sheet=sheet), layout)


def original_of(contents: Contents, layout: Layout) -> Original:
    """All the rows: of the sheet, or by the delimiter, that has the layout's header if any does."""
    return _choose_sheet(contents, layout) if contents.sheets else _split(contents, layout)


def table_of(contents: Contents, layout: Layout) -> Table:
    """A header, in any letter case, may order the columns and add others. Above it is a title.

    With no header, the table has just the needed columns, in their order, unless they are numbers.
    """
    original = original_of(contents, layout)
    rows = delimited.stripped(original.rows)
    if header := find_header(rows[:_LINES_TO_SNIFF], layout):
        table = under_header(header, rows, original, layout)
        log_title(table)
    elif header := lone_header(rows, layout):
        table = without_header(rows[1:], original, layout)._replace(header_line=header.line)
    else:
        table = without_header(rows, original, layout)
    if contents.text and not layout.prose:
        _check_single_lines(table)
    return table._replace(original=checked(original, layout))


def checked(original: Original, layout: Layout) -> Original:
    """Refuses rows that stray quotes have swallowed. A lone column loses its delimiter."""
    if not original.sheet and layout.quotes == "auto":
        delimited.check_no_rows_swallowed(
            original.path,
            original.rows,
            original.delimiter,
            prose=layout.prose,
            advice=layout.quotes_advice,
        )
    is_split = any(cells[1:] and "".join(cells).strip() for _, cells in original.rows)
    return original if is_split or original.declares_delimiter else original._replace(delimiter="")


def log_title(table: Table) -> None:
    """Counts the rows above the header, which are not read."""
    above = itertools.takewhile(
        lambda row: row.line < (table.header_line or 0), table.original.rows
    )
    if title := delimited.stripped(list(above)):
        _log.info("%s: took %d row(s) above the header as a title", table.original.path, len(title))


def has_header(contents: Contents, layout: Layout) -> bool:
    """Whether the layout's header is in any sheet, or under any delimiter."""
    return any(find_header(rows, layout) for rows in samples(contents).values())


def samples(contents: Contents) -> dict[str, list[Row]]:
    """The first rows: of each sheet, or else as each possible delimiter splits them."""
    if contents.sheets:
        return {title: _sample_of(sheet) for title, sheet in contents.sheets.items()}
    declared, text = delimited.take_sep_line(contents.text)
    return {
        delimiter: delimited.sample(text, delimiter, _LINES_TO_SNIFF)
        for delimiter in declared or DELIMITERS
    }


def _sample_of(sheet: Worksheet) -> list[Row]:
    """Without the columns that an earlier run added, where no header tells them from data."""
    width = min(sheet.added_columns(), default=None)
    rows = (Row(line, cells[:width]) for line, cells in sheet.rows if cells)
    return delimited.stripped(list(itertools.islice(rows, _LINES_TO_SNIFF)))


def under_header(header: Row, rows: list[Row], original: Original, layout: Layout) -> Table:
    """The table whose header is this one of the rows, which are stripped."""
    if original.sheet:  # whose rows end at their last filled cell
        header = widened(header, max(len(row.cells) for row in rows))
    path, names = original.path, layout.names(header.cells)
    for column in layout.all:
        if names.count(column) > 1:
            raise UserError(f"{path}, line {header.line}: two columns are named {column}")
    body = [row for row in rows if row.line > header.line and not _repeats(row, header)]
    if body and rows[0].cells[0].startswith(_FENCE) and body[-1].cells == (_FENCE,):
        body.pop()
    if layout.ragged_after and layout.ragged_after in names[:-1]:
        body = [_last_cell_last(row, names.index(layout.ragged_after), len(names)) for row in body]
    for row in body:
        if any(row.cells[len(names) :]):
            raise UserError(
                f"{path}, line {row.line}: more cells than the header has{_quoting(original)}"
            )
    places = [
        names.index(column)
        if column in names
        else _place_by_number(column, len(names), path, layout)
        for column in layout.all
    ]
    return Table(header.cells, places, body, original, header.line)


def widened(row: Row, width: int) -> Row:
    """With empty cells at its end, if it has fewer than this."""
    return Row(row.line, row.cells + ("",) * (width - len(row.cells)))


def usual_width(rows: Sequence[Row], original: Original) -> int:
    """In text, a row with more cells than most may have a stray delimiter. In a sheet it cannot."""
    widths = collections.Counter(len(row.cells) for row in rows)
    if original.sheet:
        return max(widths, default=0)
    return max(widths, key=widths.__getitem__, default=0)


def without_header(rows: list[Row], original: Original, layout: Layout) -> Table:
    """The table of these rows, which are stripped."""
    path, columns = original.path, layout.columns
    added = original.sheet.added_columns() if original.sheet else {}

    def named(names: Sequence[str]) -> tuple[str, ...]:
        header = dict(enumerate(names)) | added
        return tuple(header.get(place, "") for place in range(max(header, default=-1) + 1))

    if all(map(is_number, columns)):
        width = usual_width(rows, original)
        if wider := next((row for row in rows if any(row.cells[width:])), None):
            raise UserError(
                f"{path}, line {wider.line}: more cells than the {width} of other rows"
                f"{_quoting(original)}"
            )
        places = [_place_by_number(column, width, path, layout) for column in layout.all]
        return Table(named([f"column {n + 1}" for n in range(width)]), places, rows, original)
    if layout.needs_header:
        raise no_header(path, layout, ",".join(rows[0].cells) if rows else "")
    for row in rows:
        if any(cell and p not in added for p, cell in enumerate(row.cells) if p >= len(columns)):
            raise UserError(
                f"{path}, line {row.line}: more than {len(columns)} cells{_quoting(original)}. "
                f"With other columns, add a header that names {' and '.join(columns)}"
            )
    return Table(named(columns), list(range(len(layout.all))), rows, original)


def _place_by_number(column: str, width: int, path: Path, layout: Layout) -> int:
    if not is_number(column):
        return width
    if int(column) > width:
        raise UserError(
            f"{path}: there is no column {column}, as the table has only {width}. {layout.advice}"
        )
    return int(column) - 1


def _last_cell_last(row: Row, first_ragged: int, width: int) -> Row:
    cells = list(row.cells)
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if len(cells) <= first_ragged + 1:
        return row
    return Row(row.line, (*(cells[:-1] + [""] * width)[: width - 1], cells[-1]))


def _quoting(original: Original) -> str:
    if not original.delimiter:
        return ""
    name = DELIMITERS.get(original.delimiter, original.delimiter)
    return f". Put quotes around a cell that holds {name}"


def no_header(path: Path, layout: Layout, first_line: str) -> UserError:
    """The refusal of a file whose columns could only be told by their names."""
    return UserError(
        f"{path}: no header names the column{'s' if layout.columns[1:] else ''} "
        f"{' and '.join(layout.columns)}; the first line is {first_line[:80]!r}. {layout.advice}"
    )


def _select(row: Row, places: Sequence[int]) -> Row:
    line, cells = row
    return Row(line, tuple([cells[place] if place < len(cells) else "" for place in places]))


def _repeats(row: Row, header: Row) -> bool:
    """As where files were joined. With one column, the row may as well be data."""
    if len(header.cells) < 2 or row.cells[0].casefold() != header.cells[0].casefold():
        return False
    pairs = itertools.zip_longest(row.cells, header.cells, fillvalue="")
    return all(a.casefold() == b.casefold() for a, b in pairs)


def _check_single_lines(table: Table) -> None:
    """Only a column that is not read may hold a line break."""
    last = table.original.rows[-1]  # it is blank, unless a quote is open at the file's end
    for row in table.original.rows:
        if delimited.runs_over(row if row is last else _select(row, table.places)):
            raise UserError(
                f"{table.original.path}, line {row.line}: a quote is not closed on this line"
            )


def _choose_sheet(contents: Contents, layout: Layout) -> Original:
    """The first that has the header, or else the first."""
    headed = (title for title, rows in samples(contents).items() if find_header(rows, layout))
    return sheet_of(contents, next(headed, next(iter(contents.sheets))))


def sheet_of(contents: Contents, chosen: str) -> Original:
    """One sheet's rows. A warning names the others."""
    if others := [title for title in contents.sheets if title != chosen]:
        _log.warning(
            "%s: read the sheet %s, and not %s. To read another, move it to the front, "
            "or give infer or parse its name with --sheet",
            contents.path,
            chosen,
            ", ".join(others),
        )
    sheet = contents.sheets[chosen]
    return Original(contents.path, sheet.rows, sheet=sheet)


def _split(contents: Contents, layout: Layout) -> Original:
    path, (declared, text) = contents.path, delimited.take_sep_line(contents.text)
    delimiter, quoted = declared or _find_delimiter(contents, layout), True
    if layout.quotes == "stray":
        rows = delimited.split_each_line(text, delimiter)
    elif not layout.prose:
        rows = delimited.split(path, text + "\n", delimiter)
    else:
        try:
            rows, quoted = delimited.split_prose(path, text, delimiter)
        except UserError as error:
            raise UserError(f"{error}. {layout.quotes_advice}") from None
    return Original(path, rows[1:] if declared else rows, delimiter, bool(declared), quoted)


def _find_delimiter(contents: Contents, layout: Layout) -> str:
    """The one that reveals a header, or else the one that splits most rows."""
    split_by = samples(contents)
    headers = {delimiter: find_header(rows, layout) for delimiter, rows in split_by.items()}
    ranks = {delimiter: (row.line, -len(row.cells)) for delimiter, row in headers.items() if row}
    if ranks:
        return min(ranks, key=ranks.__getitem__)
    if layout.needs_header and not all(map(is_number, layout.columns)):
        raise no_header(contents.path, layout, contents.text.strip().partition("\n")[0])
    counts = {
        delimiter: sum(len(row.cells) > 1 for row in rows) for delimiter, rows in split_by.items()
    }
    best, *tied = [
        delimiter for delimiter, count in counts.items() if count == max(counts.values())
    ]
    if tied and counts[best] and best != "\t":  # a tab is never part of a word
        raise UserError(
            f"{contents.path}: cannot tell whether {DELIMITERS[best]} or {DELIMITERS[tied[0]]} "
            f"separate the columns; add a first line sep={best} or sep={tied[0]}"
        )
    return best
