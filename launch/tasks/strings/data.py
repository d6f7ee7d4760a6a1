"""From a `--data` source to tasks."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from l3_jax.strings.generator import generate_tasks
from l3_jax.strings.tasks import Task
from l3_jax.strings.words import WORDS
from launch.data.sources import read_source
from launch.data.splits import SPLITS, UNSPLIT, hold_out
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
    splits = load_splits(source, settings, [split])
    if UNSPLIT in splits:
        return UNSPLIT, splits[UNSPLIT]
    if split not in splits:
        raise UserError(
            f"{source}: has no {split} split, only {', '.join(splits)}; choose one with --split"
        )
    return split, splits[split]


def training_splits(source: str, settings: ConfigDict) -> tuple[dict[str, list[Task]], list[str]]:
    """The splits and notes. A tenth of the training tasks is held out if there is no val split."""
    splits = load_splits(source, settings)
    train = splits.pop(UNSPLIT, None) or splits.get("train", [])
    if train and "val" in splits:
        return splits, []
    kept, held = hold_out(train, _MOST_HELD_OUT, settings.seed, f"{source}: too few tasks")
    note = f"{source} has no val split: held out {len(held)} of its {len(train)} training tasks"
    return {**splits, "train": kept, "val": held}, [note]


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
    digest = hashlib.sha256()
    for split in sorted(splits):
        for task in splits[split]:
            digest.update(json.dumps([split, task.pairs, task.descriptions, task.rule]).encode())
    return digest.hexdigest()


def _generate(split: str, settings: ConfigDict, **options: Any) -> list[Task]:
    try:
        return generate_tasks(split, settings[f"{split}_tasks"], settings.seed, **options)
    except ValueError as error:
        raise UserError(f"{error}; lower config.data.{split}_tasks") from None
