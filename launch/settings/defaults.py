"""Sections that several tasks' presets start from."""

from typing import Any

from ml_collections import ConfigDict


def loop(task: str, method: str, **own: int) -> dict[str, Any]:
    """The fields that the training loop reads, with a task's own steps, sizes and periods."""
    return {
        "task": task,
        "method": method,
        "seed": 0,
        "steps": 1000,
        "time_budget": 0.0,
        "batch_size": 64,
        "eval_batch_size": 0,  # the most inputs at once on each device; 0 suits the device
        "precision": "default",
        "log_every": 100,
        "eval_every": 500,
        "checkpoint_every": 500,
        **own,
    }


def shorten_for_smoke(config: ConfigDict, eval_every: int = 10) -> None:
    """Makes a run of a few seconds."""
    config.update(steps=20, batch_size=8, log_every=5, eval_every=eval_every, checkpoint_every=10)


def adam(learning_rate: float) -> dict[str, Any]:
    """The section `optimizer`."""
    return {
        "name": "adamw",
        "learning_rate": learning_rate,
        "b2": 0.999,
        "weight_decay": 0.0,
        "clip_norm": 0.0,  # 0 for no clipping
        "warmup_steps": 0,
        "decay_share": 0.0,  # the rate falls to 0 over this last share of the steps
    }
