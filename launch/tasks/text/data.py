"""From a `--data` source to the splits of a text task."""

import collections
import json
import logging
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NoReturn

from etils import epy
from ml_collections import ConfigDict

from launch.data import folders
from launch.data.sources import GENERATED, PAPER, read_source
from launch.data.splits import SPLITS, UNSPLIT, fingerprint_of, hold_out
from launch.runtime.errors import UserError
from launch.sheets.records import Record
from launch.tasks.text import files, labels
from launch.tasks.text.config import paper
from launch.tasks.text.negation import negated_pairs
from launch.tasks.text.records import reading_of, to_examples
from tree_jax.tasks.text.examples import Example, labelled_phrases

with epy.lazy_imports():
    from launch.tasks.text import published

Splits = dict[str, list[Example]]


def training_splits(source: str, test_source: str, config: ConfigDict) -> tuple[Splits, list[str]]:
    """Labelled examples, and notes on what was left out. Training has phrases too."""
    notes: list[str] = []
    splits = _load(source, config, ("train", "val") if test_source else SPLITS)
    splits = _with_validation(splits, config, source, notes)
    if test_source:
        _, splits["test"] = _split_of(test_source, config, "test")
    if config.task == "text":
        classes = labels.classes_in(splits["train"])
        splits = {split: labels.spelt_as(classes, rows) for split, rows in splits.items()}
    if splits.get("test") and not any(example.label for example in splits["test"]):
        notes.append(f"the {len(splits.pop('test'))} test rows have no labels, so no test score")
    if config.task == "multinli" and (extra := config.data.snli):
        if extra == PAPER != source:
            notes.append("SNLI is not added; --config.data.snli=PATH adds it")
        else:
            _, pairs = _split_of(extra, paper("snli"), "train", whole=True)
            splits["train"] += pairs
    if config.data.get("negate_phrases"):
        phrases = [phrase for sentence in splits["train"] for phrase in labelled_phrases(sentence)]
        splits["train"] += negated_pairs(phrases)
    if shortest := config.data.get("shortest_phrase"):
        splits["train"] = _phrases(splits["train"], shortest, config.data.distinct_phrases)
    kept = {
        split: _usable(splits[split], split, config, source, notes)
        for split in ("train", "val", "test")
        if splits.get(split)
    }
    trained = {example.texts for example in kept["train"]}
    for split in kept.keys() - {"train"}:
        if repeats := sum(example.texts in trained for example in kept[split]):
            notes.append(f"{repeats} of {len(kept[split])} {split} inputs also occur in training")
    return kept, sorted(notes)


def load_split(
    source: str, config: ConfigDict, split: str, classes: Sequence[str] = ()
) -> tuple[str, list[Example]]:
    """A split and its name. For `test`, a file that names no splits is read whole.

    Labels are spelt as a model's `classes` are.
    """
    notes: list[str] = []
    name, examples = _split_of(source, config, split)
    if classes:
        examples = labels.spelt_as(classes, examples)
    examples = _usable(examples, name, config, source, notes)
    for note in notes:
        logging.getLogger(__name__).info("%s", note)
    return name, examples


def fingerprint(*splits: Iterable[Example]) -> str:
    """Of these splits' words, labels and trees, in order."""
    listed = ([(row.texts, row.label, row.trees) for row in examples] for examples in splits)
    return fingerprint_of(json.dumps(rows).encode() for rows in listed)


def length_of(example: Example) -> int:
    """Of its longest text, in tokens."""
    return max(map(len, example.texts))


def _split_of(
    source: str, config: ConfigDict, split: str, *, whole: bool = False
) -> tuple[str, list[Example]]:
    divides = split in ("train", "val") and not whole
    splits = _load(source, config, ("train", "val") if divides else (split,))
    if divides:
        splits = _with_validation(splits, config, source, [])
    elif UNSPLIT in splits and split != "mismatched":
        return UNSPLIT, splits[UNSPLIT]
    if not splits.get(split):
        raise UserError(f"{source} has no {split} split, only {', '.join(splits)}")
    return split, splits[split]


