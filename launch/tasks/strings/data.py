"""From a `--data` source to tasks."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from l3_jax.strings.generator import generate_tasks
from l3_jax.strings.tasks import Task
from l3_jax.strings.words import WORDS
from launch.data.sources import read_source
from launch.data.splits import (
    SPLITS,
    UNSPLIT,
    choose,
    fingerprint_of,
    with_validation_tasks,
)
from launch.runtime.errors import UserError
from launch.tasks.strings.task_files import read_tasks

with epy.lazy_imports():
    from launch.tasks.strings import paper_corpus

_MOST_HELD_OUT = 500


def load_splits(
    source: str, settings: ConfigDict, wanted: Sequence[str] = SPLITS
) -> dict[str, list[Task]]:
    """The source's splits. The generator makes only those that are wanted."""
    return read_source(
        source,
        generate=lambda: {split: _generate(split, settings) for split in wanted},
        dataset=lambda: paper_corpus.dataset(),
        read_path=read_tasks,
    )


def load_split(source: str, settings: ConfigDict, split: str) -> tuple[str, list[Task]]:
    """A split and its name. A file that names no splits is read whole."""
    return choose(load_splits(source, settings, [split]), split, source)


def training_splits(
    source: str, settings: ConfigDict
) -> tuple[dict[str, Sequence[Task]], list[str]]:
    """The splits, among which is always one for validation, and notes for the log."""
    splits = load_splits(source, settings)
    return with_validation_tasks(splits, _MOST_HELD_OUT, settings.seed, source)


def unseen_tasks(split: str, settings: ConfigDict, source: str) -> list[Task]:
    """Generated tasks whose rules and words are all absent from a source's training tasks."""
    splits = load_splits(source, settings, ["train"])
    seen = splits.get("train") or splits.get(UNSPLIT, [])
    seen_words = {word for task in seen for pair in task.pairs for word in pair}
    words = [word for word in WORDS if word not in seen_words]
    if len(words) < 100:
        raise UserError(
            f"{source} leaves only {len(words)} of the generator's words unseen; it needs 100"
        )
    return _generate(split, settings, words=words, without_rules={task.rule for task in seen})


def fingerprint(splits: Mapping[str, Sequence[Task]]) -> str:
    """Of all the tasks' pairs, descriptions and rules."""
    return fingerprint_of(
        json.dumps([split, task.pairs, task.descriptions, task.rule]).encode()
        for split in sorted(splits)
        for task in splits[split]
    )


def _generate(split: str, settings: ConfigDict, **options: Any) -> list[Task]:
    try:
        return generate_tasks(split, settings[f"{split}_tasks"], settings.seed, **options)
    except ValueError as error:
        raise UserError(f"{error}; lower config.data.{split}_tasks") from None
