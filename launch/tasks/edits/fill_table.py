"""`l3 infer` on edits."""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from l3_jax.edits import Inference, infer
from l3_jax.edits.tables.filling import ColumnToFill, joined_marks
from l3_jax.edits.tables.own_columns import OWN_COLUMNS
from l3_jax.edits.tasks import as_given, as_lookup_table
from launch.data.files import plain_suffix
from launch.runtime.allocator import never_collecting
from launch.runtime.errors import UserError, blaming_input
from launch.sheets import tables
from launch.sheets.guessing import read_headed_table
from launch.sheets.write_back import write_back
from launch.sheets.xlsx.computed import as_computed
from launch.storage.models import StoredModel
from launch.tasks.concepts import traces
from launch.tasks.edits.config import InferFlags
from launch.tasks.edits.formatting import format_report
from launch.tasks.edits.jobs import Job, earlier_marks, read_jobs, with_values
from launch.tasks.edits.model import open_model
from launch.training.task import Output


@never_collecting()
def fill_table(stored: StoredModel, flags: InferFlags) -> Output:
    """Finds the rule of a table's finished rows, and fills in the others with a confidence."""
    path, stored = flags.table(), stored.with_overrides(flags.overrides)
    learner, config = traces.remembering(open_model(stored)), stored.config
    search = functools.partial(infer, learner, lookups=_lookups(flags.lookup), seed=config.seed)
    jobs, new_column = read_jobs(path, flags, search), "".join(flags.output[:1]) or "output"
    for job in jobs:
        if not job.column.examples and flags.description is None:
            raise _no_examples(path, job)
    with blaming_input():
        done = [(job, job.search(search, flags.description)) for job in jobs]
    tables.log_title(jobs[0].table)
    for level, choice in dict.fromkeys(choice for job in jobs for choice in job.choices()):
        logging.getLogger(__name__).log(level, "%s", choice)
    if flags.out:
        _write(flags.out, done, new_column)
    searched = flags.description is None and config.method == "l3"
    reports = [_report(job, found, new_column, searched=searched) for job, found in done]
    return Output(
        reports[0] if len(reports) == 1 else {"columns": reports},
        lambda _: "\n\n".join(format_report(report, flags.out) for report in reports),
        status=int(flags.strict and not all(_is_whole(job.column, found) for job, found in done)),
    )


def _is_whole(column: ColumnToFill, found: Inference) -> bool:
    """Whether every example is reproduced, and every row that is not blank is filled in."""
    rows = zip(column.unfilled.values(), found.notes, found.doubtful, strict=True)
    has_gaps = any(any(row) and note and not doubtful for row, note, doubtful in rows)
    return found.fitted == len(column.examples) and not has_gaps and not column.unusable


def _lookups(paths: Sequence[Path]) -> dict[str, list[Sequence[str]]]:
    """Each table's header and rows, by the name of its file."""
    lookups: dict[str, list[Sequence[str]]] = {}
    for path in paths:
        if path.name in lookups:
            raise UserError(
                f"{path}: a rule names a table by its file's name, and two have this one"
            )
        table = read_headed_table(path)
        body = (with_values(table, line, cells) for line, cells in table.selected())
        lookups[path.name] = [table.header, *body]
        with blaming_input():
            as_lookup_table(str(path), lookups[path.name])
    return lookups


def _no_examples(path: Path, job: Job) -> UserError:
    for line, (_, reason, is_finished) in job.column.unusable.items():
        if is_finished:
            return UserError(
                f"{path}, line {line}: {reason}. Name the columns to read with --input"
            )
    return UserError(
        f"{path}: no finished row to learn from. Fill in two or three cells of a column "
        "named output, name another with --output, or give a --description"
        + "".join(f". It {guess}" for guess in job.guesses)
    )


def _write(out: Path, done: Sequence[tuple[Job, Inference]], new_column: str) -> None:
    first, _ = done[0]
    table, names = first.table, (*first.table.header, new_column)
    outputs = [job.output for job, _ in done if job.output < len(table.header)]
    earlier, kept = earlier_marks(table).to_replace(outputs)
    marks = {table.rows[index].line: mark for index, mark in kept.items()}
    marks |= joined_marks([(names[job.output], job.column.marks(found)) for job, found in done])
    filled = {}
    for job, found in done:
        cells = found.outputs
        if found.computes and plain_suffix(out) == ".xlsx":  # no other format stores a type
            cells = [as_computed(text, found.computes) for text in cells]
        filled[job.output] = dict(zip(job.column.unfilled, cells, strict=True))
    if outputs:
        write_back(out, table, OWN_COLUMNS, marks, filled, earlier)
    else:
        answers = {line: (filled[first.output].get(line), *mark) for line, mark in marks.items()}
        columns = (new_column, *OWN_COLUMNS)
        write_back(out, table._replace(places=first.inputs), columns, answers, earlier=earlier)


def _report(job: Job, found: Inference, new_column: str, *, searched: bool) -> dict[str, Any]:
    header = job.table.header
    examples = [
        {"input": as_given(row), "output": output, "predicted": made, "line": line}
        for (line, (row, output)), made in zip(
            job.column.examples.items(), found.example_outputs, strict=True
        )
    ]
    fields = "input", "output", "line", "confidence", "doubtful", "note"
    answered = zip(
        map(as_given, job.column.unfilled.values()),
        found.outputs,
        job.column.unfilled,
        found.confidences,
        found.doubtful,
        found.notes,
        strict=True,
    )
    unanswered = (
        (as_given(row), "", line, 0.0, False, reason)
        for line, (row, reason, is_finished) in job.column.unusable.items()
        if not is_finished
    )
    predictions = [dict(zip(fields, row, strict=True)) for row in (*answered, *unanswered)]
    return {
        "description": found.description,
        "searched": searched,
        "examples": len(examples),
        "fitted": found.fitted,
        "missed": [row for row in examples if row["predicted"] != row["output"]],
        "predictions": sorted(predictions, key=lambda row: row["line"]),
        "alternatives": [alternative._asdict() for alternative in found.alternatives],
        "input_columns": [header[place] for place in job.inputs],
        "output_column": (*header, new_column)[job.output],
        "typos": [examples[index] for index in found.typos],
        "set_aside": [{"line": line, "note": kind} for line, kind in job.set_aside.items()],
        "next_row": None if found.next_row is None else predictions[found.next_row],
    }
