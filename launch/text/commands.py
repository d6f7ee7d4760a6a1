"""`latent-tree`'s commands on a text task."""

import argparse
import logging
from pathlib import Path

from ml_collections import ConfigDict

from launch import cli, models
from launch.errors import UserError
from launch.experiment import Experiment
from launch.files import read_text
from launch.tables import has_header, parse_table
from launch.text import data
from launch.text.files import read_records
from launch.text.model import open_model, unseen_labels
from launch.text.records import layout_of
from launch.text.training import make_experiment
from launch.trees.comparison import Evaluation
from launch.trees.parses import Result
from tree_jax.tasks.text.tokens import Words, tokenise


def experiment(config: ConfigDict, args: argparse.Namespace) -> Experiment:
    return make_experiment(config, args.data, args.test_data)


def evaluate(stored: models.StoredModel, args: argparse.Namespace) -> Evaluation:
    cli.refuse_flags(args, f"the task {stored.config.task}", "lengths")
    model, source = open_model(stored, args.overrides), args.data or "paper"
    split, examples = data.load_split(source, model.config, args.split)
    notes = unseen_labels(examples, stored.vocabulary["labels"], "scored")
    if split == data.UNSPLIT and source == stored.data:
        notes.append("the model trained on this file; --split=val scores the rows that it held out")
    for note in notes:
        logging.getLogger(__name__).info("%s", note)
    return Evaluation(stored, source, split, *model.score(examples))


def parse(stored: models.StoredModel, args: argparse.Namespace) -> list[Result]:
    """A pair is two arguments, or one line with a tab in it."""
    model = open_model(stored, args.overrides)
    size = model.texts
    texts = [own for text in args.text for own in (text.split("\t") if size > 1 else [text])]
    placed = [
        (f"input {start // size + 1}", texts[start : start + size])
        for start in range(0, len(texts), size)
    ]
    placed += _read_inputs(args.file, model.config) if args.file else []
    if not placed:
        raise UserError("give a sentence in quotes, or --file")
    parses = model.parse_words([_words(own, size, place) for place, own in placed])
    return [(own, found) for (_, own), found in zip(placed, parses, strict=True)]


def _read_inputs(path: Path, config: ConfigDict) -> list[tuple[str, list[str]]]:
    """A table or JSON lines with the model's text columns, or else one input on each line."""
    text, labelled = read_text(path), layout_of(config)
    columns, suffix = labelled.columns[:-1], path.suffix.lower()
    layout = labelled._replace(columns=columns, optional=())
    if suffix in (".jsonl", ".ndjson"):
        records = read_records(path, labelled._replace(optional=()))
        return [(place, [fields[name] for name in columns]) for place, fields in records]
    if suffix == ".csv" or (suffix == ".tsv" and has_header(text, path, layout)):
        advice = "A .txt file needs no header"
        rows = parse_table(text, path, layout._replace(needs_header=True, advice=advice))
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
