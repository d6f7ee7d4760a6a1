"""From a `--data` source to tasks."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ml_collections import ConfigDict

from l3_jax.edits.generator.tasks import GeneratedTasks
from l3_jax.edits.tasks import Task, as_example
from launch.data.files import json_lines, read_text
from launch.data.sources import read_source
from launch.data.splits import SPLIT_NAMES, SPLITS, UNSPLIT, hold_out
from launch.runtime.errors import UserError

Splits = dict[str, Sequence[Task]]
_MOST_HELD_OUT = 200
_SAMPLE = '{"name": "initials", "examples": [["Ann Lee", "AL"], ["Bo Diaz", "BD"]]}'


def load_splits(source: str, settings: ConfigDict) -> Splits:
    def generate() -> Splits:
        sizes = {split: settings[f"{split}_tasks"] for split in SPLITS}
        return {split: GeneratedTasks(settings.seed, split, sizes[split]) for split in SPLITS}

    def no_dataset() -> NoReturn:
        raise UserError(f"edits has no --data={source}; give `generated`, or a file of JSON lines")

    return read_source(source, generate=generate, dataset=no_dataset, read_path=read_tasks)


def load_split(source: str, settings: ConfigDict, split: str) -> tuple[str, Sequence[Task]]:
    """A split and its name. A file that names no splits is read whole."""
    splits = load_splits(source, settings)
    name = UNSPLIT if UNSPLIT in splits else split
    if name not in splits:
        raise UserError(f"{source}: has no {split} tasks; --split takes {', '.join(splits)}")
    return name, splits[name]


def training_splits(source: str, settings: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits and notes. A tenth of the training tasks is held out if there is no val split."""
    splits = load_splits(source, settings)
    if "train" in splits and "val" in splits:
        return splits, []
    tasks = splits.pop(UNSPLIT, None) or splits.get("train", [])
    kept, held = hold_out(tasks, _MOST_HELD_OUT, settings.seed, f"{source}: too few tasks")
    note = f"held out {len(held)} of the {len(tasks)} training tasks of {source} for validation"
    return {**splits, "train": kept, "val": held}, [note]


def fingerprint(splits: Mapping[str, Sequence[Task]]) -> str:
    """Generated tasks have none, so that a run goes on with a later release's generator."""
    if isinstance(splits["train"], GeneratedTasks):
        return ""
    digest = hashlib.sha256()
    for split, tasks in sorted(splits.items()):
        digest.update(json.dumps([split, len(tasks), list(tasks)]).encode())
    return digest.hexdigest()


def read_tasks(path: Path) -> Splits:
    """The tasks by split. Where only some name a split, the others are for training."""
    named = []
    for place, record in json_lines(read_text(path), path, "task"):
        try:
            named.append(_parse_record(record, place))
        except ValueError as error:
            raise UserError(f"{path}, {place}: {error}") from None
    usual = "train" if any(split for split, _ in named) else UNSPLIT
    splits: dict[str, list[Task]] = {}
    for split, task in named:
        splits.setdefault(split or usual, []).append(task)
    return dict(splits)


def _parse_record(record: Any, place: str) -> tuple[str, Task]:
    pairs = record.get("examples") if isinstance(record, dict) else None
    if not isinstance(pairs, list) or not all(type(p) is list and len(p) == 2 for p in pairs):
        raise ValueError(f"expected one object such as {_SAMPLE}")
    examples = tuple(as_example(given, output) for given, output in pairs)
    if len(examples) < 2:
        raise ValueError("a task needs at least two rows: one to show and one to fill in")
    if len({len(example.row) for example in examples}) > 1:
        raise ValueError("every input of a task needs the same number of columns")
    split = str(record.get("split") or "").strip().lower()
    if split and split not in SPLIT_NAMES:
        raise ValueError(f"the split {split!r} is none of {', '.join(SPLITS)}")
    return SPLIT_NAMES.get(split, ""), Task(str(record.get("name") or place), examples)
