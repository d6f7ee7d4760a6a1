"""A user's table as a job: its header, its columns, and which rows are done."""

import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from l3_jax.edits import Inference
from l3_jax.edits.language.rules import Example, Row
from l3_jax.edits.tasks import as_example
from l3_jax.edits.typed_cells import as_cell
from launch.data import rows as splitting
from launch.data import tables
from launch.data.tables import Contents, Layout, Original, Table
from launch.runtime.errors import UserError
from launch.tasks.edits import headers
from launch.tasks.edits.columns import Columns, as_name
from launch.tasks.edits.config import InferFlags
from launch.tasks.edits.earlier import pairs_like_ours
from launch.tasks.edits.odd_rows import odd_rows

ANY_COLUMNS = Layout(("1",), prose=True)
_NOTES = re.compile("read ?me|notes?|info|about|cover|instructions", re.IGNORECASE)  # as a sheet
_FIELD_NAMES = re.compile("[a-z_]+")
_TRIAL_EXAMPLES, _TRIAL_ROWS = 6, 20

Search = Callable[..., Inference]  # `infer`, with its model


class Unusable(NamedTuple):
    """A row that no rule may read."""

    row: Row
    reason: str
    is_finished: bool


class Sheet(NamedTuple):
    """Rows are given by their lines, and columns by their places in a row, from 0."""

    table: Table
    inputs: list[int]
    output: int  # past the header's end for a column that is to be added
    examples: dict[int, Example]
    unfilled: dict[int, Row]
    unusable: dict[int, Unusable]
    set_aside: dict[int, str]  # rows that are no data, such as a total, and what each is
    guesses: tuple[str, ...] = ()  # for the log

    def having(self, *guesses: str) -> "Sheet":
        """With more guesses, which were made before its own."""
        return self._replace(guesses=(*guesses, *self.guesses))

    def search(self, search: Search, description: str | None) -> Inference:
        """Raises ValueError for a description that cannot be read."""
        has_header = self.table.header_line is not None
        return search(
            list(self.examples.values()),
            list(self.unfilled.values()),
            description=description,
            columns=[self.table.header[place] if has_header else "" for place in self.inputs],
            column_numbers=[place + 1 for place in self.inputs],
        )

    def choices(self) -> Iterator[tuple[int, str]]:
        """What was guessed, and which rows are left out, each with its level for the log."""
        path = self.table.original.path
        yield from ((logging.INFO, f"{path}: {guess}") for guess in self.guesses)
        for kind in dict.fromkeys(self.set_aside.values()):
            first, *more = (line for line, each in self.set_aside.items() if each == kind)
            lines = f"line {first} (and {len(more)} more like it)" if more else f"line {first}"
            yield logging.WARNING, f"{path}, {lines}: taken for {kind}, and left as it is"
        for line, (_, reason, is_finished) in self.unusable.items():
            if is_finished:
                yield logging.WARNING, f"{path}, line {line}: not taken as an example: {reason}"


def read_sheet(path: Path, flags: InferFlags, search: Search) -> Sheet:
    """`search` is tried on a few rows, where their looks leave a header or a column in doubt."""
    original = _original(tables.read_contents(path, sheet=flags.sheet), flags)
    rows = splitting.stripped(original.rows)
    if not rows:
        raise UserError(f"{path}: the table has no rows")
    if not _is_one_column(rows, original, flags):
        return _find_header(rows, original, flags, search)
    mark = original.delimiter
    whole = [splitting.Row(line, (mark.join(cells),)) for line, cells in original.rows]
    original = original._replace(rows=whole, delimiter="")
    return _find_header(splitting.stripped(whole), original, flags, search).having(
        f"took the {tables.DELIMITERS[mark]} as text, since the header has one cell; "
        f"if they separate columns, add a first line sep={mark}"
    )


def _find_header(
    rows: list[splitting.Row], original: Original, flags: InferFlags, search: Search
) -> Sheet:
    if flags.header == "no":
        return _as_sheet(_bare(rows, original), flags, search)

    top = rows[: headers.ROWS_TO_COMPARE]
    first = headers.first_of_table(top)
    if named := headers.named_header(top, first, _asked(flags)):
        return _as_sheet(_under(named, rows, original), flags, search)
    header = tables.widened(rows[first], tables.usual_width(rows, original))
    if flags.header == "yes" or _asked(flags) or tables.find_header(top[:1], ANY_COLUMNS):
        return _as_sheet(_under(header, rows, original), flags, search)

    below = top[first + 1 :]
    # A lone name heads the first of several columns, unless it names a group above the header.
    is_lone = below and headers.filled_count(header) == 1 < headers.filled_count(below[0])
    if is_lone and flags.description is None:
        lower = tables.widened(below[0], len(header.cells))
        header = lower if _is_header(lower, below[1:], original, flags, search) else header
    if header.line > rows[first].line or _is_header(header, below, original, flags, search):
        table, taken, other = _under(header, rows, original), "a header", "no"
    else:
        table, taken, other = _bare(rows, original), "data", "yes"
    guess = f"took line {header.line} as {taken}; if it is not, add --header={other}"
    return _as_sheet(table, flags, search).having(guess)


