"""From a `--data` source to pairs."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NoReturn

from etils import epy
from ml_collections import ConfigDict

from launch.data import folders
from launch.data.sources import read_source
from launch.data.splits import SPLITS, UNSPLIT, choose, fingerprint_of, with_validation_tasks
from launch.runtime.errors import UserError
from launch.tasks.terms.files import Pair, pairs_of, read_file

with epy.lazy_imports():
    from launch.tasks.terms import published


def load_splits(source: str, wanted: Collection[str]) -> dict[str, list[Pair]]:
    """The wanted splits that the source has. A single file has none, and is read whole."""

    def refuse() -> NoReturn:
        raise UserError("terms has no generator; give --data=paper, or a file of pairs")

    def read_pairs(path: Path, shown_as: Path) -> list[Pair]:
        if not (pairs := pairs_of(read_file(path, shown_as).filled())):
            raise UserError(f"{shown_as}: has no pair of a sentence and a term")
        return pairs

    def read_path(path: Path) -> dict[str, list[Pair]]:
        if not folders.holds_splits(path):
            return {UNSPLIT: read_pairs(path, path)}
        found = folders.read_splits(path, wanted, read_pairs, fingerprint)
        return {split: pairs for split, pairs in found.items() if pairs}

    return read_source(source, refuse, lambda: published.dataset(source, wanted), read_path)


def training_splits(source: str, config: ConfigDict) -> tuple[dict[str, Sequence[Pair]], list[str]]:
    """The splits, among which is always one for validation, and notes for the log."""
    settings = config.data
    return with_validation_tasks(
        load_splits(source, SPLITS), settings.val_size, settings.seed, source
    )


def load_split(source: str, split: str) -> tuple[str, list[Pair]]:
    """A split and its name."""
    return choose(load_splits(source, [split]), split, source)


def fingerprint(*splits: Sequence[Pair]) -> str:
    """Of the sentences and their terms, in order."""
    return fingerprint_of(json.dumps([pair[:2] for pair in pairs]).encode() for pairs in splits)
