"""`l3 infer` on edits."""

import dataclasses
import functools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from l3_jax.edits import Inference, infer
from l3_jax.edits.marks import CHECK, Mark, joined_marks, marks_of
from l3_jax.edits.tasks import as_given, as_lookup_table
from launch.data import rows as splitting
from launch.data import tables
from launch.data.tables import Layout
from launch.data.write_back import write_back
from launch.data.xlsx.computed import as_computed
from launch.runtime.errors import UserError, blaming_input
from launch.storage.models import StoredModel
from launch.tasks.edits import headers
from launch.tasks.edits.config import InferFlags
from launch.tasks.edits.earlier import OWN_COLUMNS, pair_to_replace
from launch.tasks.edits.formatting import format_report
from launch.tasks.edits.model import open_model
from launch.tasks.edits.sheets import ANY_COLUMNS, Sheet, read_sheet, with_values
from launch.training.task import Output


class _Job(NamedTuple):
    """One column to fill in, and what was found for it."""

    sheet: Sheet
    found: Inference

    def cells(self) -> dict[int, str]:
        outputs = (as_computed(text, self.found.computes) for text in self.found.outputs)
        return dict(zip(self.sheet.unfilled, outputs, strict=True))

    def marks(self) -> dict[int, Mark]:
        outputs = {line: example.output for line, example in self.sheet.examples.items()}
        marks = marks_of(self.found, outputs, self.sheet.unfilled)
        for line, (_, why, is_finished) in self.sheet.unusable.items():
            marks[line] = (
                Mark(None, f"not taken as an example: {why}") if is_finished else Mark(0.0, why)
            )
        return marks

    @property
    def is_whole(self) -> bool:
        """Whether every example is reproduced, and every row that is not blank is filled in."""
        sheet, found = self
        rows = zip(sheet.unfilled.values(), found.notes, found.doubtful, strict=True)
        has_gaps = any(any(row) and note and not doubtful for row, note, doubtful in rows)
        return found.fitted == len(sheet.examples) and not has_gaps and not sheet.unusable


def fill_table(stored: StoredModel, flags: InferFlags) -> Output:
    """Finds the rule of a table's finished rows, and fills in the others with a confidence."""
    path, stored = flags.table(), stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    search = functools.partial(infer, learner, lookups=_lookups(flags.lookup), seed=config.seed)
    jobs = []
    for own_flags in _for_each_output(flags):
        sheet = read_sheet(path, own_flags, search)
        if not sheet.examples and flags.description is None:
            raise _no_examples(path, sheet)
        with blaming_input():
            jobs.append(_Job(sheet, sheet.search(search, flags.description)))
    tables.log_title(jobs[0].sheet.table)
    for level, choice in dict.fromkeys(choice for job in jobs for choice in job.sheet.choices()):
        logging.getLogger(__name__).log(level, "%s", choice)
    if flags.out:
        _write(flags.out, jobs, flags.first_output or "output")
    reports = [_report(sheet, found, flags) for sheet, found in jobs]
    for report in reports:
        report["searched"] &= config.method == "l3"
    return Output(
        reports[0] if len(reports) == 1 else {"columns": reports},
        lambda _: "\n\n".join(format_report(report, flags.out) for report in reports),
        status=int(flags.strict and not all(job.is_whole for job in jobs)),
    )


def _for_each_output(flags: InferFlags) -> list[InferFlags]:
    """With each output first in turn. The others stay named, so that they are no inputs."""
    outputs = list(flags.output)
    turns = (outputs[first:] + outputs[:first] for first in range(len(outputs)))
    return [dataclasses.replace(flags, output=turn) for turn in turns] or [flags]


def _lookups(paths: Sequence[Path]) -> dict[str, list[Sequence[str]]]:
    """Each table's header and rows, by the name of its file."""
    lookups: dict[str, list[Sequence[str]]] = {}
    for path in paths:
        if path.name in lookups:
            raise UserError(
                f"{path}: a rule names a table by its file's name, and two have this one"
            )
        original = tables.original_of(tables.read_contents(path), ANY_COLUMNS)
        rows = splitting.stripped(tables.checked(original, ANY_COLUMNS).rows)
        if not rows:
            raise UserError(f"{path}: the table has no rows")
        header = rows[headers.first_of_table(rows[: headers.ROWS_TO_COMPARE])]
        table = tables.under_header(header, rows, original, Layout(()))
        whole = table._replace(places=list(range(len(table.header))))
        body = (with_values(whole, line, cells) for line, cells in whole.selected())
        lookups[path.name] = [table.header, *body]
        with blaming_input():
            as_lookup_table(str(path), lookups[path.name])
    return lookups