def _asked(flags: InferFlags) -> list[str]:
    """The columns that the flags give by name."""
    names = (as_name(column) for column in (*flags.input, *flags.output) if column)
    return [name for name in names if not tables.is_number(name)]


def _original(contents: Contents, flags: InferFlags) -> Original:
    """The sheet or the delimiter that reveals a named column, or else work to be done."""
    named = [Layout((name,), prose=True) for name in (*_asked(flags), "output", "input")]
    headed = (layout for layout in named if tables.has_header(contents, layout))
    layout = ANY_COLUMNS if flags.header == "no" else next(headed, ANY_COLUMNS)
    if contents.sheets and layout is ANY_COLUMNS:
        samples = tables.samples(contents)
        titles = sorted(samples, key=lambda title: bool(_NOTES.fullmatch(title)))
        begun = [
            title for title in titles if flags.description is None and _is_begun(samples[title])
        ]
        return tables.sheet_of(contents, (begun or titles)[0])
    return tables.checked(tables.original_of(contents, layout), layout)


def _is_begun(rows: Sequence[splitting.Row]) -> bool:
    """Whether a sheet has rows with several cells, and later ones with fewer, unlike notes."""
    counts = [headers.filled_count(row) for row in rows]
    return min(counts[counts.index(max(counts)) :]) < max(counts)


def _is_one_column(rows: Sequence[splitting.Row], original: Original, flags: InferFlags) -> bool:
    """Whether the delimiters are only text, as in "Lovelace, Ada" under the header "name"."""
    first, *below = rows[: headers.ROWS_TO_COMPARE]
    split = [row for row in below if len(row.cells) > 1]
    if original.delimiter not in (",", ";") or original.declares_delimiter or flags.header == "no":
        return False
    if len(first.cells) > 1 or not split or below[0].line > first.line + 1:
        return False
    if not all(row.cells[-1] for row in split):  # a cell is waiting to be filled in
        return False
    if headers.first_of_table(below) or headers.is_surely_header(below[0], below[1:]):
        return False
    name = as_name(first.cells[0])
    is_named = headers.is_heading(first.cells[0]) or headers.is_input_name(name)
    if is_named or name in _asked(flags):
        has_examples = flags.description is None and len(split) < len(below)
        return not has_examples
    if flags.description is None or set(_asked(flags)) & set(map(as_name, below[0].cells)):
        return False
    mark = original.delimiter
    raise UserError(
        f"{original.path}: line {first.line} has one cell, and a {tables.DELIMITERS[mark][:-1]} "
        f"splits line {split[0].line}. If it is part of the text, add "
        f"--input={first.cells[0][:40]!r}. If it separates columns, add a first line sep={mark}"
    )


def _under(header: splitting.Row, rows: list[splitting.Row], original: Original) -> Table:
    """A row that is no data, such as a total with a remark, may be wider than the header."""
    body = [row for row in rows if row.line > header.line]
    wider = {line: len(cells) for line, cells in body if any(cells[len(header.cells) :])}
    if wider and wider.keys() <= odd_rows(body, has_header=True).keys():
        header = tables.widened(header, max(wider.values()))
    return tables.under_header(header, rows, original, Layout(()))


def _bare(rows: list[splitting.Row], original: Original) -> Table:
    """People leave off the delimiter before an empty last cell, so the first row's width counts."""
    width = max(tables.usual_width(rows, original), len(rows[0].cells))
    return tables.without_header(
        [tables.widened(row, width) for row in rows], original, ANY_COLUMNS
    )


def _is_header(
    row: splitting.Row,
    below: list[splitting.Row],
    original: Original,
    flags: InferFlags,
    search: Search,
) -> bool:
    if headers.is_surely_header(row, below):
        return True
    for place, cell in enumerate(row.cells):
        if cell and below and not headers.cells_at(below, place):
            # It names an empty column, unless it is the only example.
            if flags.description is None:
                return len({headers.filled_count(other) for other in below}) > 1
            return not headers.is_made_of(cell, row.cells[:place] + row.cells[place + 1 :])
    if flags.description is None and below:
        as_data = _as_sheet(_bare([row, *below], original), flags, search)
        if row.line not in as_data.examples:
            return False
        if (follows := _first_follows_the_rest(as_data, search)) is not None:
            return not follows
        # With no rule to tell by, words in lower case are names, unless they look like an example.
        inputs, output = as_data.examples[row.line]
        if _FIELD_NAMES.fullmatch("".join(row.cells)) and not headers.is_made_of(output, inputs):
            return True
        return headers.is_unlike_the_rest(row, [r for r in below if r.line in as_data.examples])
    return headers.is_unlike_the_rest(row, below)


