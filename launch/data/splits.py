"""The splits of any data: their names, choosing one, and holding one out for validation."""

import hashlib
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from launch.data.files import JsonObject
from launch.runtime.errors import UserError, suggest

T = TypeVar("T")
SPLITS = ("train", "val", "test")
UNSPLIT = "all"  # the one split of a file or folder that names none
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def split_of(record: JsonObject) -> str:
    """Our name for the split that a record gives, or nothing. Raises ValueError for another."""
    word = str(record.get("split") or "").strip().lower()
    if word and word not in SPLIT_NAMES:
        raise ValueError(f"unknown split {word!r}. {suggest(word, SPLITS)}")
    return SPLIT_NAMES.get(word, "")


def by_split(named: Sequence[tuple[str, T]]) -> dict[str, list[T]]:
    """Groups items by their splits' names. Where only some have one, the rest are for training."""
    usual = "train" if any(split for split, _ in named) else UNSPLIT
    splits: dict[str, list[T]] = {}
    for split, item in named:
        splits.setdefault(split or usual, []).append(item)
    return splits


def choose(splits: Mapping[str, T], split: str, source: str) -> tuple[str, T]:
    """A split's name and its items. Data that names no splits is taken whole."""
    name = UNSPLIT if UNSPLIT in splits else split
    if not splits.get(name):
        others = [other for other in splits if other != name]
        only = f", only {', '.join(others)}" if others else ""
        raise UserError(f"{source} has no {split} split{only}; choose another with --split")
    return name, splits[name]


def with_validation_tasks(
    splits: Mapping[str, Sequence[T]], most: int, seed: int, source: str
) -> tuple[dict[str, Sequence[T]], list[str]]:
    """The splits and notes. Training tasks are held out if there is no val split."""
    train = splits.get(UNSPLIT) or splits.get("train", ())
    if train and "val" in splits:
        return dict(splits), []
    kept, held = hold_out(train, most, seed, f"{source}: too few tasks")
    note = f"{source} has no val split: held out {len(held)} of its {len(train)} training tasks"
    others = {name: tasks for name, tasks in splits.items() if name != UNSPLIT}
    return {**others, "train": kept, "val": held}, [note]


def fingerprint_of(parts: Iterable[bytes | memoryview]) -> str:
    """Workdirs keep it, so a task must go on giving the same bytes for the same data."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


# A task must keep the shuffle that it has: the fingerprints in users' workdirs depend on it.
def python_shuffle(count: int, seed: int) -> Iterable[int]:
    return random.Random(seed).sample(range(count), count)


def numpy_shuffle(count: int, seed: int) -> Iterable[int]:
    return np.random.default_rng(seed).permutation(count).tolist()


def hold_out(
    items: Sequence[T],
    most: int,
    seed: int,
    too_few: str,
    shuffle: Callable[[int, int], Iterable[int]] = python_shuffle,
    rows_in: Callable[[T], int] = lambda item: 1,
) -> tuple[list[T], list[T]]:
    """Gives the items to train on and those to validate on, both shuffled.

    Validation gets a tenth of the rows, but at least one and at most `most`. An item may be a group
    of rows that must stay together. `too_few` opens the message if there are not two items.
    """
    if len(items) < 2:
        raise UserError(f"{too_few}; one is needed to train on and one to validate on")
    shuffled = [items[index] for index in shuffle(len(items), seed)]
    missing, held = min(most, max(1, sum(map(rows_in, items)) // 10)), 0
    while missing > 0 and held < len(items) - 1:
        missing -= rows_in(shuffled[held])
        held += 1
    return shuffled[held:], shuffled[:held]
