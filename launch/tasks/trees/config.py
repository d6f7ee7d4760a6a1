"""The settings that all tasks of `latent-tree` have, at the values that their `paper`s share."""

from typing import Any

from ml_collections import ConfigDict

from launch.settings.defaults import loop
from launch.settings.requirements import LOOP, POSITIVE, SHARE, Requirement, between, one_of

MAX_TOKENS = 4096
MAX_BEAM = 100
ORACLE = "gold"  # the one method that is shown trees
IMITATION = "imitation"  # of the task `grammar`, whose models have a parser alone
TREELESS = ("lstm", "mean")
FREE_AFTER_TRAINING = ("eval_batch_size", "data.")
METHODS = (
    *("cooperative", "rl_spinn", "soft_cyk", "gumbel", "lstm", "mean"),
    *("gold", "left", "balanced", "random", "distance"),
)


def validation_steers(config: ConfigDict) -> bool:
    """Whether validations halve the rates, stop the run or start it anew."""
    schedule = config.schedule
    return bool(schedule.halve_patience or schedule.stop_patience or config.restarts.rounds > 1)


def half(width: int, leaves: str, **optimizer: float) -> dict[str, Any]:
    """The section of the parser, or of the composer."""
    return {
        "width": width,
        "cell": "lstm",
        "leaves": leaves,
        "optimizer": {
            "name": "adadelta",
            "learning_rate": 1.0,
            "b2": 0.999,  # adamw and muon only
            "weight_decay": 0.0,
            "clip_norm": 0.0,  # 0 for no clipping
            "clip_largest": 0.0,  # the infinity norm
            **optimizer,
        },
    }


def common(
    task: str, epoch: int, epochs: int, updates: int, entropy_weight: float
) -> dict[str, Any]:
    """`epoch` is in steps, and `epochs` is the most."""
    periods = {"log_every": 50, "eval_every": epoch // 3, "checkpoint_every": epoch // 6}
    return {
        **loop(task, "cooperative", steps=epoch * epochs, **periods),
        "embedding_scale": 0.01,
        "estimator": {
            "baseline": "self_critical",
            "ppo": True,
            "updates": updates,
            "epsilon": 0.2,
            "trees": 1,
            "entropy_weight": entropy_weight,
        },
        "schedule": {
            "warmup_steps": 0,
            "decay_share": 0.0,  # rates and entropy weight fall to 0 over this last share
            "halve_patience": 8,  # in validations; 0 for never
            "stop_patience": 20,
            "least_gain": 0.005,
            "cooling_steps": 1000,  # soft_cyk's temperature halves over this many updates
        },
        "restarts": {
            "rounds": 1,  # each ends in a validation; 1 keeps the first start
            "enough": 1.0,  # a start with this validation accuracy goes on
            "skip_spare_rounds": False,  # once one has; or else it trains through them
        },
    }


def rehearsal() -> dict[str, Any]:
    """The section on a second stage, which is turned off."""
    return {
        "start": 1.0,  # as a share of the steps; 1 for never
        "updates": 4,
        "batch_size": 64,
    }


def use_formal_recipe(config: ConfigDict) -> None:
    """Sets what finds the grammar of a formal language. docs/trees/formal-languages.md says why."""
    config.update(batch_size=32, embedding_scale=1.0, log_every=100, checkpoint_every=500)
    config.parser.update(width=16, cell="lstm", leaves="affine")
    config.composer.update(width=64, cell="bilinear", leaves="affine")
    both = {"name": "muon", "b2": 0.98, "clip_norm": 1.0, "clip_largest": 0.0}
    config.parser.optimizer.update(learning_rate=0.01, weight_decay=0.0, **both)
    config.composer.optimizer.update(learning_rate=6e-3, weight_decay=0.0, **both)
    config.estimator.update(updates=2, trees=4, entropy_weight=0.1)
    config.schedule.update(warmup_steps=20, decay_share=0.6, halve_patience=0, stop_patience=0)


def is_window(window: object, highest: int = MAX_TOKENS) -> bool:
    """Whether it is a pair of whole numbers from 1 to `highest`, the lower first."""
    if not isinstance(window, tuple) or list(map(type, window)) != [int, int]:
        return False
    low, high = window
    return 1 <= low <= high <= highest


_HALF = {
    "width": between(2, 8192),
    "cell": one_of("lstm", "gated", "bilinear", "deep_bilinear"),
    "leaves": one_of("affine", "lstm", "bilstm", "conv"),
    "optimizer.name": one_of("adadelta", "adamw", "muon"),
    "optimizer.b2": between(0, 0.99999),
}
REQUIREMENTS = {
    **LOOP,
    **{f"{half}.{name}": need for half in ("parser", "composer") for name, need in _HALF.items()},
    "method": one_of(*METHODS),
    "estimator.baseline": one_of("none", "moving_average", "self_critical"),
    "estimator.updates": POSITIVE,
    "estimator.epsilon": SHARE,
    "estimator.trees": POSITIVE,
    "schedule.decay_share": SHARE,
    "restarts.rounds": POSITIVE,
    "restarts.enough": SHARE,
    "rehearsal.start": SHARE,
    "rehearsal.updates": POSITIVE,
    "rehearsal.batch_size": POSITIVE,
    "data.val_size": between(1, 1_000_000),
    "data.longest_val": POSITIVE,
    "data.longest_test": POSITIVE,
}
# For a task whose config names each window of lengths.
_WINDOWS = f"a tuple of (shortest, longest) lengths from 1 to {MAX_TOKENS}"
WINDOW_REQUIREMENTS = {
    **dict.fromkeys(
        ("batches.windows", "rehearsal.windows", "rehearsal.sampled_windows"),
        Requirement(_WINDOWS, lambda windows: bool(windows) and all(map(is_window, windows))),
    ),
    "rehearsal.first_windows": Requirement(_WINDOWS, lambda windows: all(map(is_window, windows))),
}
