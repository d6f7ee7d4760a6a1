"""`l3 infer` on edits."""

import functools
import itertools
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from l3_jax.edits import Inference, infer
from l3_jax.edits.tasks import as_given
from launch.data.outputs import write_back
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.edits.flags import InferFlags
from launch.tasks.edits.formatting import format_report
from launch.tasks.edits.learners import open_model
from launch.tasks.edits.sheets import ADDED_COLUMNS, Sheet, read_sheet
from launch.training.task import Output

_TRIAL_EXAMPLES, _TRIAL_ROWS = 6, 20  # for telling a header from an example


def fill_table(stored: StoredModel, flags: InferFlags) -> Output:
    if len(flags.files) != 1:
        raise UserError(f"an edits model takes one table, not {len(flags.files)} files")
    (path,), (learner, config) = flags.files, open_model(stored, flags.overrides)
    search = functools.partial(infer, learner, seed=config.seed)
    sheet = read_sheet(path, flags, functools.partial(_starts_with_example, search))
    if not sheet.examples and flags.description is None:
        raise UserError(
            f"{path}: no finished row to learn from. Fill in two or three cells of a column "
            "named output, name another with --output, or give a --description"
        )
    if not sheet.examples and not sheet.unfilled:
        raise UserError(f"{path}: the table has no rows")
    try:
        found = search(
            list(sheet.examples.values()),
            list(sheet.unfilled.values()),
            description=flags.description,
            columns=sheet.input_names,
        )
    except ValueError as error:
        raise UserError(str(error)) from None
    if sheet.guess:
        logging.getLogger(__name__).info("%s", sheet.guess)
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
    failed = flags.strict and (found.fitted < len(sheet.examples) or has_gaps)
    return Output(report, functools.partial(format_report, out=flags.out), status=int(failed))


def _starts_with_example(search: Callable[..., Inference], sheet: Sheet) -> bool:
    """A header is a first row without which the examples follow a rule, or a plainer one."""
    first, *rest = itertools.islice(sheet.examples.values(), _TRIAL_EXAMPLES)
    rows = list(itertools.islice(sheet.unfilled.values(), _TRIAL_ROWS))
    together = search([first, *rest], rows)
    is_plain = together.description is not None and not together.description.startswith("if ")
    if not rest or (is_plain and together.typo is None):
        return True
    apart = search(rest, [first.row, *rows])
    return apart.description is None or apart.outputs[0] == first.output


def _write(out: Path, sheet: Sheet, found: Inference, new_column: str) -> None:
    is_new = sheet.output >= len(sheet.table.header)
    answers: dict[int, list[Any]] = {}
    rows = zip(
        sheet.unfilled, found.outputs, found.confidences, found.doubtful, found.notes, strict=True
    )
    for line, output, confidence, doubtful, note in rows:
        marks = [confidence, f"check: {note}" if doubtful else note]
        answers[line] = [output, *marks] if is_new else marks
    if found.typo is not None:
        note = f"check: a likely typo, as the rule gives {found.example_outputs[found.typo]}"
        answers[list(sheet.examples)[found.typo]] = [None, note]
    cells = zip(sheet.unfilled, found.outputs, strict=True)
    filled = {} if is_new else {(line, sheet.output): output for line, output in cells}
    columns = (new_column, *ADDED_COLUMNS) if is_new else ADDED_COLUMNS
    write_back(out, sheet.table, columns, answers, filled)


def _report(sheet: Sheet, found: Inference, flags: InferFlags) -> dict[str, Any]:
    header = sheet.table.header
    examples = [
        {"input": as_given(row), "output": output, "predicted": made, "line": line}
        for (line, (row, output)), made in zip(
            sheet.examples.items(), found.example_outputs, strict=True
        )
    ]
    predictions = [
        {
            "input": as_given(row),
            "output": found.outputs[index],
            "line": line,
            "confidence": found.confidences[index],
            "doubtful": found.doubtful[index],
            "note": found.notes[index],
        }
        for index, (line, row) in enumerate(sheet.unfilled.items())
    ]
    return {
        "description": found.description,
        "searched": flags.description is None,
        "examples": len(examples),
        "fitted": found.fitted,
        "missed": [row for row in examples if row["predicted"] != row["output"]],
        "predictions": predictions,
        "alternatives": [alternative._asdict() for alternative in found.alternatives],
        "unknown_words": [],  # a description that has any is refused
        "input_columns": [header[place] for place in sheet.inputs],
        "output_column": (*header, flags.output or "output")[sheet.output],
        "typo": None if found.typo is None else examples[found.typo],
        "next_row": None if found.next_row is None else predictions[found.next_row],
    }
