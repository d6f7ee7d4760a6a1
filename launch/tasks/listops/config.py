"""Presets for ListOps. docs/listops.md has their times and scores."""

from ml_collections import ConfigDict

from launch.settings.requirements import Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.trees import config as trees
from launch.tasks.trees.config import MAX_TOKENS

MAX_ARGUMENTS = 100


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
                **trees.rehearsal(),
                "first_windows": (),
                "windows": ((2, 20),),
                "sampled_windows": ((2, 20),),
            },
            "data": {
                "seed": 0,
                "train_size": 89_000,
                "val_size": 1000,
                "test_size": 10_000,
                "extra_train_size": 0,
                "wide_train_size": 0,
                "wide_arguments": (1, 20),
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
    trees.use_formal_recipe(config)
    config.composer.cell = "deep_bilinear"
    config.update(steps=20_000, eval_every=2000)
    config.restarts.update(rounds=8, enough=0.75, skip_spare_rounds=True)
    config.schedule.decay_share = 0.2
    config.batches.update(windows=((8, 12), (13, 20), (13, 20)), balanced=True)
    config.rehearsal.update(start=0.8, first_windows=((1, 7),), sampled_windows=((21, 40),))
    config.rehearsal.windows = ((1, 7), (8, 12), (13, 20), (13, 20), (41, 70))
    config.data.update(val_size=3000, extra_train_size=800_000, longest_val=MAX_TOKENS)
    return config


def wide() -> ConfigDict:
    """The shipped model: `quick`, which also trains on lists of 1 to 20 arguments.

    latent-tree train --config=listops/wide --workdir=runs/wide
    """
    config = quick()
    config.data.wide_train_size = 400_000
    return config


def gated() -> ConfigDict:
    """One start with a gated cell, for comparing methods on a small budget.

    It finds the grammar more often than one start of `quick`, but is worse on long and wide lists.

    latent-tree train --config=listops/gated --workdir=runs/gated
    """
    config = paper()
    trees.use_formal_recipe(config)
    config.update(steps=14_000, eval_every=1000)
    config.parser.optimizer.update(name="adamw", learning_rate=3e-3)
    config.composer.cell, config.composer.optimizer.weight_decay = "gated", 0.02
    config.batches.update(windows=((8, 12), (13, 20)), balanced=True)
    config.rehearsal.update(start=0.3, sampled_windows=((21, 40),))
    config.rehearsal.windows = ((1, 7), (8, 12), (13, 20))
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


_REQUIREMENTS = {
    **trees.REQUIREMENTS,
    **trees.WINDOW_REQUIREMENTS,
    "task": one_of("listops"),
    "data.train_size": between(1, 5_000_000),
    "data.test_size": between(1, 1_000_000),
    "data.extra_train_size": between(0, 20_000_000),
    "data.wide_train_size": between(0, 20_000_000),
    "data.wide_arguments": Requirement(
        f"(fewest, most), from 1 to {MAX_ARGUMENTS}",
        lambda window: trees.is_window(window, MAX_ARGUMENTS),
    ),
}
SCHEMA = Schema(
    "listops",
    {"paper": paper, "quick": quick, "wide": wide, "gated": gated, "smoke": smoke},
    _REQUIREMENTS,
    trees.FREE_AFTER_TRAINING,
    validation_steers=trees.validation_steers,
)
