"""Presets for ListOps. docs/listops.md has their times and scores."""

from typing import Any

from ml_collections import ConfigDict

from launch.settings.requirements import POSITIVE, SHARE, Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.trees import config as trees
from launch.tasks.trees.config import MAX_TOKENS


def paper() -> ConfigDict:
    """The published Tree-LSTMs and settings. For an accelerator: days on two CPU cores.

    latent-tree train --config=listops/paper --workdir=runs/paper --data=paper
    """
    penalties = {"weight_decay": 1e-4, "clip_largest": 0.5}
    return ConfigDict(
        {
            **trees.common("listops", epoch=1290, epochs=300, updates=15, entropy_weight=1e-4),
            "parser": trees.half(128, "lstm", learning_rate=0.1, **penalties),
            "composer": trees.half(128, "affine", **penalties),
            "batches": {
                "windows": ((2, 8), (9, 14), (15, 24), (25, 44), (45, 80), (81, 130)),
                "balanced": False,
            },
            "rehearsal": {
                "start": 1.0,  # as a share of the steps; 1 for never
                "windows": ((2, 20),),
                "sampled_windows": ((2, 20),),
                "updates": 4,
                "batch_size": 64,
            },
            "data": {
                "seed": 0,
                "train_size": 89_000,
                "val_size": 1000,
                "test_size": 10_000,
                "extra_train_size": 0,
                "longest_val": 300,
                "longest_test": MAX_TOKENS,
            },
        }
    )


def quick() -> ConfigDict:
    """Our best model for two CPU cores, in under 20 minutes.

    latent-tree train --config=listops/quick --workdir=runs/listops
    """
    config = paper()
    config.update(steps=14_000, batch_size=32, embedding_scale=1.0)
    config.update(log_every=100, eval_every=1000, checkpoint_every=500)
    config.parser.update(width=16, leaves="affine")
    config.composer.update(width=64, cell="gated")
    both = {"b2": 0.98, "clip_norm": 1.0, "clip_largest": 0.0}
    config.parser.optimizer.update(name="adamw", learning_rate=3e-3, weight_decay=0.0, **both)
    config.composer.optimizer.update(name="muon", learning_rate=6e-3, weight_decay=0.02, **both)
    config.estimator.update(updates=2, trees=4, entropy_weight=0.1)
    config.schedule.update(warmup_steps=20, decay_share=0.6, halve_patience=0, stop_patience=0)
    config.batches.update(windows=((8, 12), (13, 20)), balanced=True)
    config.rehearsal.update(
        start=0.3, windows=((1, 7), (8, 12), (13, 20)), sampled_windows=((21, 40),)
    )
    config.data.update(val_size=3000, extra_train_size=800_000, longest_val=MAX_TOKENS)
    return config


def smoke() -> ConfigDict:
    """A tiny `paper` that checks an installation in seconds. It learns next to nothing.

    latent-tree train --config=listops/smoke --workdir=runs/smoke
    """
    config = paper()
    config.update(steps=20, batch_size=8, log_every=5, eval_every=10, checkpoint_every=10)
    config.parser.update(width=8, leaves="affine")
    config.composer.width = 8
    config.estimator.updates = 2
    config.batches.windows = ((1, 16),)
    config.data.update(train_size=200, val_size=20, test_size=8, longest_val=16)
    return config


def _are_windows(windows: tuple[Any, ...]) -> bool:
    return bool(windows) and all(_is_window(window) for window in windows)


def _is_window(window: Any) -> bool:
    if not isinstance(window, tuple) or list(map(type, window)) != [int, int]:
        return False
    shortest, longest = window
    return 1 <= shortest <= longest <= MAX_TOKENS


_WINDOWS = Requirement(
    f"a tuple of (shortest, longest) lengths from 1 to {MAX_TOKENS}", _are_windows
)
_REQUIREMENTS = {
    **trees.REQUIREMENTS,
    "task": one_of("listops"),
    "batches.windows": _WINDOWS,
    "rehearsal.start": SHARE,
    "rehearsal.windows": _WINDOWS,
    "rehearsal.sampled_windows": _WINDOWS,
    "rehearsal.updates": POSITIVE,
    "rehearsal.batch_size": POSITIVE,
    "data.train_size": between(1, 5_000_000),
    "data.test_size": between(1, 1_000_000),
    "data.extra_train_size": between(0, 20_000_000),
}
SCHEMA = Schema(
    "listops",
    {"paper": paper, "quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    trees.FREE_AFTER_TRAINING,
    validation_steers=trees.has_plateau,
)
