"""The names of splits, and holding out a validation split from data that has none."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from launch.runtime.errors import UserError

T = TypeVar("T")
SPLITS = ("train", "val", "test")
UNSPLIT = "all"  # the one split of a file or folder that names none
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}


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
