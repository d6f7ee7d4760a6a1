"""A user's table as a job: which columns are read, which is filled in, and which rows are done."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from l3_jax.edits.language.rules import Example, Row
from l3_jax.edits.shapes import row_shape
from l3_jax.edits.tasks import MAX_COLUMNS, as_example
from launch.data import tables
from launch.data.tables import Layout, Table
from launch.runtime.errors import UserError, suggest
from launch.tasks.edits.flags import InferFlags

ADDED_COLUMNS = ("confidence", "note")  # by `--out`
_INPUT = re.compile(r"input[ _]?\d*")
_HEADING = re.compile(r"(?i).*\b(name|date|time|e-?mail|phone|address|code|id|amount|text|value)s?")
_ROWS_TO_COMPARE = 200


class Sheet(NamedTuple):
    table: Table
    inputs: list[int]  # places in a row, from 0
    output: int  # past the header's end for a column that is to be added
    examples: dict[int, Example]  # by line
    unfilled: dict[int, Row]
    guess: str = ""  # for the log, if nothing told whether there is a header

    @property
    def input_names(self) -> list[str]:
        """Empty where the table has no header, so that a description counts its columns."""
        has_header = self.table.header_line is not None
        return [self.table.header[place] if has_header else "" for place in self.inputs]


def read_sheet(path: Path, flags: InferFlags, is_example: Callable[[Sheet], bool]) -> Sheet:
    """`is_example` tells whether a sheet's first finished row follows the rule of the others."""
    contents = tables.read_contents(path)
    for name in (*_named_columns(flags), "output", "input"):
        layout = Layout((name,), prose=True)
        if flags.header != "no" and tables.has_header(contents, layout):
            return _as_sheet(tables.table_of(contents, layout), flags)

    bare = tables.table_of(contents, Layout(("1",), prose=True))
    if not bare.rows:
        raise UserError(f"{path}: the table has no rows")
    # Above a header there may be a title, which has one cell.
    first = next((row for row in bare.rows[:10] if sum(map(bool, row.cells)) > 1), bare.rows[0])
    below = [row for row in bare.rows if row.line > first.line]
    names = (*first.cells, *bare.header[len(first.cells) :])
    headed = bare._replace(header=names, rows=below, header_line=first.line)
    if flags.header == "no":
        return _as_sheet(bare, flags)
    if flags.header == "yes" or _named_columns(flags) or bare.header_line:
        return _as_sheet(bare if bare.header_line else headed, flags)
    if flags.description is not None:
        is_header = _looks_like_header(first.cells, [row.cells for row in below])
    else:
        is_header = len(_filled_places(headed)) == len(names) and _has_example(headed, flags)
        is_header = is_header and not is_example(
            _as_sheet(bare._replace(rows=[first, *below]), flags)
        )
    taken, other = ("a header", "no") if is_header else ("data", "yes")
    guess = f"{path}: took line {first.line} as {taken}; if it is not, add --header={other}"
    return _as_sheet(headed if is_header else bare, flags)._replace(guess=guess)


def _named_columns(flags: InferFlags) -> list[str]:
    names = Layout(()).names(filter(None, (*flags.input, flags.output)))
    return [name for name in names if not tables.is_number(name)]


def _has_example(table: Table, flags: InferFlags) -> bool:
    return bool(_as_sheet(table, flags).examples)


def _looks_like_header(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    if not others or any(character.isdigit() for character in "".join(first)):
        return False
    shapes = {row_shape(tuple(cells)) for cells in others[:_ROWS_TO_COMPARE]}
    is_odd = row_shape(tuple(first)) not in shapes and (len(first) > 1 or len(shapes) < len(others))
    return is_odd or any(map(_HEADING.fullmatch, first))


def _filled_places(table: Table) -> set[int]:
    return {place for row in table.rows for place, cell in enumerate(row.cells) if cell}


def _as_sheet(table: Table, flags: InferFlags) -> Sheet:
    path, names = table.original.path, Layout(()).names(table.header)
    inputs = [_place_of(column, table) for column in flags.input]
    inputs = inputs or [place for place, name in enumerate(names) if _INPUT.fullmatch(name)]
    # Those of an earlier run are no data.
    is_rerun = set(ADDED_COLUMNS) <= set(names)
    usable = [p for p, name in enumerate(names) if not (is_rerun and name in ADDED_COLUMNS)]
    output = _output_place(table, [place for place in usable if place not in inputs], flags)
    if flags.input and output in inputs:
        raise UserError(f"{path}: the column {table.header[output]!r} is both input and output")
    inputs = inputs or sorted(_filled_places(table) & set(usable))
    inputs = [place for place in dict.fromkeys(inputs) if place != output]
    if not 0 < len(inputs) <= MAX_COLUMNS:
        raise UserError(
            f"{path}: has {len(inputs)} input columns, and a rule reads 1 to {MAX_COLUMNS}. "
            "Name each with --input"
        )
    sheet = Sheet(table, inputs, output, {}, {})
    for line, (*cells, text) in table._replace(places=[*inputs, output]).all_selected():
        try:
            example = as_example(cells, text)
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
        if text:
            sheet.examples[line] = example
        else:
            sheet.unfilled[line] = example.row
    return sheet


def _place_of(column: str, table: Table) -> int:
    (name,), names = Layout(()).names([column]), Layout(()).names(table.header)
    if names.count(name) == 1:
        return names.index(name)
    if tables.is_number(name) and int(name) <= len(names):
        return int(name) - 1
    problem = "two columns are" if name in names else "no column is"
    advice = "Give its number." if name in names else suggest(column, table.header)
    raise UserError(f"{table.original.path}: {problem} named {column!r}. {advice}")


def _output_place(table: Table, free: Sequence[int], flags: InferFlags) -> int:
    """The column that is named or, if none is, the one that is not finished."""
    names, is_described = Layout(()).names(table.header), flags.description is not None
    if flags.output:
        (name,) = Layout(()).names([flags.output])
        is_new = is_described and name not in names and not tables.is_number(name)
        return len(names) if is_new else _place_of(flags.output, table)
    if "output" in names:
        return _place_of("output", table)
    columns = {place: [any(row.cells[place : place + 1]) for row in table.rows] for place in free}
    unfinished = [place for place, filled in columns.items() if not all(filled)]
    empty = [place for place in unfinished if not any(columns[place]) and names[place]]
    begun = [place for place in unfinished if any(columns[place])]
    # People fill in from the top, and a gap in an input column may be anywhere.
    from_top = [p for p in begun if columns[p] == sorted(columns[p], reverse=True)]
    if is_described:  # an input column with gaps must not be written into
        sparse = [place for place in from_top if place == len(names) - 1 and len(names) > 1]
        return (empty[-1:] or sparse or [len(names)])[0]
    for candidates in (begun, from_top):
        if len(candidates) == 1:
            return candidates[0]
    if not begun:
        return free[-1] if free and len(names) > 1 else len(names)
    choices = ", ".join(repr(table.header[place]) for place in begun)
    raise UserError(
        f"{table.original.path}: several columns have empty cells ({choices}); "
        "name the one to fill in with --output"
    )
