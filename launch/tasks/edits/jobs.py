"""A user's table as jobs: for each column to fill in, its inputs, and which rows are done."""

import itertools
import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from l3_jax.edits import Inference
from l3_jax.edits.tables.filling import ColumnToFill, Unusable
from l3_jax.edits.tables.own_columns import EarlierMarks
from l3_jax.edits.tables.typed_cells import as_cell
from l3_jax.edits.tasks import MAX_COLUMNS
from launch.runtime.errors import UserError
from launch.sheets import delimited, headers, tables
from launch.sheets.columns import Columns, Request
from launch.sheets.guessing import guess_table
from launch.sheets.odd_rows import odd_rows
from launch.sheets.tables import Table
from launch.tasks.edits.config import InferFlags

_TRIAL_EXAMPLES, _TRIAL_ROWS = 6, 20

Search = Callable[..., Inference]  # `infer`, with its model


class Job(NamedTuple):
    """Rows are given by their lines, and columns by their places in a row, from 0."""

    table: Table
    inputs: list[int]
    output: int  # past the header's end for a column that is to be added
    column: ColumnToFill
    set_aside: dict[int, str]  # rows that are no data, such as a total, and what each is
    guesses: Sequence[str] = ()  # for the log

    def search(self, search: Search, description: str | None) -> Inference:
        """Raises ValueError for a description that cannot be read."""
        has_header = self.table.header_line is not None
        return search(
            list(self.column.examples.values()),
            list(self.column.unfilled.values()),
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
        for line, (_, reason, is_finished) in self.column.unusable.items():
            if is_finished:
                yield logging.WARNING, f"{path}, line {line}: not taken as an example: {reason}"


def read_jobs(path: Path, flags: InferFlags, search: Search) -> list[Job]:
    """One for each output. `search` is tried on a few rows, where looks leave a doubt."""
    outputs, description = list(flags.output), flags.description
    request = Request(flags.input, outputs, flags.header, description is not None)
    contents = tables.read_contents(path, sheet=flags.sheet)
    table, guesses = guess_table(contents, request, lambda top: _is_example(top, request, search))
    jobs = []
    for first in range(len(outputs) or 1):
        in_turn = request._replace(outputs=outputs[first:] + outputs[:first])
        job = _as_job(table, in_turn, search, description)
        jobs.append(job._replace(guesses=[*guesses, *job.guesses]))
    return jobs


def earlier_marks(table: Table) -> EarlierMarks:
    """Those that an earlier run added to it."""

    def cells_at(place: int) -> list[str]:
        return ["".join(row.cells[place : place + 1]) for row in table.rows]

    return EarlierMarks(table.header, cells_at)


def _is_example(top: Table, request: Request, search: Search) -> bool:
    """Whether the first of these rows is no header, to judge by the rule that the others follow."""
    job, (row, *below) = _as_job(top, request, search, None), top.rows
    examples = job.column.examples
    if row.line not in examples:
        return True
    if (follows := _first_follows_the_rest(job, search)) is not None:
        return follows
    # With no rule to tell by, words in lower case are names, unless they look like an example.
    inputs, output = examples[row.line]
    if re.fullmatch("[a-z_]+", "".join(row.cells)) and not headers.is_made_of(output, inputs):
        return False
    return not headers.is_unlike_the_rest(row, [other for other in below if other.line in examples])


def _first_follows_the_rest(job: Job, search: Search) -> bool | None:
    """Whether the first example follows the rule of the others. None if they follow none."""
    first, *rest = itertools.islice(job.column.examples.values(), _TRIAL_EXAMPLES)
    if not rest:
        return True
    rows = list(itertools.islice(job.column.unfilled.values(), _TRIAL_ROWS))
    together = search([first, *rest], rows)
    # A condition can make room for any one row.
    if together.fitted > len(rest) and together.description and not together.has_conditions:
        return True
    apart = search(rest, [first.row, *rows])
    return None if apart.description is None else apart.outputs[0] == first.output


def _as_job(table: Table, request: Request, search: Search, description: str | None) -> Job:
    if not table.rows:
        raise UserError(f"{table.original.path}: the table has no rows under its header")
    set_aside = odd_rows(table.rows, has_header=table.header_line is not None)
    data = table._replace(rows=[row for row in table.rows if row.line not in set_aside])
    columns = Columns(data, request, earlier_marks(data).places)

    def job_for(output: int, inputs: list[int], rows: list[delimited.Row]) -> Job:
        column = _column_of(table._replace(places=[*inputs, output], rows=rows))
        return Job(table, inputs, output, column, set_aside)

    output = columns.named_output()
    if output is None:
        output = columns.unfinished_output() if description is None else columns.empty_last()
    if output is not None:
        return job_for(output, columns.inputs(output, MAX_COLUMNS), data.rows)

    # A description must not write into a column of other things, which only has gaps.
    inputs, guesses = columns.inputs(columns.new, MAX_COLUMNS), []
    for place in reversed(columns.begun()):
        if inputs == [place]:
            break
        finished = (row for row in data.rows if headers.cells_at([row], place))
        trial = job_for(
            place,
            columns.inputs(place, MAX_COLUMNS),
            list(itertools.islice(finished, _TRIAL_EXAMPLES)),
        )
        try:
            fitted = trial.search(search, description).fitted
        except ValueError:  # the description reads that column, or is refused later
            continue
        is_last = place >= max(inputs) and columns.is_begun_from_top(place)
        if 2 * fitted > len(trial.column.examples) or (is_last and (fitted or _has_edits(trial))):
            return job_for(place, trial.inputs, data.rows)
        if is_last:
            name = table.header[place]
            inputs = trial.inputs
            guesses.append(
                f"the description gives none of the cells of {name!r}, so a column is added; "
                f"to fill in that one, add --output={place + 1}"
            )
    return job_for(columns.new, inputs, data.rows)._replace(guesses=guesses)


def _has_edits(job: Job) -> bool:
    """Whether the finished cells look like examples, even if of another rule."""
    return all(headers.is_made_of(output, row) for row, output in job.column.examples.values())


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


def _column_of(table: Table) -> ColumnToFill:
    """The table's last place is the output's. A workbook may not let a cell there be filled in."""
    column, workbook, output = ColumnToFill(), table.original.sheet, table.places[-1]
    for line, (*looks, text) in table.all_selected():
        cells = with_values(table, line, looks)
        is_open = not text and output < len(table.header)
        if workbook and is_open and (reason := workbook.obstacle(line, output)):
            column.unusable[line] = Unusable(tuple(cells), reason, is_finished=False)
        else:
            column.add(line, cells, text)
    return column
