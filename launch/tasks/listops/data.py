"""From a `--data` source to examples."""

import random
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from launch.data import folders
from launch.data.sources import read_source
from launch.data.splits import SPLITS, UNSPLIT, choose, hold_out
from launch.runtime.errors import UserError, blaming_input
from launch.tasks.listops.files import examples_in, read_examples, read_files
from launch.tasks.trees.curricula import named_windows
from tree_jax.curriculum import Window
from tree_jax.tasks.listops import Example, generate
from tree_jax.tasks.listops.expressions import MAX_TOKENS

with epy.lazy_imports():
    from launch.tasks.listops import standard_set

Splits = dict[str, list[Example]]


def load_splits(source: str, config: ConfigDict, wanted: Collection[str]) -> Splits:
    """The source's own splits. Those that are not wanted may be missing or incomplete."""
    needed = {*wanted, "train", "val"} if set(wanted) - {"test"} else wanted

    def read_path(path: Path) -> Splits:
        if not folders.holds_splits(path):
            return {UNSPLIT: read_examples(path)}
        return {split: examples_in(file, path) for split, file in read_files(path, needed).items()}

    return read_source(
        source,
        generate=lambda: _generated_splits(config, with_extra="train" in wanted),
        dataset=lambda: standard_set.dataset(source, needed),
        read_path=read_path,
    )


def load_split(source: str, config: ConfigDict, split: str) -> tuple[str, list[Example]]:
    """A split and its name. A single file is read whole."""
    splits = load_splits(source, config, [split])
    if split != "test" and "train" in splits:
        splits = _with_validation(splits, config.data, source)
    return choose(splits, split, source)


def training_splits(source: str, test_source: str, config: ConfigDict) -> tuple[Splits, list[str]]:
    """The splits, with no input in two of them, and notes on what was left out."""
    _, test = load_split(test_source, config, "test") if test_source else ("", [])
    splits = load_splits(source, config, ("train", "val") if test else SPLITS)
    splits = _with_validation({"train": splits.pop(UNSPLIT, []), **splits}, config.data, source)
    notes = []
    if test:
        splits["test"] = test
    held_out = {tokens for tokens, _ in splits.get("test", [])}
    for split in "val", "train":
        unseen = [example for example in splits[split] if example.tokens not in held_out]
        if dropped := len(splits[split]) - len(unseen):
            notes.append(f"left out {dropped} {split} inputs that occur in a held-out split")
        held_out.update(tokens for tokens, _ in unseen if split == "val")
        if not unseen:
            raise UserError(f"{source}: no {split} input remains: {'; '.join(notes)}")
        splits[split] = unseen
    return {
        split: short_enough(examples, split, config, source, notes)
        for split, examples in splits.items()
    }, notes


def short_enough(
    examples: list[Example], split: str, config: ConfigDict, source: str, notes: list[str]
) -> list[Example]:
    """Those within the config's limit for the split. It adds a note on any others."""
    limit = config.data.get("longest_test" if split == UNSPLIT else f"longest_{split}", MAX_TOKENS)
    kept = [example for example in examples if len(example.tokens) <= limit]
    if dropped := len(examples) - len(kept):
        notes.append(f"left out {dropped} {split} inputs of over {limit} tokens")
    if not kept:
        raise UserError(f"{source}: no {split} input remains: {'; '.join(notes)}")
    return kept


def examples_of_lengths(
    config: ConfigDict, windows: Sequence[Window], count: int, **shape: Any
) -> list[Example]:
    """Fresh examples in each window, none of which the generator gives this config to train on.

    `shape` may have the generator's `arguments` and `depth`.
    """
    seen: set[bytes] = set()
    if min(shortest for shortest, _ in windows) <= longest_trained(config):
        seen = {tokens for tokens, _ in _generated_splits(config, with_extra=True)["train"]}
    return [
        example
        for window in windows
        for example in _generate(count, (config.data.seed, *window), window, seen, **shape)
    ]


def longest_trained(config: ConfigDict) -> int:
    """The most tokens that any of the config's windows holds."""
    return max(longest for _, longest in named_windows(config))


def _with_validation(splits: Splits, settings: ConfigDict, source: str) -> Splits:
    if "val" in splits:
        return splits
    train, val = hold_out(
        splits["train"], settings.val_size, settings.seed, f"{source}: too few rows"
    )
    return {**splits, "train": train, "val": val}


def _generated_splits(config: ConfigDict, *, with_extra: bool) -> Splits:
    """Made as the standard set was: distinct expressions of any length, split at random."""
    sizes = config.data
    held = sizes.test_size + sizes.val_size
    pool = _generate(held + sizes.train_size, (sizes.seed,), (1, MAX_TOKENS), ())
    random.Random(sizes.seed).shuffle(pool)
    train = pool[held:]
    if with_extra:
        taken, window = {tokens for tokens, _ in pool}, (1, longest_trained(config))
        train += _generate(sizes.extra_train_size, (sizes.seed, 1), window, taken)
        taken.update(tokens for tokens, _ in train)
        wide = sizes.wide_arguments
        train += _generate(sizes.wide_train_size, (sizes.seed, 2), window, taken, arguments=wide)
    return {"train": train, "val": pool[sizes.test_size : held], "test": pool[: sizes.test_size]}


def _generate(
    count: int, seed: tuple[int, ...], window: Window, without: Collection[bytes], **shape: Any
) -> list[Example]:
    with blaming_input():
        return generate(count, seed, *window, without, **shape)
