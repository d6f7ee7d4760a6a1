"""`latent-tree`'s commands on a text task."""

import argparse
import logging

from ml_collections import ConfigDict

from launch import cli, models
from launch.errors import UserError
from launch.experiment import Experiment
from launch.files import read_text
from launch.text import data
from launch.text.model import open_model, unseen_labels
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
    lines = enumerate(read_text(args.file).split("\n"), 1) if args.file else ()
    placed += [
        (f"{args.file}, line {number}", line.strip().split("\t") if size > 1 else [line.strip()])
        for number, line in lines
        if line.strip()
    ]
    if not placed:
        raise UserError("give a sentence in quotes, or --file")
    parses = model.parse_words([_words(own, size, place) for place, own in placed])
    return [(own, found) for (_, own), found in zip(placed, parses, strict=True)]


def _words(texts: list[str], size: int, place: str) -> tuple[Words, ...]:
    if len(texts) != size:
        raise UserError(
            f"{place}: this model reads pairs: two arguments, or two texts with a tab between them"
        )
    try:
        return tuple(map(tokenise, texts))
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None
