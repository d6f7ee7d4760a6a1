"""From a `--data` source to tasks."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NoReturn

import numpy as np
from ml_collections import ConfigDict

from l3_jax.navigation import Task, generate_tasks
from l3_jax.navigation.instructions import OFFSETS, Templates, extract_templates
from l3_jax.navigation.tasks import SPLITS, draw_tasks
from launch.data.sources import read_source
from launch.data.splits import fingerprint_of, hold_out, numpy_shuffle
from launch.runtime.errors import UserError, blaming_input
from launch.tasks.navigation.files import Map, read_instructions, read_maps

Splits = dict[str, list[Task]]


def load_splits(
    source: str, settings: ConfigDict, wanted: Collection[str], *, described: bool
) -> tuple[Splits, list[str]]:
    """Those of the wanted splits that have maps, and notes on maps left out or held out."""
    counts = {split: settings[f"{split}_tasks"] for split in wanted}

    def generate() -> tuple[Splits, list[str]]:
        options = {name: settings[name] for name in ("maps", "maps_per_task", "unseen_rules")}
        return {
            split: generate_tasks(split, count, settings.seed, **options)
            for split, count in counts.items()
        }, []

    def dataset() -> NoReturn:
        raise UserError(
            f"--data={source} does not apply to navigation, whose maps were published only as "
            "pickles; give generated, or a folder with maps.jsonl and instructions.jsonl"
        )

    def read_folder(folder: Path) -> tuple[Splits, list[str]]:
        maps = read_maps(folder)
        by_split, notes = _split_maps(maps, settings.seed, needs_val=set(wanted) != {"test"})
        templates: Templates = dict.fromkeys(OFFSETS, ())
        if described:
            templates = _templates(folder, maps, by_split["train"], settings.template_count)
        grids = {split: np.array([area.grid for area in by_split[split]]) for split in counts}
        options = settings.seed, settings.maps_per_task, settings.unseen_rules
        return {
            split: draw_tasks(grids[split], templates, split, count, *options)
            for split, count in counts.items()
            if by_split[split]
        }, notes

    with blaming_input(source):
        return read_source(source, generate, dataset, read_folder)


def fingerprint(splits: Iterable[list[Task]]) -> str:
    """Of all the tasks' maps, goals and instructions."""
    return fingerprint_of(
        grids.tobytes() + goals.astype(np.int8).tobytes() + description.encode()
        for tasks in splits
        for grids, goals, description, _ in tasks
    )


def _split_maps(
    maps: list[Map], seed: int, *, needs_val: bool
) -> tuple[dict[str, list[Map]], list[str]]:
    splits = {name: [area for area in maps if area.split == name] for name in SPLITS}
    spare = [area for area in splits["train"] if area.spare]
    notes = []
    for name in "train", "test":
        splits[name] = [area for area in splits[name] if not area.spare]
    if needs_val and not splits["val"] and spare:
        splits["val"] = spare
        notes.append(f"validating on the {len(spare)} training maps whose n_instructions is 0")
    elif needs_val and not splits["val"] and len(train := splits["train"]) > 1:
        splits["train"], splits["val"] = hold_out(train, len(train), seed, "", numpy_shuffle)
        notes.append(f"held out {len(splits['val'])} maps for validation")
    if unused := len(maps) - sum(map(len, splits.values())):
        notes.append(f"left out {unused} maps whose n_instructions is 0")
    trained_on = {np.rot90(area.grid, k).tobytes() for area in splits["train"] for k in range(4)}
    if repeated := sum(area.grid.tobytes() in trained_on for area in splits["test"]):
        notes.append(f"{repeated} test maps are also training maps")
    return splits, notes


def _templates(folder: Path, maps: list[Map], training: list[Map], least_count: int) -> Templates:
    names = {area.name for area in training}
    instructions = [told for name, told in read_instructions(folder, maps) if name in names]
    templates = extract_templates(instructions, least_count)
    if bare := [where for where, wordings in templates.items() if not wordings]:
        raise UserError(
            f"{folder}: no wording of a goal {bare[0]} a landmark occurs {least_count} or more "
            "times among the training maps' instructions (config.data.template_count)"
        )
    return templates
