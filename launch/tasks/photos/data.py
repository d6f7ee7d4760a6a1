"""Labelled pictures: FOLDER/SPLIT/CLASS/."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from l3_jax.photos.learner import Vectors
from launch.pretrained.towers import Towers
from launch.runtime.errors import UserError
from launch.tasks.photos.files import list_classes, note_others

Files = dict[str, list[Path]]  # by class
_LAYOUT = "a folder that holds train/CLASS/, with a folder of pictures for each class"


class Labelled(NamedTuple):
    """The pictures of a split that can be read, class by class."""

    files: list[list[Path]]
    vectors: list[Vectors]


def sets_in(source: str) -> list[Path]:
    """The folder itself if it has `train`, or else each of its folders that has."""
    if not source:
        raise UserError(f"give --data: {_LAYOUT}")
    found = [*Path(source).glob("train/")] or sorted(Path(source).glob("*/train/"))
    if not found:
        raise UserError(f"{source}: this is not {_LAYOUT}")
    return [train.parent for train in found]


def one_set_in(source: str) -> Path:
    first, *others = sets_in(source)
    if others:
        raise UserError(f"{source}: it holds several sets; name one, as in --data={first}")
    return first


def list_split(folder: Path, split: str) -> Files:
    classes, others = list_classes(folder / split)
    note_others(others)
    return classes


def list_queries(folder: Path, split: str, examples: Files) -> Files | None:
    """In the examples' order. None if the training pictures that are no examples stand in."""
    if split == "train" or (split == "val" and not (folder / split).exists()):
        return None
    queries = list_split(folder, split)
    for name in queries.keys() - examples.keys():
        raise UserError(f"{folder / split / name}: {folder / 'train'} has no such class")
    return {name: queries.get(name, []) for name in examples}


def check_sizes(folder: Path, names: list[str], files: list[list[Path]], least: int) -> None:
    for name, own in zip(names, files, strict=True):
        if len(own) < least:
            raise UserError(
                f"{folder / 'train' / name}: {least} pictures are needed; it has {len(own)}"
            )


def encode(towers: Towers, files: Files) -> Labelled:
    """Leaves out what cannot be read, which the log names."""
    paths = [path for own in files.values() for path in own]
    vectors = dict(zip(paths, towers.encode_pictures(paths), strict=True))
    kept = [[path for path in own if path not in towers.problems] for own in files.values()]
    rows = [np.array([vectors[path] for path in own], np.float32) for own in kept]
    return Labelled(kept, [own.reshape(-1, towers.width) for own in rows])
