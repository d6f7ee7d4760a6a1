"""Presets for ListOps. docs/listops.md has their times and scores."""

from typing import Any

from ml_collections import ConfigDict

from launch.configs.requirements import LOOP, POSITIVE, SHARE, Requirement, between, one_of

_MAX_TOKENS = 4096


def paper() -> ConfigDict:
    """The published Tree-LSTMs and settings. For an accelerator: days on two CPU cores.

    latent-tree train --config=listops/paper --workdir=runs/paper --data=paper
    """

    def half(leaves: str, learning_rate: float) -> dict[str, Any]:
        return {
            "width": 128,
            "cell": "lstm",
            "leaves": leaves,
            "optimizer": {
                "name": "adadelta",
                "learning_rate": learning_rate,
                "b2": 0.999,  # adamw and muon only
                "weight_decay": 1e-4,
                "clip_norm": 0.0,  # 0 for no clipping
                "clip_largest": 0.5,  # the infinity norm
            },
        }

    return ConfigDict(
        {
            "task": "listops",
            "method": "cooperative",
            "seed": 0,
            "steps": 387_000,  # 300 epochs at most
            "batch_size": 64,
            "eval_batch_size": 64,  # the most inputs at once on each device
            "log_every": 50,
            "eval_every": 430,  # three times an epoch
            "checkpoint_every": 215,
            "embedding_scale": 0.01,
            "parser": half("lstm", 0.1),
            "composer": half("affine", 1.0),
            "estimator": {
                "baseline": "self_critical",
                "ppo": True,
                "updates": 15,
                "epsilon": 0.2,
                "trees": 1,
                "entropy_weight": 1e-4,
            },
            "schedule": {
                "warmup_steps": 0,
                "decay_share": 0.0,  # rates and entropy weight fall to 0 over this last share
                "halve_patience": 8,  # in validations; 0 for never
                "stop_patience": 20,
                "least_gain": 0.005,
            },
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
    config.data.update(val_size=3000, extra_train_size=800_000, longest_val=_MAX_TOKENS)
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
    return bool(windows) and all(
        isinstance(window, tuple)
        and list(map(type, window)) == [int, int]
        and 1 <= window[0] <= window[1] <= _MAX_TOKENS
        for window in windows
    )


_WINDOWS = Requirement(
    f"a tuple of (shortest, longest) lengths from 1 to {_MAX_TOKENS}", _are_windows
)
_HALF = {
    "width": between(2, 8192),
    "cell": one_of("lstm", "gated"),
    "leaves": one_of("affine", "lstm", "bilstm", "conv"),
    "optimizer.name": one_of("adadelta", "adamw", "muon"),
    "optimizer.b2": between(0, 0.99999),
}
REQUIREMENTS = {
    **LOOP,
    **{f"{half}.{name}": need for half in ("parser", "composer") for name, need in _HALF.items()},
    "task": one_of("listops"),
    "method": one_of("cooperative"),
    "estimator.baseline": one_of("none", "moving_average", "self_critical"),
    "estimator.updates": POSITIVE,
    "estimator.epsilon": SHARE,
    "estimator.trees": POSITIVE,
    "schedule.decay_share": SHARE,
    "batches.windows": _WINDOWS,
    "rehearsal.start": SHARE,
    "rehearsal.windows": _WINDOWS,
    "rehearsal.sampled_windows": _WINDOWS,
    "rehearsal.updates": POSITIVE,
    "rehearsal.batch_size": POSITIVE,
    "data.train_size": between(1, 5_000_000),
    "data.val_size": between(1, 1_000_000),
    "data.test_size": between(1, 1_000_000),
    "data.extra_train_size": between(0, 20_000_000),
    "data.longest_val": POSITIVE,
}
