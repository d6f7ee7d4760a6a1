"""Presets for logical inference. docs/trees/logic.md has their times and scores."""

from ml_collections import ConfigDict

from launch.settings.defaults import shorten_for_smoke
from launch.settings.requirements import between, one_of
from launch.settings.schema import Schema
from launch.tasks.trees import config as trees


def quick() -> ConfigDict:
    """The recipe for formal languages, in under 45 minutes on two CPU cores.

    latent-tree train --config=logic/quick --workdir=runs/logic --data=paper
    """
    config = ConfigDict(
        {
            **trees.common("logic", epoch=0, epochs=0, updates=2, entropy_weight=0.1),
            "parser": trees.half(16, "affine"),
            "composer": trees.half(64, "affine"),
            "head": {"width": 128},
            "batches": {"windows": ((8, 19), (20, 25)), "balanced": True},
            "rehearsal": {
                **trees.rehearsal(),
                "first_windows": (),
                "windows": ((1, 13), (14, 19), (20, 25), (26, 37)),
                "sampled_windows": ((26, 37),),
            },
            "data": {
                "seed": 0,
                "most_operators": 6,
                "symmetries": True,
                "train_size": 135_000,
                "val_size": 2000,
                "test_size": 1000,  # for each number of operators
            },
        }
    )
    trees.use_formal_recipe(config)
    config.update(steps=10_500, eval_every=1500)
    config.rehearsal.start = 0.286
    config.restarts.update(rounds=2, enough=0.78)
    return config


def smoke() -> ConfigDict:
    """A tiny `quick` that checks an installation in seconds. It learns next to nothing.

    latent-tree train --config=logic/smoke --workdir=runs/smoke
    """
    config = quick()
    shorten_for_smoke(config)
    for half in config.parser, config.composer:
        half.width, half.optimizer.name = 8, "adamw"
    config.head.width, config.estimator.trees = 8, 1
    config.batches.windows, config.rehearsal.start, config.restarts.rounds = ((1, 16),), 1.0, 1
    config.data.update(most_operators=2, train_size=200, val_size=20, test_size=1)
    return config


_REQUIREMENTS = {
    **trees.REQUIREMENTS,
    **trees.WINDOW_REQUIREMENTS,
    "task": one_of("logic"),
    "head.width": between(0, 65_536),
    "data.train_size": between(1, 5_000_000),
    "data.test_size": between(1, 5000),
}
SCHEMA = Schema(
    "logic",
    {"quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    trees.FREE_AFTER_TRAINING,
    validation_steers=trees.validation_steers,
)
