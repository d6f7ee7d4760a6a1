"""Presets for spreadsheet edits. docs/edits.md has their times and scores."""

from ml_collections import ConfigDict

from launch.settings.defaults import adam
from launch.settings.requirements import COMMON, POSITIVE, Requirement, between, one_of
from launch.settings.schema import Schema


def quick() -> ConfigDict:
    """The shipped model, from generated tasks, in about half an hour on one CPU core.

    l3 train --config=edits/quick --workdir=runs/edits
    """
    config = ConfigDict(
        {
            "task": "edits",
            "method": "l3",
            "seed": 0,
            "steps": 3000,
            "time_budget": 0.0,
            "batch_size": 32,
            "eval_batch_size": 0,  # unused: tasks are searched one by one
            "precision": "default",
            "log_every": 100,
            "eval_every": 3000,
            "checkpoint_every": 500,
            "model": {"width": 64},
            # With no tasks it trains none, and the model uses the shipped model's.
            "judge": {"width": 32, "tasks": 7000},
            "optimizer": adam(4e-3),
            "search": {"hypotheses": 256, "prior": "learned"},
            "data": {
                "seed": 0,
                "train_tasks": 15_000,
                "val_tasks": 100,
                "test_tasks": 300,
                "examples": 3,  # the rows that an evaluation shows
            },
        }
    )
    config.optimizer.update(weight_decay=0.2, clip_norm=1.0, warmup_steps=50, decay_share=0.8)
    return config


def smoke() -> ConfigDict:
    """A tiny `quick` that checks an installation in seconds. It learns next to nothing.

    l3 train --config=edits/smoke --workdir=runs/smoke
    """
    config = quick()
    config.update(steps=20, batch_size=8, log_every=5, eval_every=100, checkpoint_every=10)
    config.model.width = 8
    config.judge.tasks = 0
    config.optimizer.warmup_steps = 0
    config.search.hypotheses = 16
    config.data.update(train_tasks=16, val_tasks=4, test_tasks=4)
    return config


_REQUIREMENTS = {
    **COMMON,
    "task": one_of("edits"),
    "method": one_of("l3", "meta"),
    "model.width": between(2, 8192),
    "judge.width": between(2, 8192),
    "judge.tasks": Requirement("0, or at least 20", lambda count: count == 0 or count >= 20),
    "search.hypotheses": between(1, 100_000),
    "search.prior": one_of("learned", "fixed"),
    "data.train_tasks": POSITIVE,
    "data.val_tasks": POSITIVE,
    "data.test_tasks": POSITIVE,
    "data.examples": POSITIVE,
}
SCHEMA = Schema(
    "edits",
    {"quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    free_after_training=("seed", "eval_batch_size", "search.", "data."),
    earlier_values={"judge.tasks": 0},
)
