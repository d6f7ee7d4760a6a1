"""From a `--data` source to pairs of formulas."""

import random
from collections.abc import Collection
from pathlib import Path

from etils import epy
from ml_collections import ConfigDict

from launch.data import folders
from launch.data.sources import read_source
from launch.data.splits import SPLITS, UNSPLIT, choose, hold_out
from launch.runtime.errors import UserError, blaming_input
from launch.tasks.logic import files
from tree_jax.tasks.logic import Example, generate
from tree_jax.tasks.logic.formulas import operators
from tree_jax.tasks.logic.generator import MOST_OPERATORS

with epy.lazy_imports():
    from launch.tasks.logic import published

Splits = dict[str, list[Example]]
_TESTED_OPERATORS = ((7, 7), (8, 8), (9, 9), (10, 10), (11, 11), (12, MOST_OPERATORS))


def load_split(source: str, config: ConfigDict, split: str) -> tuple[str, list[Example]]:
    """A split and its name. For `test`, a single file is read whole."""
    if split in ("train", "val"):
        given = _load(source, config, ("train", "val"))
        return split, _to_learn_from(given, config, source, [])[split]
    return choose(_load(source, config, (split,)), split, source)


def training_splits(source: str, test_source: str, config: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits, with no held-out pair in training, and notes on what was left out."""
    notes: list[str] = []
    given = _load(source, config, ("train", "val") if test_source else SPLITS)
    splits = _to_learn_from(given, config, source, notes)
    if test := load_split(test_source, config, "test")[1] if test_source else given.get("test"):
        splits["test"] = test
    held_out = {formulas for formulas, _ in (*splits["val"], *splits.get("test", ()))}
    unseen = [example for example in splits["train"] if example.formulas not in held_out]
    if dropped := len(splits["train"]) - len(unseen):
        notes.append(f"left out {dropped} train pairs that occur in a held-out split")
    if not unseen:
        raise UserError(f"{source}: no train pair remains: {'; '.join(notes)}")
    return {**splits, "train": unseen}, notes


def _load(source: str, config: ConfigDict, wanted: Collection[str]) -> Splits:
    def read_path(path: Path) -> Splits:
        if folders.holds_splits(path):
            return files.read_folder(path, wanted)
        return {UNSPLIT: files.read_examples(path)}

    return read_source(
        source,
        generate=lambda: _generated_splits(config.data, wanted),
        dataset=lambda: published.dataset(source, wanted),
        read_path=read_path,
    )


def _to_learn_from(given: Splits, config: ConfigDict, source: str, notes: list[str]) -> Splits:
    """Training and validation. Pairs of more operators are left out before any are held out."""
    settings, pairs = config.data, given.get("train") or given.get(UNSPLIT)
    if not pairs:
        raise UserError(f"{source} has no train split")
    train = [pair for pair in pairs if operators(pair.formulas) <= settings.most_operators]
    limit = f"{settings.most_operators} operators (config.data.most_operators)"
    if not train:
        raise UserError(f"{source}: every train pair has over {limit}")
    if dropped := len(pairs) - len(train):
        notes.append(f"left out {dropped} train pairs of over {limit}")
    if given.get("val"):
        return {"train": train, "val": given["val"]}
    train, val = hold_out(train, settings.val_size, settings.seed, f"{source}: too few rows")
    return {"train": train, "val": val}


def _generated_splits(settings: ConfigDict, wanted: Collection[str]) -> Splits:
    """The test has only the numbers of operators that the published results are for."""
    splits: Splits = {}
    seeds = random.Random(settings.seed).sample(range(2**31), 1 + len(_TESTED_OPERATORS))
    with blaming_input():
        if "train" in wanted:
            count = settings.train_size + settings.val_size
            splits["train"] = generate(count, seeds[0], 0, settings.most_operators)
        if "test" in wanted:
            splits["test"] = [
                example
                for seed, limits in zip(seeds[1:], _TESTED_OPERATORS, strict=True)
                for example in generate(settings.test_size, seed, *limits)
            ]
    return splits
