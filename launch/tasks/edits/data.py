"""From a `--data` source to tasks."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ml_collections import ConfigDict

from l3_jax.edits.tasks import Task, as_example
from l3_jax.edits.training.generator.tasks import GeneratedTasks
from launch.data.files import json_lines, parse_each, read_text
from launch.data.sources import read_source
from launch.data.splits import (
    SPLITS,
    by_split,
    choose,
    fingerprint_of,
    split_of,
    with_validation_tasks,
)
from launch.runtime.errors import UserError

Splits = dict[str, Sequence[Task]]
_MOST_HELD_OUT = 200
_SAMPLE = '{"name": "initials", "examples": [["Ann Lee", "AL"], ["Bo Diaz", "BD"]]}'


def load_splits(source: str, settings: ConfigDict) -> Splits:
    """The source's own splits. Generated tasks are made only when they are used."""

    def generate() -> Splits:
        sizes = {split: settings[f"{split}_tasks"] for split in SPLITS}
        return {split: GeneratedTasks(settings.seed, split, sizes[split]) for split in SPLITS}

    def no_dataset() -> NoReturn:
        raise UserError(f"edits has no --data={source}; give `generated`, or a file of JSON lines")

    return read_source(source, generate=generate, dataset=no_dataset, read_path=read_tasks)


def load_split(source: str, settings: ConfigDict, split: str) -> tuple[str, Sequence[Task]]:
    """A split and its name. A file that names no splits is read whole."""
    return choose(load_splits(source, settings), split, source)


def training_splits(source: str, settings: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits, among which is always one for validation, and notes for the log."""
    splits = load_splits(source, settings)
    return with_validation_tasks(splits, _MOST_HELD_OUT, settings.seed, source)


def fingerprint(splits: Mapping[str, Sequence[Task]]) -> str:
    """Generated tasks have none, so that a run goes on with a later release's generator."""
    if isinstance(splits["train"], GeneratedTasks):
        return ""
    return fingerprint_of(
        json.dumps([split, len(tasks), list(tasks)]).encode()
        for split, tasks in sorted(splits.items())
    )


def read_tasks(path: Path) -> Splits:
    """The tasks of a file of JSON lines, by split."""
    lines = json_lines(read_text(path), path, "task")
    return dict(by_split(parse_each(lines, path, _parse_record)))


def _parse_record(record: Any, place: str) -> tuple[str, Task]:
    pairs = record.get("examples") if isinstance(record, dict) else None
    if not isinstance(pairs, list) or not all(type(p) is list and len(p) == 2 for p in pairs):
        raise ValueError(f"expected one object such as {_SAMPLE}")
    examples = tuple(as_example(given, output) for given, output in pairs)
    if len(examples) < 2:
        raise ValueError("a task needs at least two rows: one to show and one to fill in")
    if len({len(example.row) for example in examples}) > 1:
        raise ValueError("every input of a task needs the same number of columns")
    return split_of(record), Task(str(record.get("name") or place), examples)
