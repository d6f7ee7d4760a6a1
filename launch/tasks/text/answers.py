"""A text model's scores, answers and trees, for `eval`, `parse` and a report."""

import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from launch.data import folders
from launch.data.files import JsonObject
from launch.data.sources import PAPER
from launch.reports import markup
from launch.runtime.errors import UserError, blaming_input
from launch.sheets.records import Record, RecordFile
from launch.storage.models import StoredModel
from launch.tasks.text import data, files, labels, treebank
from launch.tasks.text.flags import TextParseFlags, TreebankFlags
from launch.tasks.text.model import TextModel, open_model
from launch.tasks.text.records import read_texts, reading_of, splitter_of
from launch.tasks.trees.answers import Input, scored_row
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.parse_command import Parsed, check_request, in_groups, output_of
from launch.tasks.trees.parses import card
from launch.tasks.trees.predictor import Prediction
from launch.training.task import CardRequest, Output
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Words, split_on_spaces

Opener = Callable[[StoredModel], TextModel]
_LONGEST_SHOWN = 400  # characters of a text in a table of mistakes


def cards(request: CardRequest) -> Iterator[str]:
    """Each draws a text's tree, and says whether its label is right."""
    model = _open_for(request.source, request.stored, {})
    _, every = data.load_split(request.source, model.config, request.split, model.classes)
    chosen = request.chosen(every)
    return map(card, model.parse_examples(chosen), [example.label for example in chosen])


def mistakes(request: CardRequest) -> list[str]:
    """The most confident ones of the whole split, as HTML. They often show a wrong label."""
    model = _open_for(request.source, request.stored, {})
    _, examples = data.load_split(request.source, model.config, request.split, model.classes)
    rows = _scored_rows(model, examples, model.predict_examples(examples))
    wrong = [row for row in rows if not row["correct"]]
    if not wrong:
        return [markup.text("p", f"No mistakes in {len(examples)} examples.")]
    shown = sorted(wrong, key=lambda row: -row["probability"])[: request.most]
    names = [name for name in shown[0] if name != "correct"]
    title = (
        f"The {len(shown)} most confident mistakes, of {len(wrong)} in {len(examples)} examples."
    )
    header = [name.replace("_", " ").capitalize() for name in names]
    cells = ([_shortened(row[name]) for name in names] for row in shown)
    return [markup.text("p", title), markup.table(header, cells)]


def evaluate(stored: StoredModel, flags: TreebankFlags) -> Evaluation:
    """Scores a split's labels or, if the source is a treebank, the trees."""
    source = flags.data or PAPER
    model = _open_for(source, stored, flags.overrides).with_beam(flags.beam)
    if treebanks := treebank.treebanks_in(source, model.config):
        find_trees = functools.partial(treebank.trees_over_words, model)
        return treebank.score_trees(stored, flags, treebanks, find_trees)
    if flags.punctuation:
        raise UserError(f"--punctuation is for a treebank, and {source} is none")
    split, examples = data.load_split(source, model.config, flags.split, model.classes)
    notes = [labels.count_note(examples, "scored")]
    notes += labels.unseen_labels(examples, model.classes, "scored")
    if split == data.UNSPLIT and source == stored.data:
        notes.append("the model trained on this file; --split=val scores the rows that it held out")
    for note in notes:
        logging.getLogger(__name__).info("%s", note)
    _warn_of_unknown_tokens(model, (example.texts for example in examples))
    found = model.predict_examples(examples)
    scores, forest = model.score(examples, found)
    rows = _scored_rows(model, examples, found)
    return Evaluation(stored, source, split, scores, forest, rows, flags.beam)


def parse(stored: StoredModel, flags: TextParseFlags, opener: Opener = open_model) -> Output:
    """A pair is two arguments, or one line with a tab in it."""
    check_request(stored, flags)
    if not flags.text and not flags.file:
        raise UserError("give a sentence in quotes, or --file")
    model = _open_for(str(flags.file), stored, flags.overrides, opener).with_beam(flags.beam)
    reading = reading_of(model.config, model.classes, raw=True)
    file = _read(flags.file, reading._replace(sheet=flags.sheet)) if flags.file else None
    split = split_on_spaces if flags.tokenised else splitter_of(model.config)
    inputs, examples = [], []
    for record in _arguments(flags.text, reading) + (file.records if file else []):
        with blaming_input(record.place):
            example = read_texts(record, reading.layout, split, model.most_tokens)
        inputs.append(Input(example.origin.texts, record.line, is_empty=not all(example.texts)))
        if all(example.texts):
            examples.append(example)
    if not examples:
        raise UserError(f"{flags.file}: no row has a text")
    _warn_of_unknown_tokens(model, (example.texts for example in examples))
    return output_of(Parsed(inputs, model.keeping_traces().answer(examples), file), flags)


def _open_for(
    source: str, stored: StoredModel, overrides: Mapping[str, str], opener: Opener = open_model
) -> TextModel:
    """What settled the reading of the training data says nothing of another file."""
    if not any(_is_same(source, known) for known in (stored.data, stored.test_data) if known):
        overrides = {"data.format": "auto", "data.quotes": "auto", **overrides}
    changed = stored.with_overrides(overrides)
    before, after = (model.config.data.get("second_text_column") for model in (stored, changed))
    if bool(before) != bool(after):
        raise UserError("training fixed whether there is a config.data.second_text_column")
    return opener(changed)


def _is_same(source: str, other: str) -> bool:
    return Path(source).resolve() == Path(other).resolve()


def _read(path: Path, reading: files.Reading) -> RecordFile:
    if not folders.holds_splits(path):
        return files.read_file(path, reading)
    if file := files.read_files(path, reading, ["test"]).get("test"):
        return file
    raise UserError(f"{path} has no test split; give --file one of its files")


def _arguments(given: Sequence[str], reading: files.Reading) -> list[Record]:
    columns = reading.unlabelled.columns
    return [
        Record(place, dict(zip(columns, texts, strict=True)))
        for place, texts in in_groups(given, len(columns))
    ]


def _warn_of_unknown_tokens(model: TextModel, inputs: Iterable[tuple[Words, ...]]) -> None:
    """Prose always has some, but in a formal language they are mistakes."""
    if not model.config.split_on_spaces:
        return
    fold = str.lower if model.config.lower_case else str
    tokens = {fold(token) for texts in inputs for text in texts for token in text}
    if unknown := sorted(tokens.difference(model.vocabulary["words"])):
        logging.getLogger(__name__).warning(
            "warning: the model never saw %d of these tokens, such as %s. Spaces must part tokens",
            *(len(unknown), ", ".join(repr(token[:20]) for token in unknown[:5])),
        )


def _scored_rows(
    model: TextModel, examples: Sequence[Example], found: Sequence[Prediction]
) -> Iterator[JsonObject]:
    for example, answer in zip(examples, found, strict=True):
        given = Input(example.origin.texts, example.origin.line)
        yield scored_row(given, example.label, model.classes[answer.label], answer.probability)


def _shortened(cell: object) -> str:
    text = f"{cell:.3f}" if isinstance(cell, float) else str(cell)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