def _load(source: str, config: ConfigDict, wanted: Collection[str]) -> Splits:
    reading = reading_of(config)
    layout = reading.layout
    # MultiNLI's test labels are secret, so its matched development set is the one to report on.
    stands_in = config.task == "multinli"
    wanted = {*wanted, "val", "test"} if stands_in else wanted
    if config.task == "text" and source in (PAPER, GENERATED):
        raise UserError("the task text needs your own data: --data=FILE")

    def generate() -> NoReturn:
        raise UserError(f"the task {config.task} has no generator; use --data=paper or a path")

    def read_path(path: Path) -> dict[str, list[Record]]:
        if folders.holds_splits(path):
            return files.read_splits(path, reading, wanted)
        return _by_split_column(files.read_file(path, reading).filled(), "split" in layout.optional)

    records = read_source(
        source, generate, lambda: published.dataset(source, config.task, layout, wanted), read_path
    )
    splits = {split: to_examples(rows, config) for split, rows in records.items()}
    if stands_in and "val" in splits and not any(row.label for row in splits.get("test", ())):
        splits["test"] = splits.pop("val")
    return splits


def _by_split_column(records: list[Record], may_have: bool) -> dict[str, list[Record]]:
    if not may_have or not any(record.fields.get("split") for record in records):
        return {UNSPLIT: records}
    splits = collections.defaultdict(list)
    for record in records:
        name = record.fields.get("split") or "train"
        if not (split := folders.split_named(name)):
            raise UserError(f"{record.place}: split must be train, val or test, not {name[:20]!r}")
        splits[split].append(record)
    return dict(splits)


def _with_validation(splits: Splits, config: ConfigDict, source: str, notes: list[str]) -> Splits:
    """Rows that share their first text, such as a premise, stay together."""
    if UNSPLIT in splits:
        splits = {"train": splits[UNSPLIT]}
    if not splits.get("train"):
        raise UserError(f"{source} has no rows to train on")
    if splits.get("val"):
        return splits
    rows = _usable(splits["train"], "", config, source, [])
    sizes = collections.Counter(example.texts[0] for example in rows)
    most, seed, too_few = config.data.val_size, config.data.seed, f"{source}: too few rows"
    _, texts = hold_out(list(sizes), most, seed, too_few, rows_in=lambda text: sizes[text])
    held = set(texts)
    divided: Splits = {"train": [], "val": []}
    for example in splits["train"]:
        divided["val" if example.texts and example.texts[0] in held else "train"].append(example)
    notes.append(f"held out {len(divided['val'])} training rows for validation")
    return {**splits, **divided}


def _phrases(sentences: Sequence[Example], shortest: int, distinct: bool) -> list[Example]:
    phrases = [
        phrase
        for sentence in sentences
        for phrase in labelled_phrases(sentence)
        if not sentence.phrases or length_of(phrase) >= min(shortest, length_of(sentence))
    ]
    if not distinct:
        return phrases
    return list({(row.texts, row.label, row.trees): row for row in phrases}.values())


def _usable(
    examples: list[Example], split: str, config: ConfigDict, source: str, notes: list[str]
) -> list[Example]:
    longest = config.data.get(f"longest_{'test' if split in (UNSPLIT, 'mismatched') else split}")
    longest_pair = config.data.longest_train_pair if split == "train" else 0
    unlabelled = "are neutral or have no label" if config.task == "sst2" else "have no gold label"
    name = "" if split == UNSPLIT else split
    if not examples:
        raise UserError(f"{source}: there are no rows under the header")
    for reason, keeps in (
        (unlabelled, lambda example: example.label),
        ("have an empty text", lambda example: all(example.texts)),
        (
            f"have over {longest} tokens",
            lambda example: not longest or length_of(example) <= longest,
        ),
        (
            f"have over {longest_pair} tokens in all",
            lambda example: not longest_pair or sum(map(len, example.texts)) <= longest_pair,
        ),
    ):
        before, examples = len(examples), list(filter(keeps, examples))
        if not examples:
            problem = f"{source}: all {before} {name} rows {reason}"
            if reason == unlabelled:
                problem += ". --config.data.label_column names their column; `parse` needs none"
            raise UserError(" ".join(problem.split()))
        if dropped := before - len(examples):
            notes.append(" ".join(f"left out {dropped} {name} rows that {reason}".split()))
    return examples