def _first_follows_the_rest(sheet: Sheet, search: Search) -> bool | None:
    """Whether the first example follows the rule of the others. None if they follow none."""
    first, *rest = itertools.islice(sheet.examples.values(), _TRIAL_EXAMPLES)
    if not rest:
        return True
    rows = list(itertools.islice(sheet.unfilled.values(), _TRIAL_ROWS))
    together = search([first, *rest], rows)
    # A condition can make room for any one row.
    is_plain = together.description is not None and not together.description.startswith("if ")
    if is_plain and together.fitted > len(rest):
        return True
    apart = search(rest, [first.row, *rows])
    return None if apart.description is None else apart.outputs[0] == first.output


def _as_sheet(table: Table, flags: InferFlags, search: Search) -> Sheet:
    if not table.rows:
        raise UserError(f"{table.original.path}: the table has no rows under its header")
    set_aside = odd_rows(table.rows, has_header=table.header_line is not None)
    data = table._replace(rows=[row for row in table.rows if row.line not in set_aside])
    columns = Columns(data, flags, list(itertools.chain(*pairs_like_ours(data))))

    def sheet_for(output: int, inputs: list[int], rows: list[splitting.Row]) -> Sheet:
        sheet = Sheet(table, inputs, output, {}, {}, {}, set_aside)
        _sort_rows(table._replace(places=[*inputs, output], rows=rows), sheet)
        return sheet

    output = columns.named_output()
    if output is None:
        output = columns.unfinished_output() if flags.description is None else columns.empty_last()
    if output is not None:
        return sheet_for(output, columns.inputs(output), data.rows)

    # A description must not write into a column of other things, which only has gaps.
    inputs, guesses = columns.inputs(columns.new), []
    for place in reversed(columns.begun()):
        if inputs == [place]:
            break
        finished = (row for row in data.rows if headers.cells_at([row], place))
        trial = sheet_for(
            place, columns.inputs(place), list(itertools.islice(finished, _TRIAL_EXAMPLES))
        )
        try:
            fitted = trial.search(search, flags.description).fitted
        except ValueError:  # the description reads that column, or is refused later
            continue
        is_last = place >= max(inputs) and columns.is_begun_from_top(place)
        if 2 * fitted > len(trial.examples) or (is_last and (fitted or _has_edits(trial))):
            return sheet_for(place, trial.inputs, data.rows)
        if is_last:
            name = table.header[place]
            inputs = trial.inputs
            guesses.append(
                f"the description gives none of the cells of {name!r}, so a column is added; "
                f"to fill in that one, add --output={place + 1}"
            )
    return sheet_for(columns.new, inputs, data.rows).having(*guesses)


def _has_edits(sheet: Sheet) -> bool:
    """Whether the finished cells look like examples, even if of another rule."""
    return all(headers.is_made_of(output, row) for row, output in sheet.examples.values())


def with_values(table: Table, line: int, looks: Sequence[str]) -> Sequence[str]:
    """A row's cells at the table's first places, with any values that a workbook's formats hide."""
    workbook = table.original.sheet
    if not workbook or not workbook.numbers:
        return looks
    values = (workbook.value(line, place) for place in table.places)
    return [
        look if value is None else as_cell(look, value)
        for look, value in zip(looks, values, strict=False)
    ]


def _sort_rows(table: Table, sheet: Sheet) -> None:
    """Puts each row among the sheet's examples, its rows to fill in, or those past a limit."""
    workbook = table.original.sheet
    is_new = sheet.output >= len(table.header)
    for line, (*looks, text) in table.all_selected():
        cells = with_values(table, line, looks)
        if workbook and not text and not is_new and (why := workbook.obstacle(line, sheet.output)):
            sheet.unusable[line] = Unusable(tuple(cells), why, is_finished=False)
            continue
        try:
            example = as_example(cells, text)
        except ValueError as error:
            sheet.unusable[line] = Unusable(tuple(cells), str(error), is_finished=bool(text))
            continue
        if text:
            sheet.examples[line] = example
        else:
            sheet.unfilled[line] = example.row
