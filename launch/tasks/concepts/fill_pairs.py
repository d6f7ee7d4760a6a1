"""`infer`, for any domain whose examples are pairs of texts."""

import logging
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path

from l3_jax.pairs.learner import AnyLearner
from l3_jax.pairs.results import Inference
from l3_jax.pairs.tasks import Pair
from launch.runtime.errors import UserError, blaming_input
from launch.sheets.layouts import Layout
from launch.sheets.tables import Table, read_whole_table
from launch.sheets.write_back import write_back
from launch.tasks.concepts.flags import FillFlags
from launch.training.task import Output, Report

_log = logging.getLogger(__name__)


def _pairs_and_words(table: Table, path: Path, learner: AnyLearner) -> tuple[list[Pair], list[str]]:
    """The finished rows, and the inputs of those to fill in."""
    examples, words = [], []
    for line, cells in table.selected():
        word, output = (unicodedata.normalize("NFC", cell) for cell in cells)
        with blaming_input(f"{path}, line {line}"):
            learner.check_pair(word, output)
        if output:
            examples.append((word, output))
        else:
            words.append(word)
    if len(examples) > (limit := learner.most_examples):
        raise UserError(
            f"{path}: has {len(examples)} finished rows, and the limit is {limit} examples"
        )
    return examples, words


def fill_table(
    learner: AnyLearner, seed: int, flags: FillFlags, warn: Callable[[Inference], None]
) -> Output:
    """Describes a table's finished rows, and fills in the others by that description.

    `warn` logs what the domain has to say of the result, such as its unknown words.
    """
    path, description, out = flags.table(), flags.description, flags.out
    table = read_whole_table(path, Layout(("input", "output")), flags.sheet)
    examples, words = _pairs_and_words(table, path, learner)
    if not examples and (description is None or not words):
        raise UserError(
            f"{path}: no finished row to learn from. An example is an input and its output, "
            "separated by a comma, a semicolon or a tab"
        )
    with blaming_input():
        found = learner.infer(examples, words, description=description, seed=seed)
        if description is None and _opens_with_an_example(table):
            found = _past_a_header(learner, examples, words, found, seed)
    if out:
        _write_filled(out, table, found)
    warn(found)
    if not examples and not found.unwritten:
        _log.warning(
            "no finished row checks these outputs, and the model cannot follow every description; "
            "fill in one row to check it"
        )
    report = {
        "description": found.description,
        "searched": description is None and found.description is not None,
        "examples": len(examples),
        "fitted": found.fitted,
        "missed": [
            {"input": word, "output": output, "predicted": made}
            for (word, output), made in zip(examples, found.example_outputs, strict=True)
            if made != output
        ],
        "predictions": [
            {"input": word, "output": output}
            for word, output in zip(words, found.outputs, strict=True)
        ],
        "alternatives": [alternative._asdict() for alternative in found.alternatives],
        "unknown_words": found.unknown_words,
        "unwritten": list(found.unwritten),
        "may_be_header": _opens_with_an_example(table) and _misses_only_first(examples, found),
    }
    has_failed = found.fitted < len(examples) or bool(found.unwritten)
    return Output(report, _format_report, status=int(flags.strict and has_failed))


def _write_filled(out: Path, table: Table, found: Inference) -> None:
    empty = [line for line, (_, output) in table.selected() if not output]
    filled, examples = dict(zip(empty, found.outputs, strict=True)), len(found.example_outputs)
    if examples and not found.fitted:
        filled = {}
        _log.warning("%s: the outputs are left empty, since no example is reproduced", out)
    elif found.fitted < examples:
        _log.warning(
            "%s: check the outputs: only %d of the %d examples are reproduced",
            out,
            found.fitted,
            examples,
        )
    if table.header_line:  # a list of words has no name for this column yet
        filled[table.header_line] = table.header[table.places[1]]
    # This command's .csv files have commas, whatever separated the columns that it read.
    with_commas = table._replace(original=table.original._replace(delimiter=""))
    write_back(out, with_commas, filled={table.places[1]: filled})


def _opens_with_an_example(table: Table) -> bool:
    """Whether a finished row, and no header that we know, comes first below any title."""
    first = next((row.cells for row in table.rows if len(row.cells) > 1), ("", ""))
    return not table.header_line and bool(first[1])


def _misses_only_first(examples: Sequence[Pair], found: Inference) -> bool:
    return found.fitted == len(examples) - 1 and found.example_outputs[0] != examples[0][1]


def _past_a_header(
    learner: AnyLearner, examples: Sequence[Pair], words: Sequence[str], found: Inference, seed: int
) -> Inference:
    """A header misleads the proposer, so a description of the other rows alone competes too."""
    if found.fitted >= len(examples) - 1 or len(examples) <= 2 or found.description is None:
        return found  # any one row fits some description, which would say nothing of the first
    of_others = learner.infer(examples[1:], seed=seed)
    if of_others.fitted < len(examples) - 1 or not of_others.description:
        return found
    return learner.infer(examples, words, seed=seed, suggestions=[of_others.description])


def _format_report(report: Report) -> str:
    count = report["examples"]
    lines = []
    if report["missed"] and report["searched"]:
        lines.append("No description that was found reproduces every example. This is the closest.")
    lines.append(f"Description: {report['description'] or '(none)'}")
    if report["unknown_words"]:
        lines.append(f"Unknown words: {', '.join(report['unknown_words'])}")
    if count:
        noun = "example" if count == 1 else "examples"
        lines.append(f"It reproduces {report['fitted']} of {count} {noun}.")
    lines += [
        f"  {row['input']} gives {row['predicted']}, not {row['output']}"
        for row in report["missed"]
    ]
    if report["may_be_header"]:
        lines.append(
            "Only the first row does not fit, so it may be a header. "
            "If it is, name its columns input and output."
        )
    if report["unwritten"]:
        lines.append(f"The model cannot write {' or '.join(map(repr, report['unwritten']))} here.")
    if rows := report["predictions"]:
        width = max(len(row["input"]) for row in rows)
        lines += ["", *(f"  {row['input']:{width}} -> {row['output']}" for row in rows)]
    if others := report["alternatives"]:
        lines += [
            "",
            "Alternatives:",
            *(f"  {other['description']} ({other['fitted']} of {count})" for other in others),
        ]
    return "\n".join(lines)
