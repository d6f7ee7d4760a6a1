"""The settings that all tasks of `latent-tree` have, at the values that their `paper`s share."""

from typing import Any

from ml_collections import ConfigDict

from launch.settings.requirements import LOOP, POSITIVE, SHARE, between, one_of

MAX_TOKENS = 4096
ORACLE = "gold"  # the one method that is shown trees
FREE_AFTER_TRAINING = ("eval_batch_size", "data.")
METHODS = (
    *("cooperative", "rl_spinn", "soft_cyk", "gumbel", "lstm"),
    *("gold", "left", "balanced", "random"),
)


def has_plateau(config: ConfigDict) -> bool:
    """Whether validations halve the rates or stop the run."""
    return bool(config.schedule.halve_patience or config.schedule.stop_patience)


def half(width: int, leaves: str, **optimizer: float) -> dict[str, Any]:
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
    return {
        "task": task,
        "method": "cooperative",
        "seed": 0,
        "steps": epoch * epochs,
        "time_budget": 0.0,
        "batch_size": 64,
        "eval_batch_size": 0,  # the most inputs at once on each device; 0 suits the device
        "precision": "default",
        "log_every": 50,
        "eval_every": epoch // 3,
        "checkpoint_every": epoch // 6,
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
    }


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
    "method": one_of(*METHODS),
    "estimator.baseline": one_of("none", "moving_average", "self_critical"),
    "estimator.updates": POSITIVE,
    "estimator.epsilon": SHARE,
    "estimator.trees": POSITIVE,
    "schedule.decay_share": SHARE,
    "data.val_size": between(1, 1_000_000),
    "data.longest_val": POSITIVE,
    "data.longest_test": POSITIVE,
}
