"""A logic model's scores, answers and trees, for `eval`, `parse` and a report."""

from collections.abc import Iterator

from launch.data import folders
from launch.data.sources import GENERATED
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.logic import data, files
from launch.tasks.logic.model import open_model
from launch.tasks.trees.answers import Input, Parsed, in_groups, scored_row
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.flags import EvalFlags, ParseFlags
from launch.tasks.trees.parses import card
from launch.training.task import CardRequest
from tree_jax.tasks.logic import RELATIONS
from tree_jax.tasks.logic.formulas import read_contingent, words


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Evaluation:
    model = open_model(stored, flags.overrides).with_beam(flags.beam)
    source = flags.data or GENERATED
    split, examples = data.load_split(source, model.config, flags.split)
    found = model.predict([pair for pair, _ in examples])
    rows = (
        scored_row(
            Input([" ".join(words(tokens)) for tokens in pair], None),
            *(RELATIONS[label], RELATIONS[answer.label], answer.probability),
        )
        for (pair, label), answer in zip(examples, found, strict=True)
    )
    return Evaluation(stored, source, split, *model.score(examples, found), rows, flags.beam)


def parse_inputs(stored: StoredModel, flags: ParseFlags) -> Parsed:
    if not flags.text and not flags.file:
        raise UserError('give two formulas in quotes, such as "( a ( and b ) )" "a", or --file')
    if flags.file and folders.holds_splits(flags.file):
        raise UserError(f"{flags.file} holds several files; give --file one of them")
    inputs, pairs = [], []
    for place, texts in in_groups(flags.text, 2):
        inputs.append(Input(texts, None))
        pairs.append(files.read_pair(texts, place, read_contingent))
    file = files.read_file(flags.file, sheet=flags.sheet) if flags.file else None
    for place, fields, line in file.records if file else ():
        texts = [fields[side] for side in files.SIDES]
        inputs.append(Input(texts, line, is_empty=not any(texts)))
        if any(texts):
            pairs.append(files.read_pair(texts, place, read_contingent))
    if not pairs:
        raise UserError(f"{flags.file}: no row has a formula")
    model = open_model(stored, flags.overrides).with_beam(flags.beam)
    return Parsed(inputs, model.parse_pairs(pairs), file)


def cards(request: CardRequest) -> Iterator[str]:
    model = open_model(request.stored, {})
    _, every = data.load_split(request.source, model.config, request.split)
    pairs, labels = zip(*(every[index] for index in request.chosen(len(every))), strict=True)
    return map(card, model.parse_pairs(pairs), [RELATIONS[label] for label in labels])
