"""`l3 infer` on edits."""

import functools
from pathlib import Path
from typing import Any

from l3_jax.edits import Inference, infer
from l3_jax.edits.tasks import as_given
from launch.data import tables
from launch.data.write_back import write_back
from launch.runtime.errors import UserError, blaming_input
from launch.storage.models import StoredModel
from launch.tasks.edits.config import InferFlags
from launch.tasks.edits.formatting import format_report
from launch.tasks.edits.model import open_model
from launch.tasks.edits.sheets import OWN_COLUMNS, Sheet, read_sheet
from launch.training.task import Output

_CHECK = "check: "  # starts the note of a row that needs a look


def fill_table(stored: StoredModel, flags: InferFlags) -> Output:
    """Finds the rule of a table's finished rows, and fills in the others with a confidence."""
    path, stored = flags.table(), stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    search = functools.partial(infer, learner, seed=config.seed)
    sheet = read_sheet(path, flags, search)
    if not sheet.examples and flags.description is None:
        raise _no_examples(path, sheet)
    with blaming_input():
        found = sheet.search(search, flags.description)
    sheet.log_choices()
    if flags.out:
        _write(flags.out, sheet, found, flags.output or "output")
    report = _report(sheet, found, flags)
    report["searched"] &= config.method == "l3"
    has_gaps = any(
        any(row) and note and not doubtful
        for row, note, doubtful in zip(
            sheet.unfilled.values(), found.notes, found.doubtful, strict=True
        )
    )
    is_whole = found.fitted == len(sheet.examples) and not has_gaps and not sheet.unusable
    as_text = functools.partial(format_report, out=flags.out)
    return Output(report, as_text, status=int(flags.strict and not is_whole))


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


def _write(out: Path, sheet: Sheet, found: Inference, new_column: str) -> None:
    marks = _earlier_marks(sheet)
    rows = zip(sheet.unfilled, found.confidences, found.doubtful, found.notes, strict=True)
    for line, confidence, doubtful, note in rows:
        marks[line] = (confidence, _CHECK + note if doubtful else note)
    for line, (_, reason, is_finished) in sheet.unusable.items():
        marks[line] = (None, f"not taken as an example: {reason}") if is_finished else (0.0, reason)
    typos = set(found.typos)
    examples = zip(sheet.examples.items(), found.example_outputs, strict=True)
    for index, ((line, example), made) in enumerate(examples):
        if found.fitted and made != example.output:
            verdict = "a likely typo, as " if index in typos else ""
            marks[line] = (None, f"{_CHECK}{verdict}the rule gives {made or 'nothing'}")

    cells = dict(zip(sheet.unfilled, found.outputs, strict=True))
    if sheet.output < len(sheet.table.header):
        write_back(out, sheet.table, OWN_COLUMNS.pair, marks, {sheet.output: cells}, sheet.earlier)
    else:
        answers = {line: (cells.get(line), *mark) for line, mark in marks.items()}
        columns = (new_column, *OWN_COLUMNS.pair)
        write_back(out, sheet.table, columns, answers, earlier=sheet.earlier)


def _earlier_marks(sheet: Sheet) -> dict[int, tuple[Any, str]]:
    """A cell that an earlier run filled in looks like an example now, but is no surer."""
    if not sheet.earlier:
        return {}
    rows = (tables.widened(row, len(sheet.table.header)) for row in sheet.table.rows)
    first, second = sheet.earlier
    marks = {line: (cells[first], cells[second]) for line, cells in rows if line in sheet.examples}
    return {
        line: (confidence, note)
        for line, (confidence, note) in marks.items()
        if confidence and (not note or note.startswith(_CHECK))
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
        "output_column": (*header, flags.output or "output")[sheet.output],
        "typo": typos[0] if typos else None,
        "typos": typos,
        "set_aside": [{"line": line, "note": kind} for line, kind in sheet.set_aside.items()],
        "next_row": None if found.next_row is None else predictions[found.next_row],
    }
