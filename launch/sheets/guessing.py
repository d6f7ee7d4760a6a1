"""Reading a table whose columns may have any names, or none: its sheet, delimiter and header."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from launch.runtime.errors import UserError
from launch.sheets import delimited, headers, tables
from launch.sheets.columns import Request
from launch.sheets.delimited import Row
from launch.sheets.layouts import Layout, as_name
from launch.sheets.odd_rows import odd_rows
from launch.sheets.tables import Contents, Original, Table

# Of a table with no header: whether its first row is data like the others.
IsExample = Callable[[Table], bool]
ANY_COLUMNS = Layout(("1",), prose=True)
_NOTES = re.compile("read ?me|notes?|info|about|cover|instructions", re.IGNORECASE)  # as a sheet


def guess_table(
    contents: Contents, request: Request, is_example: IsExample
) -> tuple[Table, list[str]]:
    """The table, and what was guessed, for the log. `is_example` settles what looks cannot."""
    original = _original(contents, request)
    rows = _filled_rows(original)
    if not _is_one_column(rows, original, request):
        return _find_header(rows, original, request, is_example)
    mark = original.delimiter
    whole = [Row(line, (mark.join(cells),)) for line, cells in original.rows]
    original = original._replace(rows=whole, delimiter="")
    table, guesses = _find_header(delimited.stripped(whole), original, request, is_example)
    as_text = (
        f"took the {tables.DELIMITERS[mark]} as text, since the header has one cell; "
        f"if they separate columns, add a first line sep={mark}"
    )
    return table, [as_text, *guesses]


def read_headed_table(path: Path) -> Table:
    """All the columns of a table whose first row below any title is its header."""
    original = tables.original_of(tables.read_contents(path), ANY_COLUMNS)
    rows = _filled_rows(tables.checked(original, ANY_COLUMNS))
    header = rows[headers.first_of_table(rows[: headers.ROWS_TO_COMPARE])]
    table = tables.under_header(header, rows, original, Layout(()))
    return table._replace(places=list(range(len(table.header))))


def _filled_rows(original: Original) -> list[Row]:
    if rows := delimited.stripped(original.rows):
        return rows
    raise UserError(f"{original.path}: the table has no rows")


def _find_header(
    rows: list[Row], original: Original, request: Request, is_example: IsExample
) -> tuple[Table, list[str]]:
    if request.header == "no":
        return _bare(rows, original), []

    top = rows[: headers.ROWS_TO_COMPARE]
    first = headers.first_of_table(top)
    if named := headers.named_header(top, first, request.names):
        return _under(named, rows, original), []
    header = tables.widened(rows[first], tables.usual_width(rows, original))
    if request.header == "yes" or request.names or headers.find_header(top[:1], ANY_COLUMNS):
        return _under(header, rows, original), []

    below = top[first + 1 :]
    # A lone name heads the first of several columns, unless it names a group above the header.
    is_lone = below and headers.filled_count(header) == 1 < headers.filled_count(below[0])
    if is_lone and not request.is_described:
        lower = tables.widened(below[0], len(header.cells))
        header = lower if _is_header(lower, below[1:], original, request, is_example) else header
    if header.line > rows[first].line or _is_header(header, below, original, request, is_example):
        table, taken, other = _under(header, rows, original), "a header", "no"
    else:
        table, taken, other = _bare(rows, original), "data", "yes"
    guess = f"took line {header.line} as {taken}; if it is not, add --header={other}"
    return table, [guess]


def _original(contents: Contents, request: Request) -> Original:
    """The sheet or the delimiter that reveals a named column, or else work to be done."""
    named = [Layout((name,), prose=True) for name in (*request.names, "output", "input")]
    headed = (layout for layout in named if tables.has_header(contents, layout))
    layout = ANY_COLUMNS if request.header == "no" else next(headed, ANY_COLUMNS)
    if contents.sheets and layout is ANY_COLUMNS:
        samples = tables.samples(contents)
        titles = sorted(samples, key=lambda title: bool(_NOTES.fullmatch(title)))
        begun = [
            title for title in titles if not request.is_described and _is_begun(samples[title])
        ]
        return tables.sheet_of(contents, (begun or titles)[0])
    return tables.checked(tables.original_of(contents, layout), layout)


def _is_begun(rows: Sequence[Row]) -> bool:
    """Whether a sheet has rows with several cells, and later ones with fewer, unlike notes."""
    counts = [headers.filled_count(row) for row in rows]
    return min(counts[counts.index(max(counts)) :]) < max(counts)


def _is_one_column(rows: Sequence[Row], original: Original, request: Request) -> bool:
    """Whether the delimiters are only text, as in "Lovelace, Ada" under the header "name"."""
    first, *below = rows[: headers.ROWS_TO_COMPARE]
    split = [row for row in below if len(row.cells) > 1]
    if (
        original.delimiter not in (",", ";")
        or original.declares_delimiter
        or request.header == "no"
    ):
        return False
    if len(first.cells) > 1 or not split or below[0].line > first.line + 1:
        return False
    if not all(row.cells[-1] for row in split):  # a cell is waiting to be filled in
        return False
    if headers.first_of_table(below) or headers.is_surely_header(below[0], below[1:]):
        return False
    name = as_name(first.cells[0])
    is_named = headers.is_heading(first.cells[0]) or headers.is_input_name(name)
    if is_named or name in request.names:
        has_examples = not request.is_described and len(split) < len(below)
        return not has_examples
    if not request.is_described or set(request.names) & set(map(as_name, below[0].cells)):
        return False
    mark = original.delimiter
    raise UserError(
        f"{original.path}: line {first.line} has one cell, and a {tables.DELIMITERS[mark][:-1]} "
        f"splits line {split[0].line}. If it is part of the text, add "
        f"--input={first.cells[0][:40]!r}. If it separates columns, add a first line sep={mark}"
    )


def _under(header: Row, rows: list[Row], original: Original) -> Table:
    """A row that is no data, such as a total with a remark, may be wider than the header."""
    body = [row for row in rows if row.line > header.line]
    wider = {line: len(cells) for line, cells in body if any(cells[len(header.cells) :])}
    if wider and wider.keys() <= odd_rows(body, has_header=True).keys():
        header = tables.widened(header, max(wider.values()))
    return tables.under_header(header, rows, original, Layout(()))


def _bare(rows: list[Row], original: Original) -> Table:
    """People leave off the delimiter before an empty last cell, so the first row's width counts."""
    width = max(tables.usual_width(rows, original), len(rows[0].cells))
    return tables.without_header(
        [tables.widened(row, width) for row in rows], original, ANY_COLUMNS
    )


def _is_header(
    row: Row,
    below: list[Row],
    original: Original,
    request: Request,
    is_example: IsExample,
) -> bool:
    if headers.is_surely_header(row, below):
        return True
    for place, cell in enumerate(row.cells):
        if cell and below and not headers.cells_at(below, place):
            # It names an empty column, unless it is the only example.
            if not request.is_described:
                return len({headers.filled_count(other) for other in below}) > 1
            return not headers.is_made_of(cell, row.cells[:place] + row.cells[place + 1 :])
    if request.is_described or not below:
        return headers.is_unlike_the_rest(row, below)
    return not is_example(_bare([row, *below], original))