def _no_examples(path: Path, sheet: Sheet) -> UserError:
    for line, (_, reason, is_finished) in sheet.unusable.items():
        if is_finished:
            return UserError(
                f"{path}, line {line}: {reason}. Name the columns to read with --input"
            )
    return UserError(
        f"{path}: no finished row to learn from. Fill in two or three cells of a column "
        "named output, name another with --output, or give a --description"
        + "".join(f". It {guess}" for guess in sheet.guesses)
    )


def _write(out: Path, jobs: Sequence[_Job], new_column: str) -> None:
    sheet = jobs[0].sheet
    names = (*sheet.table.header, new_column)
    earlier = pair_to_replace(sheet.table, [job.sheet.output for job in jobs])
    marks = {line: mark for job in jobs for line, mark in _kept_marks(job.sheet, earlier).items()}
    marks |= joined_marks([(names[job.sheet.output], job.marks()) for job in jobs])
    filled = {job.sheet.output: job.cells() for job in jobs}
    if sheet.output < len(sheet.table.header):
        write_back(out, sheet.table, OWN_COLUMNS.pair, marks, filled, earlier)
    else:
        answers = {line: (filled[sheet.output].get(line), *mark) for line, mark in marks.items()}
        columns = (new_column, *OWN_COLUMNS.pair)
        table = sheet.table._replace(places=sheet.inputs)
        write_back(out, table, columns, answers, earlier=earlier)


def _kept_marks(sheet: Sheet, earlier: Sequence[int]) -> dict[int, tuple[Any, str]]:
    """A cell that an earlier run filled in looks like an example now, but is no surer."""
    if not earlier:
        return {}
    rows = (tables.widened(row, len(sheet.table.header)) for row in sheet.table.rows)
    first, second = earlier
    marks = {line: (cells[first], cells[second]) for line, cells in rows if line in sheet.examples}
    return {
        line: (confidence, note)
        for line, (confidence, note) in marks.items()
        if confidence and (not note or note.startswith(CHECK))
    }


def _report(sheet: Sheet, found: Inference, flags: InferFlags) -> dict[str, Any]:
    header = sheet.table.header
    examples = [
        {"input": as_given(row), "output": output, "predicted": made, "line": line}
        for (line, (row, output)), made in zip(
            sheet.examples.items(), found.example_outputs, strict=True
        )
    ]
    fields = "input", "output", "line", "confidence", "doubtful", "note"
    answered = zip(
        map(as_given, sheet.unfilled.values()),
        found.outputs,
        sheet.unfilled,
        found.confidences,
        found.doubtful,
        found.notes,
        strict=True,
    )
    unanswered = (
        (as_given(row), "", line, 0.0, False, reason)
        for line, (row, reason, is_finished) in sheet.unusable.items()
        if not is_finished
    )
    predictions = [dict(zip(fields, row, strict=True)) for row in (*answered, *unanswered)]
    typos = [examples[typo] for typo in found.typos]
    return {
        "description": found.description,
        "searched": flags.description is None,
        "examples": len(examples),
        "fitted": found.fitted,
        "missed": [row for row in examples if row["predicted"] != row["output"]],
        "predictions": sorted(predictions, key=lambda row: row["line"]),
        "alternatives": [alternative._asdict() for alternative in found.alternatives],
        "input_columns": [header[place] for place in sheet.inputs],
        "output_column": (*header, flags.first_output or "output")[sheet.output],
        "typo": typos[0] if typos else None,
        "typos": typos,
        "set_aside": [{"line": line, "note": kind} for line, kind in sheet.set_aside.items()],
        "next_row": None if found.next_row is None else predictions[found.next_row],
    }
