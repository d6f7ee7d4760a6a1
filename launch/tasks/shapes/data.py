"""From a `--data` source to tasks."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from etils import epy
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks, generate_tasks
from launch.data.sources import PAPER, is_path, read_source
from launch.data.splits import (
    SPLIT_NAMES,
    SPLITS,
    UNSPLIT,
    choose,
    fingerprint_of,
    hold_out,
    numpy_shuffle,
)
from launch.runtime.errors import UserError
from launch.tasks.shapes.task_files import ARRAYS, notes_file, read_arrays, read_picture_folders

if TYPE_CHECKING:
    from launch.data.datasets import Dataset

with epy.lazy_imports():
    from launch.tasks.shapes import regenerated_set

Splits = dict[str, Tasks]


def load_splits(source: str, config: ConfigDict, wanted: Collection[str]) -> Splits:
    """Those of the wanted splits that the source has."""
    stored = config.features.kind == "stored"
    needs_folder = UserError(
        "features.kind=stored needs --data to be a folder with .feats.npz files"
    )

    def generate() -> Splits:
        if stored:
            raise needs_folder
        sizes = config.data
        return {name: generate_tasks(name, sizes[f"{name}_tasks"], sizes.seed) for name in wanted}

    def dataset() -> "Dataset[Splits]":
        if stored:
            raise needs_folder
        if source == PAPER:
            logging.getLogger(__name__).info("the paper's images are lost; these are regenerated")
        return regenerated_set.dataset(source, wanted)

    return read_source(source, generate, dataset, lambda path: _read_folder(path, wanted, stored))


def load_split(source: str, config: ConfigDict, split: str) -> tuple[str, Tasks]:
    """A split and its name. A folder that names no splits is read whole."""
    return choose(load_splits(source, config, [split]), split, source)


def task_names(source: str, split: str, count: int) -> list[str] | list[int]:
    """The folder of each task that `load_split` gave or, where they have none, numbers from 1."""
    parts = _split_folders(Path(source), split) if is_path(source) else []
    if not parts or any(map(_has_arrays, parts)):
        return list(range(1, count + 1))
    return [str(task) for part in parts for task in _task_folders(part)]


def training_splits(source: str, config: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits, and a note if validation tasks had to be held out."""
    splits = load_splits(source, config, SPLITS)
    if UNSPLIT in splits:
        splits = {"train": splits[UNSPLIT]}
    if "train" not in splits:
        raise UserError(f"{source}: has no train split")
    if "val" in splits:
        return splits, []
    rows, too_few = range(len(splits["train"].labels)), f"{source}: too few tasks"
    kept, held = hold_out(rows, config.data.val_tasks, config.data.seed, too_few, numpy_shuffle)
    train, val = map(splits["train"].select, (kept, held))
    return {**splits, "train": train, "val": val}, [f"held out {len(held)} tasks for validation"]


def fingerprint(splits: Iterable[Tasks]) -> str:
    """Of all the tasks' pictures, labels and captions."""
    return fingerprint_of(
        part
        for images, labels, captions in splits
        for part in (images.ravel().data, labels.tobytes(), "\n".join(captions).encode())
    )


def _read_folder(folder: Path, wanted: Collection[str], stored: bool) -> Splits:
    if not folder.is_dir():
        raise UserError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    if not any(path.name.lower() in SPLIT_NAMES for path in _inner_folders(folder)):
        return {UNSPLIT: _read_split(folder, stored)}
    splits = {}
    for split in wanted:
        parts = [_read_split(path, stored) for path in _split_folders(folder, split)]
        if len({part.images.shape[1:] for part in parts}) > 1:
            raise UserError(f"{folder}: the tasks of {split} and {split}_same differ in shape")
        if parts:
            images, labels, captions = zip(*parts, strict=True)
            joined = [text for of_part in captions for text in of_part]
            splits[split] = Tasks(np.concatenate(images), np.concatenate(labels), joined)
    return splits


def _read_split(folder: Path, stored: bool) -> Tasks:
    if stored or _has_arrays(folder):
        return read_arrays(folder, features=stored)
    if tasks := _task_folders(folder):
        return read_picture_folders(tasks)
    raise UserError(
        f"{folder}: holds neither .npz or .npy files nor a folder of pictures for each task"
    )


def _has_arrays(folder: Path) -> bool:
    return any(path.suffix.lower() in ARRAYS for path in folder.iterdir())


def _task_folders(folder: Path) -> list[Path]:
    return [folder] if notes_file(folder).exists() else _inner_folders(folder)


def _inner_folders(folder: Path) -> list[Path]:
    """Without those that systems add: .ipynb_checkpoints, __MACOSX and the like."""
    inner = (path for path in folder.iterdir() if path.is_dir())
    return sorted(path for path in inner if not path.name.startswith((".", "__")))


def _split_folders(folder: Path, split: str) -> list[Path]:
    if split == UNSPLIT:
        return [folder]
    names = {name for name, meant in SPLIT_NAMES.items() if meant == split}
    inner = _inner_folders(folder)
    main = [path for path in inner if path.name.lower() in names]
    if len(main) > 1:
        raise UserError(f"{folder}: both {main[0].name} and {main[1].name} are the {split} split")
    # Mu et al. keep the tasks that have training's captions apart, in SPLIT_same.
    return main + [path for path in inner if path.name.lower() == f"{split}_same"]
