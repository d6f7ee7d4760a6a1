"""Tasks: a rule for where the treasure lies, and some maps on which it holds."""

import itertools
from typing import NamedTuple

import numpy as np

from l3_jax.navigation.instructions import OFFSETS, SLOT, WRITTEN_TEMPLATES, Templates
from l3_jax.navigation.maps import CELLS, LANDMARKS, PUDDLE, SIDE, generate_maps

SPLITS = ("train", "val", "test")


class Task(NamedTuple):
    """Holds some maps on which one rule says where the treasure lies.

    Attributes:
      grids: [maps, rows, columns], each as in a `World`.
      goals: [maps, 2], the treasure's row and column on each.
      description: an instruction, for training and for oracles.
      rule: the rule's name in reports, such as "left of the star".
    """

    grids: np.ndarray
    goals: np.ndarray
    description: str = ""
    rule: str = ""


def generate_tasks(
    split: str,
    count: int,
    seed: int = 0,
    *,
    maps: int = 200,
    maps_per_task: int = 20,
    unseen_rules: bool = False,
) -> list[Task]:
    """Generates tasks whose treasure lies on or beside a landmark.

    Args:
      split: "train", "val" or "test". Each has random maps of its own.
      count: how many tasks.
      seed: fixes the maps and the tasks.
      maps: how many maps the split has.
      maps_per_task: how many of them a task draws, with replacement and at any quarter turn.
      unseen_rules: whether the splits share no pair of landmark and offset. Training then has 18
        of the 30, with every landmark and offset among them, and the other splits 6 each.

    Returns:
      The tasks, each with a description from model-written templates.
    """
    grids = generate_maps(np.random.default_rng([seed, SPLITS.index(split), 0]), maps)
    return draw_tasks(grids, WRITTEN_TEMPLATES, split, count, seed, maps_per_task, unseen_rules)


def rules_of(split: str, seed: int) -> set[tuple[str, str]]:
    """Picks a split's own pairs of landmark and offset.

    Each landmark gives one offset to the test and the next to validation, and the landmarks start
    at different offsets, so that training keeps at least three pairs of every word.
    """
    rng = np.random.default_rng([seed, len(SPLITS)])
    landmarks, offsets = rng.permutation(LANDMARKS), rng.permutation(list(OFFSETS))
    steps = {"test": (0,), "val": (1,), "train": range(2, len(offsets))}[split]
    return {
        (str(landmark), str(offsets[(start + step) % len(offsets)]))
        for start, landmark in enumerate(landmarks)
        for step in steps
    }


def draw_tasks(
    grids: np.ndarray,
    templates: Templates,
    split: str,
    count: int,
    seed: int,
    maps_per_task: int,
    unseen_rules: bool = False,
) -> list[Task]:
    """Draws each task's rule and maps, at any quarter turn that leaves the goal on dry land."""
    rng = np.random.default_rng([seed, SPLITS.index(split), 1])
    turned = np.concatenate([np.rot90(grids, turns, (1, 2)) for turns in range(4)])
    rules, own_rules = [], rules_of(split, seed)
    for landmark, (where, offset) in itertools.product(LANDMARKS, OFFSETS.items()):
        goals = np.argwhere(turned == CELLS.index(landmark))[:, 1:] + offset
        inside = np.flatnonzero(np.all((goals >= 0) & (goals < SIDE), 1))
        usable = inside[turned[inside, *goals[inside].T] != PUDDLE]
        if len(usable) and (not unseen_rules or (landmark, where) in own_rules):
            rules.append((landmark, where, goals, usable))
    if not rules:
        raise ValueError(f"none of the {split} rules has its goal on dry land on any {split} map")
    tasks = []
    for _ in range(count):
        landmark, where, goals, usable = rules[rng.integers(len(rules))]
        chosen, share = rng.choice(usable, maps_per_task), rng.random()
        wordings = templates[where] or [""]
        text = wordings[int(share * len(wordings))].replace(SLOT, landmark)
        tasks.append(Task(turned[chosen], goals[chosen], text, f"{where} the {landmark}"))
    return tasks
