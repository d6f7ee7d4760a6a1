"""Sections that several tasks' presets start from."""

from typing import Any


def adam(learning_rate: float) -> dict[str, Any]:
    return {
        "name": "adamw",
        "learning_rate": learning_rate,
        "b2": 0.999,
        "weight_decay": 0.0,
        "clip_norm": 0.0,  # 0 for no clipping
        "warmup_steps": 0,
        "decay_share": 0.0,  # the rate falls to 0 over this last share of the steps
    }
