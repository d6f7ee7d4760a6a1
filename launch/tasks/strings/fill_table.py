"""`l3 infer` on strings."""

import logging
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from l3_jax.strings.inference import infer
from l3_jax.strings.tasks import MAX_EXAMPLES, Pair, check_pair
from launch.data.outputs import write_back
from launch.data.tables import Layout, Table, read_whole_table
from launch.runtime import traces
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.strings.flags import InferFlags
from launch.tasks.strings.learners import open_model
from launch.training.task import Output

_log = logging.getLogger(__name__)
_MOST_NAMED = 20


def _pairs_and_words(table: Table, path: Path) -> tuple[list[Pair], list[str]]:
    """The finished rows, and the inputs of those to fill in."""
    examples, words = [], []
    for line, cells in table.selected():
        word, output = (unicodedata.normalize("NFC", cell) for cell in cells)
        try:
            check_pair(word, output)
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from None
        if output:
            examples.append((word, output))
        else:
            words.append(word)
    if len(examples) > MAX_EXAMPLES:
        raise UserError(
            f"{path}: has {len(examples)} finished rows, and the limit is {MAX_EXAMPLES} examples"
        )
    return examples, words


def fill_table(stored: StoredModel, flags: InferFlags) -> Output:
    if len(flags.files) != 1:
        raise UserError(f"a strings model takes one table, not {len(flags.files)} files")
    (path,), description, out = flags.files, flags.description, flags.out
    table = read_whole_table(path, Layout(("input", "output")))
    examples, words = _pairs_and_words(table, path)
    if not examples and (description is None or not words):
        raise UserError(
            f"{path}: no finished row to learn from. An example is an input and its output, "
            "separated by a comma, a semicolon or a tab"
        )
    learner, config = open_model(stored, flags.overrides)
    learner = traces.remembering(learner)
    try:
        found = infer(learner, examples, words, description=description, seed=config.seed)
    except ValueError as error:
        raise UserError(str(error)) from None
    if out:
        empty = [(line, table.places[1]) for line, (_, output) in table.selected() if not output]
        # This command's .csv files have commas, whatever separated the columns that it read.
        plain = table._replace(original=table.original._replace(delimiter=""))
        write_back(out, plain, filled=dict(zip(empty, found.outputs, strict=True)))

    foreign = sorted(
        set("".join([*words, *map("".join, examples)])) - set(learner.vocabulary.letters)
    )
    if foreign:
        named = " ".join(map(repr, foreign[:_MOST_NAMED]))
        if len(foreign) > _MOST_NAMED:
            named += " ..."
        _log.info("outside the model's alphabet, so carried through unchanged: %s", named)
    if found.unknown_words:
        _log.warning(
            "the model does not know: %s. Use other words, "
            "and write letters one by one (x y) or in quotes",
            ", ".join(found.unknown_words),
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
    }
    return Output(report, format_report)


def format_report(report: Mapping[str, Any]) -> str:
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
