"""What all tasks share of `latent-tree parse`: its checks, and what it prints and writes."""

import functools
import io
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from launch.data import outputs
from launch.runtime.errors import UserError
from launch.sheets.records import RecordFile
from launch.sheets.write_back import OwnColumns
from launch.sheets.writing import write_rows
from launch.storage.models import StoredModel
from launch.tasks.trees import parses
from launch.tasks.trees.answers import DIGITS, SIDES, Answers, Input
from launch.tasks.trees.config import IMITATION, TREELESS
from launch.tasks.trees.flags import ParseFlags
from launch.tasks.trees.parses import Parse, Result, brackets_of
from launch.training.task import Output

_OTHER_COLUMNS = r"probability_.*|(second_)?tree(_\d+)?"  # that may follow our first two
_PROBABILITY = re.compile(r"(0([.,]\d+)?|1([.,]0+)?|\d([.,]\d+)?e-\d+|[\d.,]+ ?%)?", re.IGNORECASE)


class Parsed(NamedTuple):
    """What was asked, and the model's answers."""

    inputs: Sequence[Input]
    answers: Answers  # to those that are not empty
    file: RecordFile | None


def in_groups(given: Sequence[str], size: int) -> Iterator[tuple[str, list[str]]]:
    """Each input's place and texts, of a command's arguments. A tab may also part a pair."""
    texts = [part for text in given for part in (text.split("\t") if size > 1 else [text])]
    for number, start in enumerate(range(0, len(texts), size), 1):
        of_input = texts[start : start + size]
        if len(of_input) < size:
            raise UserError(
                f"input {number}: this model reads pairs: two arguments, "
                "or two texts with a tab between them"
            )
        if not all(map(str.strip, of_input)):
            raise UserError(f"input {number}: the text is empty")
        yield f"input {number}", of_input


def check_request(stored: StoredModel, flags: ParseFlags) -> None:
    """Refuses flags that ask for more than this kind of model gives."""
    method = stored.config.method
    if (flags.svg or flags.trees) and method in TREELESS:
        model = "an lstm model" if method == "lstm" else "mean pooling"
        raise UserError(f"{model} finds no trees for --{'svg' if flags.svg else 'trees'}")
    if method == IMITATION and (flags.probabilities or flags.vectors):
        raise UserError(
            f"{stored.name} only finds trees, so it has no --probabilities or --vectors"
        )


def output_of(parsed: Parsed, flags: ParseFlags) -> Output:
    """Writes the files that the flags ask for, and gives what to print."""
    only_parses = not parsed.answers.classes
    trees = flags.trees or (only_parses and bool(flags.out))
    asked = {"probabilities": flags.probabilities, "trees": trees}
    results = _results_of(parsed, **asked)
    lines = _write_table(flags.out, parsed, results, **asked) if flags.out else None
    if flags.vectors:
        _write_vectors(flags.vectors, parsed, lines)
    if flags.svg:
        outputs.write_output(flags.svg, parses.as_svg(results))
    if lines is None:
        return Output(results, parses.as_text, parses.as_json)
    summary = f"wrote {len(lines)} rows to {flags.out}"
    if empty := len(lines) - len(parsed.answers):
        summary += f"; no text in {empty}"
    return Output(results, lambda _: summary, parses.as_json)


def _results_of(parsed: Parsed, *, probabilities: bool, trees: bool) -> list[Result]:
    """One for each input, with the further fields that were asked for."""
    answers, results = parsed.answers, []
    nothing: list[Any] = [[] for _ in answers]
    all_chances = answers.class_probabilities.tolist()
    answered = zip(answers.parses, all_chances, answers.beams or nothing, strict=True)
    for given in parsed.inputs:
        parse, chances, beams = (None, None, []) if given.is_empty else next(answered)
        more: dict[str, Any] = {}
        if probabilities:
            more["probabilities"] = chances and dict(zip(answers.classes, chances, strict=True))
        if trees:
            drawn = brackets_of(parse) if parse else [None for _ in given.texts]
            more |= {f"{side}brackets": tree for side, tree in zip(SIDES, drawn, strict=False)}
        results.append(Result(given.texts, given.line, parse, more, beams))
    return results


def _could_write(classes: Collection[str], column: str, cell: str) -> bool:
    """Whether a cell of a column that is named as ours is no remark, or label, of the user's."""
    cell = cell.removeprefix("'")  # which keeps a spreadsheet from running it
    if column.lower().startswith("predicted"):
        return cell in classes
    if column.lower().startswith("probability"):
        return bool(_PROBABILITY.fullmatch(cell))
    return " " not in cell or (cell.startswith("(") and cell.endswith(")"))  # a tree


def _write_table(
    out: Path, parsed: Parsed, results: Sequence[Result], *, probabilities: bool, trees: bool
) -> Sequence[int | None]:
    """Writes the user's table back, or else the arguments. Gives the line of each row."""
    sides = SIDES[: 2 if parsed.answers.vectors.ndim > 2 else 1]
    classes = set(map(str, parsed.answers.classes))
    could_write = functools.partial(_could_write, classes)
    ours = OwnColumns(("predicted", "probability"), _OTHER_COLUMNS, could_write)
    own = ours if classes else None  # a lone tree may be the user's own
    columns = list(own.pair) if own else []
    if probabilities:
        columns += [f"probability_{label}" for label in parsed.answers.classes]
    if trees:
        columns += [f"{side}tree" for side in sides]

    def cells(parse: Parse, more: dict[str, Any]) -> list[Any]:
        drawn = [more[f"{side}brackets"] for side in sides] if trees else []
        if parse.probability is None:
            return drawn
        chances = [parse.probability, *more.get("probabilities", {}).values()]
        return [parse.label, *(round(chance, DIGITS) for chance in chances), *drawn]

    if parsed.file:
        by_line = {
            line: cells(parse, more) for _, line, parse, more, *_ in results if parse and line
        }
        return parsed.file.write_back(out, columns, by_line, own)
    names = [*(f"{side}text" for side in sides), *columns]
    rows = ([*texts, *cells(parse, more)] for texts, _, parse, more, *_ in results if parse)
    write_rows(out, [dict(zip(names, row, strict=True)) for row in rows])
    return [result.line for result in results]


def _write_vectors(out: Path, parsed: Parsed, lines: Sequence[int | None] | None) -> None:
    """A row for each of these lines of the file, or else for each input; NaN if it has no text."""
    found = parsed.answers.vectors
    if lines is None or not parsed.file:
        answered = [not given.is_empty for given in parsed.inputs]
    else:
        with_text = {given.line for given in parsed.inputs if not given.is_empty}
        answered = [line in with_text for line in lines]
    vectors = np.full((len(answered), *found.shape[1:]), np.nan, np.float32)
    vectors[np.array(answered, bool)] = found
    content = io.BytesIO()
    np.save(content, vectors, allow_pickle=False)
    outputs.write_output(out, content.getvalue())
