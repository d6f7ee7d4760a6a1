"""From a `--data` source to tasks."""

import hashlib
import logging
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks, generate_tasks
from launch.errors import UserError
from launch.shapes.task_files import read_arrays, read_picture_folders
from launch.splits import GENERATED, SPLITS, UNSPLIT, held_out_count

Splits = dict[str, Tasks]


def load_splits(source: str, config: ConfigDict, wanted: Collection[str]) -> Splits:
    """Those of the wanted splits that the source has."""
    stored = config.features.kind == "stored"
    if source not in (GENERATED, "paper") and not source.startswith("tfds:"):
        return _read_folder(Path(source), wanted, stored)
    if stored:
        raise UserError("features.kind=stored needs --data to be a folder with .feats.npz files")
    if source == GENERATED:
        sizes = config.data
        return {name: generate_tasks(name, sizes[f"{name}_tasks"], sizes.seed) for name in wanted}
    from launch.shapes import regenerated_set  # TFDS is slow to import

    if source == "paper":
        logging.getLogger(__name__).info("the paper's images are lost; these are regenerated")
    return regenerated_set.load(source, wanted)


def load_split(source: str, config: ConfigDict, split: str) -> tuple[str, Tasks]:
    splits = load_splits(source, config, [split])
    if not splits:
        raise UserError(f"{source}: has no {split} split; choose another with --split")
    return splits.popitem()


def training_splits(source: str, config: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits, and a note if validation tasks had to be held out."""
    splits = load_splits(source, config, SPLITS)
    if UNSPLIT in splits:
        splits = {"train": splits[UNSPLIT]}
    if "train" not in splits:
        raise UserError(f"{source}: has no train split")
    if "val" in splits:
        return splits, []
    order = np.random.default_rng(config.data.seed).permutation(len(splits["train"].labels))
    if len(order) < 2:
        raise UserError(
            f"{source}: too few tasks; one is needed to train on and one to validate on"
        )
    held = held_out_count(len(order), config.data.val_tasks)
    val, train = map(splits["train"].select, (order[:held], order[held:]))
    return {**splits, "train": train, "val": val}, [f"held out {held} tasks for validation"]


def fingerprint(splits: Iterable[Tasks]) -> str:
    digest = hashlib.sha256()
    for images, labels, captions in splits:
        digest.update(np.ascontiguousarray(images).data)
        digest.update(labels.tobytes() + "\n".join(captions).encode())
    return digest.hexdigest()


def _read_folder(folder: Path, wanted: Collection[str], stored: bool) -> Splits:
    if not folder.is_dir():
        raise UserError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    inner = sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")
    if not any(path.name in SPLITS for path in inner):
        return {UNSPLIT: _read_split(folder, stored)}
    splits = {}
    for split in wanted:
        # Mu et al. keep the tasks that have training's captions apart, in SPLIT_same.
        parts = [
            _read_split(path, stored) for path in inner if path.name in (split, f"{split}_same")
        ]
        if len({part.images.shape[1:] for part in parts}) > 1:
            raise UserError(f"{folder}: the tasks of {split} and {split}_same differ in shape")
        if parts:
            images, labels, captions = zip(*parts, strict=True)
            joined = [text for own in captions for text in own]
            splits[split] = Tasks(np.concatenate(images), np.concatenate(labels), joined)
    return splits


def _read_split(folder: Path, stored: bool) -> Tasks:
    if stored or any(folder.glob("*.npz")):
        return read_arrays(folder, features=stored)
    if (folder / "desc.txt").exists():
        return read_picture_folders([folder])
    if tasks := sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != "."):
        return read_picture_folders(tasks)
    raise UserError(f"{folder}: holds neither .npz files nor a folder of pictures for each task")
