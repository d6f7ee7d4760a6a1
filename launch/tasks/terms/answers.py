"""A model of terms in `eval`, `parse` and a report."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from launch.data.outputs import write_output
from launch.runtime import devices, traces
from launch.runtime.errors import UserError, blaming_input
from launch.sheets.records import Record, RecordFile
from launch.sheets.writing import write_rows
from launch.storage.models import StoredModel
from launch.tasks.terms import data
from launch.tasks.terms.config import EvalFlags, ParseFlags
from launch.tasks.terms.files import read_file, words_of
from launch.tasks.terms.model import TermParse, open_model
from launch.tasks.trees import parses
from launch.tasks.trees.answers import DIGITS, Input, scored_row
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.parses import Result
from launch.training.task import CardRequest, Output

_MOST_NAMED = 20


def evaluate(stored: StoredModel, flags: EvalFlags) -> Evaluation:
    """Scores exact match. A pair that the model cannot express counts as wrong."""
    stored, source = stored.with_overrides(flags.overrides), flags.data or stored.data
    split, pairs = data.load_split(source, flags.split)
    devices.announce(stored.config.task, stored.config.method, source)
    scores, found = open_model(stored).score(pairs)
    _warn_of_unknown_words(found)
    rows = (
        {
            **scored_row(
                Input([" ".join(pair.words)], pair.line),
                pair.written,
                parse.term,
                parse.probability or 0,
            ),
            "correct": parse.matches(pair),
            "case": pair.case,
        }
        for pair, parse in zip(pairs, found, strict=True)
    )
    scores["fingerprint"] = data.fingerprint(pairs)
    return Evaluation(stored, source, split, scores, [parse.order or [] for parse in found], rows)


def parse(stored: StoredModel, flags: ParseFlags) -> Output:
    """Of sentences in quotes, or of a file."""
    file = read_file(flags.file, sheet=flags.sheet) if flags.file else None
    given = [Record(f"input {n}", {"sentence": text}) for n, text in enumerate(flags.text, 1)]
    records = [row for row in file.records if row.fields["sentence"]] if file else given
    if not records:
        raise UserError(f"{flags.file}: no row has a sentence")
    sentences = []
    for place, fields, _ in records:
        with blaming_input(place):
            sentences.append(words_of(fields["sentence"]))
    model = open_model(stored.with_overrides(flags.overrides))
    found = dataclasses.replace(model, bind=traces.bind).answer(sentences)
    _warn_of_unknown_words(found)
    results = []
    for record, answer in zip(records, found, strict=True):
        more = {"term": answer.term, "unknown_words": answer.unknown_words}
        more |= {"brackets": answer.brackets or ""} if flags.trees else {}
        results.append(Result([record.fields["sentence"]], record.line, answer, more))
    if flags.svg:
        write_output(flags.svg, parses.as_svg(results))
    if not flags.out:
        return Output(results, parses.as_text, parses.as_json)
    _write_table(flags.out, file, results, found, trees=flags.trees)
    return Output(results, lambda _: f"wrote {len(results)} terms to {flags.out}", parses.as_json)


def _write_table(
    out: Path,
    file: RecordFile | None,
    results: Sequence[Result],
    found: Sequence[TermParse],
    *,
    trees: bool,
) -> None:
    """An earlier run's columns stay, since terms of ours look like anyone's."""
    columns = ["predicted", "probability", *(["tree"] if trees else [])]
    cells: list[list[Any]] = [
        [answer.term, round(answer.probability or 0, DIGITS), *([answer.brackets] if trees else [])]
        for answer in found
    ]
    rows = zip(results, cells, strict=True)
    if file:
        file.write_back(out, columns, {result.line or 0: row for result, row in rows}, None)
    else:
        names = ["sentence", *columns]
        write_rows(
            out, [dict(zip(names, [*result.texts, *row], strict=True)) for result, row in rows]
        )


def _warn_of_unknown_words(found: Sequence[TermParse]) -> None:
    if unknown := list(dict.fromkeys(word for answer in found for word in answer.unknown_words)):
        more = f" and {len(unknown) - _MOST_NAMED} more" if unknown[_MOST_NAMED:] else ""
        logging.getLogger(__name__).warning(
            "training never had these, so a word stands for itself and a mark is not read: %s%s",
            " ".join(unknown[:_MOST_NAMED]),
            more,
        )


def cards(request: CardRequest) -> Iterator[str]:
    """Each draws a sentence's tree, and says whether its term is right."""
    pairs = request.chosen(data.load_split(request.source, request.split)[1])
    found = open_model(request.stored).answer([pair.words for pair in pairs])
    for pair, answer in zip(pairs, found, strict=True):
        yield parses.card(answer, answer.term if answer.matches(pair) else pair.written)
