"""A text model's scores, answers and trees, for `eval`, `parse` and a report."""

import logging
from collections.abc import Iterator
from pathlib import Path

from ml_collections import ConfigDict

from launch.data.files import read_text
from launch.data.sources import PAPER
from launch.data.tables import Contents, has_header, table_of
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.text import data
from launch.tasks.text.files import read_records
from launch.tasks.text.model import open_model, unseen_labels
from launch.tasks.text.records import layout_of
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.flags import EvalFlags, ParseFlags
from launch.tasks.trees.parses import Result, card
from launch.training.task import CardRequest
from tree_jax.tasks.text.tokens import Words, tokenise


def cards(request: CardRequest) -> Iterator[str]:
    model = open_model(request.stored, {})
    _, every = data.load_split(request.source, model.config, request.split)
    chosen = [every[index] for index in request.chosen(len(every))]
    return map(card, model.parse_examples(chosen), [example.label for example in chosen])


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Evaluation:
    model, source = open_model(stored, flags.overrides), flags.data or PAPER
    split, examples = data.load_split(source, model.config, flags.split)
    notes = unseen_labels(examples, stored.vocabulary["labels"], "scored")
    if split == data.UNSPLIT and source == stored.data:
        notes.append("the model trained on this file; --split=val scores the rows that it held out")
    for note in notes:
        logging.getLogger(__name__).info("%s", note)
    return Evaluation(stored, source, split, *model.score(examples))


def parse_inputs(stored: StoredModel, flags: ParseFlags) -> list[Result]:
    """A pair is two arguments, or one line with a tab in it."""
    model = open_model(stored, flags.overrides)
    size = model.texts
    texts = [part for text in flags.text for part in (text.split("\t") if size > 1 else [text])]
    placed = [
        (f"input {start // size + 1}", texts[start : start + size])
        for start in range(0, len(texts), size)
    ]
    placed += _read_inputs(flags.file, model.config) if flags.file else []
    if not placed:
        raise UserError("give a sentence in quotes, or --file")
    parses = model.parse_words([_words(given, size, place) for place, given in placed])
    return [(given, found) for (_, given), found in zip(placed, parses, strict=True)]


def _read_inputs(path: Path, config: ConfigDict) -> list[tuple[str, list[str]]]:
    """A table or JSON lines with the model's text columns, or else one input on each line."""
    text, labelled = read_text(path), layout_of(config)
    columns, suffix = labelled.columns[:-1], path.suffix.lower()
    layout = labelled._replace(columns=columns, optional=())
    if suffix in (".jsonl", ".ndjson"):
        records = read_records(path, labelled._replace(optional=()))
        return [(place, [fields[name] for name in columns]) for place, fields in records]
    if suffix == ".csv" or (suffix == ".tsv" and has_header(Contents(path, text), layout)):
        advice = "A .txt file needs no header"
        rows = table_of(
            Contents(path, text), layout._replace(needs_header=True, advice=advice)
        ).selected()
        return [(f"{path}, line {line}", list(cells)) for line, cells in rows]
    return [
        (f"{path}, line {number}", line.strip().split("\t") if columns[1:] else [line.strip()])
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip()
    ]


def _words(texts: list[str], size: int, place: str) -> tuple[Words, ...]:
    if len(texts) != size:
        raise UserError(
            f"{place}: this model reads pairs: two arguments, or two texts with a tab between them"
        )
    try:
        return tuple(map(tokenise, texts))
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None
