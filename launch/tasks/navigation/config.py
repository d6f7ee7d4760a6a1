"""The presets and flags of navigation. docs/l3/navigation.md has the presets' times and scores."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.settings.requirements import COMMON, POSITIVE, SHARE, Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.concepts import flags as concepts


def paper() -> ConfigDict:
    """The published policy and settings. It is small: minutes on two CPU cores.

    l3 train --config=navigation/paper --workdir=runs/paper
    """
    return ConfigDict(
        {
            # A batch is of tasks, whose episodes come to about 5000 steps. The paper has no
            # validation, and tests the last weights.
            **loop("navigation", "l3", steps=2500, batch_size=100, log_every=50, eval_every=2500),
            "scored_episodes": 200,
            "model": {
                "architecture": "bilinear",
                "width": 64,
                "iterations": 30,
                "in_halves": False,
            },
            "imitation": {
                "episodes": 5,
                "expert_decay": 0.95,
                "epoch_steps": 10,
                "any_best_action": False,
                "flooding": 0.0,  # the largest share of a map's grass that becomes puddles
                "redraw": False,  # whether the prior learns from instructions with other landmarks
            },
            "optimizer": adam(1e-3),
            "search": {
                "hypotheses": 100,
                "episodes": 10,
                "later_rounds": (),
                "max_length": 20,
                "temperature": 1.0,
                "recombine": False,  # whether multitask joins the halves of two tasks' vectors
            },
            "fine_tuning": {
                "algorithm": "reinforce",
                "updates": 16,
                "steps": 5000,
                "learning_rate": 1e-3,
                "discount": 0.9,
                "entropy_weight": 1e-3,
                "ppo_epochs": 4,
                "epsilon": 0.2,
            },
            "data": {
                "seed": 0,
                "train_tasks": 5000,
                "val_tasks": 50,
                "test_tasks": 50,
                "maps_per_task": 20,  # in concept learning
                "maps": 200,  # that the generator makes for each split
                "template_count": 2,  # a folder's wordings that occur less often are not used
                "unseen_rules": False,  # the paper's splits share all 30
            },
        }
    )


def quick() -> ConfigDict:
    """Our best agent for two CPU cores: a learned planner, and a search that adapts.

    l3 train --config=navigation/quick --workdir=runs/navigation
    """
    config = paper()
    config.update(steps=1000, batch_size=64, eval_every=1000)
    config.model.update(architecture="planner", in_halves=True)
    config.imitation.update(episodes=4, any_best_action=True, flooding=0.4, redraw=True)
    config.optimizer.update(learning_rate=3e-2, b2=0.98, clip_norm=1.0, decay_share=0.5)
    config.search.update(
        hypotheses=180, episodes=1, later_rounds=((20, 3), (5, 12)), recombine=True
    )
    config.fine_tuning.update(algorithm="ppo", discount=0.99)
    return config


def smoke() -> ConfigDict:
    """A tiny `paper` that checks an installation in seconds. It learns next to nothing.

    l3 train --config=navigation/smoke --workdir=runs/smoke
    """
    config = paper()
    shorten_for_smoke(config)
    config.scored_episodes, config.model.width = 10, 8
    config.search.update(hypotheses=4, episodes=2)
    config.fine_tuning.update(updates=1, steps=50)
    config.data.update(train_tasks=16, val_tasks=2, test_tasks=2, maps_per_task=2, maps=4)
    return config


def _are_rounds(rounds: tuple[Any, ...]) -> bool:
    return all(
        isinstance(pair, tuple)
        and list(map(type, pair)) == [int, int]
        and 1 <= min(pair) <= max(pair) <= 1000
        for pair in rounds
    )


_REQUIREMENTS = {
    **COMMON,
    "task": one_of("navigation"),
    "method": one_of("l3", "multitask", "scratch"),
    "scored_episodes": between(1, 100_000),
    "model.architecture": one_of("bilinear", "planner"),
    "model.width": between(1, 8192),
    "model.iterations": between(1, 1000),
    "imitation.episodes": between(1, 1000),
    "imitation.expert_decay": SHARE,
    "imitation.flooding": SHARE,
    "imitation.epoch_steps": POSITIVE,
    "search.hypotheses": between(1, 100_000),
    "search.episodes": between(1, 10_000),
    "search.later_rounds": Requirement(
        "a tuple of (descriptions kept, episodes for each), from 1 to 1000", _are_rounds
    ),
    "search.max_length": between(1, 64),
    "search.temperature": between(0.25, 100),  # colder, and every word's weight might underflow
    "fine_tuning.algorithm": one_of("reinforce", "ppo"),
    "fine_tuning.updates": between(0, 10_000),
    "fine_tuning.steps": POSITIVE,
    "fine_tuning.discount": SHARE,
    "fine_tuning.ppo_epochs": POSITIVE,
    "fine_tuning.epsilon": SHARE,
    "data.train_tasks": between(1, 200_000),
    "data.val_tasks": between(1, 100_000),
    "data.test_tasks": between(1, 100_000),
    "data.maps_per_task": between(1, 200),
    "data.maps": between(1, 100_000),
    "data.template_count": POSITIVE,
}
SCHEMA = Schema(
    "navigation",
    {"paper": paper, "quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    free_after_training=(
        "seed",
        "eval_batch_size",
        "scored_episodes",
        "search.",
        "fine_tuning.",
        "data.",
    ),
)


@flag_set
class EvalFlags(concepts.EvalFlags):
    temperature: str | None = flag(
        "of l3's draws; above 1, it tries more of what training never said",
        default=None,
        metavar="T",
        sets="search.temperature",
    )
    recombine: str | None = flag(
        "whether multitask tries the halves of two tasks' vectors together",
        default=None,
        metavar="true|false",
        sets="search.recombine",
    )
    curves: Path | None = output_flag("draw learning curves", (".svg",), default=None)
    rollouts: Path | None = output_flag(
        "draw an episode of the first tasks", (".svg",), default=None
    )
    beside: Sequence[str] = flag(
        "also score and draw this model, on the same episodes",
        default=(),
        action="append",
        metavar="MODEL",
    )


def cell(text: str) -> tuple[int, int]:
    """Reads a row and a column, such as 9,2."""
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*", text)):
        raise UserError(f"--start must be a row and a column from 0, such as 9,2; not {text!r}")
    return int(found[1]), int(found[2])


@flag_set
class InferFlags(WithOverrides):
    files: Sequence[Path] = flag(
        "one map", default=(), positional=True, nargs="*", type=Path, metavar="FILE"
    )
    description: str | None = flag("the instruction to follow", default=None)
    start: tuple[int, int] | None = flag(
        "from 0; by default, a random cell of grass", default=None, type=cell, metavar="ROW,COLUMN"
    )
    svg: Path | None = output_flag("also draw the path in this file", (".svg",), default=None)
