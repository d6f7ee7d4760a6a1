"""From a `--data` source to tasks."""

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np
from ml_collections import ConfigDict

from l3_jax.navigation import Task, generate_tasks
from l3_jax.navigation.instructions import OFFSETS, Templates, extract_templates
from l3_jax.navigation.tasks import SPLITS, draw_tasks
from launch.errors import UserError
from launch.navigation.files import Map, read_instructions, read_maps

Splits = dict[str, list[Task]]


def load_splits(
    source: str, settings: ConfigDict, wanted: Collection[str], *, described: bool
) -> tuple[Splits, list[str]]:
    """Those of the wanted splits that have maps, and notes on maps left out or held out."""
    counts = {split: settings[f"{split}_tasks"] for split in wanted}
    if source == "generated":
        sizes = {"maps": settings.maps, "maps_per_task": settings.maps_per_task}
        return {
            split: generate_tasks(split, count, settings.seed, **sizes)
            for split, count in counts.items()
        }, []
    if source == "paper" or source.startswith("tfds:"):
        raise UserError(
            f"--data={source} does not apply to navigation, whose maps were published only as "
            "pickles; give generated, or a folder with maps.jsonl and instructions.jsonl"
        )
    maps = read_maps(Path(source))
    by_split, notes = _split_maps(maps, settings.seed, hold_out=set(wanted) != {"test"})
    templates: Templates = dict.fromkeys(OFFSETS, ())
    if described:
        templates = _templates(Path(source), maps, by_split["train"], settings.template_count)
    return {
        split: draw_tasks(grids, templates, split, count, settings.seed, settings.maps_per_task)
        for split, count in counts.items()
        if len(grids := np.array([own.grid for own in by_split[split]]))
    }, notes


def fingerprint(splits: Iterable[list[Task]]) -> str:
    digest = hashlib.sha256()
    for tasks in splits:
        for grids, goals, description, _ in tasks:
            digest.update(grids.tobytes() + goals.astype(np.int8).tobytes() + description.encode())
    return digest.hexdigest()


def _split_maps(
    maps: list[Map], seed: int, *, hold_out: bool
) -> tuple[dict[str, list[Map]], list[str]]:
    splits = {name: [own for own in maps if own.split == name] for name in SPLITS}
    spare = [own for own in splits["train"] if own.spare]
    notes = []
    for name in "train", "test":
        splits[name] = [own for own in splits[name] if not own.spare]
    if hold_out and not splits["val"] and spare:
        splits["val"] = spare
        notes.append(f"validating on the {len(spare)} training maps whose n_instructions is 0")
    elif hold_out and not splits["val"] and len(train := splits["train"]) > 1:
        order = np.random.default_rng(seed).permutation(len(train))
        held = max(1, len(train) // 10)
        splits["val"], splits["train"] = (
            [train[i] for i in own] for own in np.split(order, [held])
        )
        notes.append(f"held out {held} maps for validation")
    if unused := len(maps) - sum(map(len, splits.values())):
        notes.append(f"left out {unused} maps whose n_instructions is 0")
    trained_on = {np.rot90(own.grid, k).tobytes() for own in splits["train"] for k in range(4)}
    if repeated := sum(own.grid.tobytes() in trained_on for own in splits["test"]):
        notes.append(f"{repeated} test maps are also training maps")
    return splits, notes


def _templates(folder: Path, maps: list[Map], training: list[Map], least_count: int) -> Templates:
    names = {own.name for own in training}
    instructions = [own for name, own in read_instructions(folder, maps) if name in names]
    templates = extract_templates(instructions, least_count)
    if bare := [where for where, own in templates.items() if not own]:
        raise UserError(
            f"{folder}: no wording of a goal {bare[0]} a landmark occurs {least_count} or more "
            "times among the training maps' instructions (config.data.template_count)"
        )
    return templates
