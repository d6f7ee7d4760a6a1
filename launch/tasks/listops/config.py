"""The presets and flags of ListOps. docs/trees/listops.md has the presets' times and scores."""

import re
from collections.abc import Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.data.sources import GENERATED
from launch.runtime.errors import UserError
from launch.settings.defaults import shorten_for_smoke
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.settings.requirements import Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.trees import config as trees
from launch.tasks.trees import flags
from launch.tasks.trees.config import MAX_TOKENS, is_window

MAX_ARGUMENTS = 100
_MOST_GENERATED = 100_000
_MAX_DEPTH = 100  # the generator's, which would refuse only after training's inputs are made anew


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


def paper_cpu() -> ConfigDict:
    """The paper's Tree-LSTM cells and amount of data, for 11 minutes on one CPU core.

    latent-tree train --config=listops/paper_cpu --workdir=runs/paper_cpu
    """
    config = paper()
    trees.use_formal_recipe(config)
    config.update(steps=8000, eval_every=500)
    config.composer.cell = "lstm"
    # A parser that outruns the composer settles on right-branching lists.
    config.parser.optimizer.learning_rate = 7e-3
    # Without weight decay, the composer memorises so few inputs.
    config.composer.optimizer.update(learning_rate=0.012, weight_decay=0.1)
    config.batches.update(windows=((8, 12), (13, 20), (13, 20)), balanced=True)
    # The parser goes on sampling short inputs, and so finds the trees that suit a good composer.
    config.rehearsal.update(start=0.25, batch_size=128, sampled_windows=((13, 20),))
    config.rehearsal.windows = ((1, 7), (8, 12), (13, 20), (21, 40))
    return config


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
    shorten_for_smoke(config)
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
        lambda window: is_window(window, MAX_ARGUMENTS),
    ),
}
SCHEMA = Schema(
    "listops",
    {
        "paper": paper,
        "paper_cpu": paper_cpu,
        "quick": quick,
        "wide": wide,
        "gated": gated,
        "smoke": smoke,
    },
    _REQUIREMENTS,
    trees.FREE_AFTER_TRAINING,
    validation_steers=trees.validation_steers,
)


def numbers(text: str) -> list[int]:
    """Reads a list such as 40,100, which may be empty."""
    return [int(part) for part in text.split(",") if part]


def windows(text: str) -> list[tuple[int, int]]:
    """Reads windows of lengths, such as 200-300,900-1000."""
    found = [re.fullmatch(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*", part) for part in text.split(",")]
    pairs = [(int(match[1]), int(match[2])) for match in found if match]
    if not all(found):
        raise UserError(f"--lengths must be windows such as 200-300,900-1000, not {text!r}")
    if not all(1 <= shortest <= longest <= MAX_TOKENS for shortest, longest in pairs):
        raise UserError(
            f"--lengths={text}: each must be a window from 1 to {MAX_TOKENS} tokens, shortest first"
        )
    return list(dict.fromkeys(pairs))


def arguments(text: str) -> tuple[int, int]:
    """A lone number is the most, as in the published splits, whose lists have at least two."""
    found = re.fullmatch(r"\s*(?:([0-9]{1,9})-)?([0-9]{1,9})\s*", text)
    window = (int(found[1] or min(2, int(found[2]))), int(found[2])) if found else None
    if not window or not is_window(window, MAX_ARGUMENTS):
        raise UserError(
            f"--arguments must be the most, such as 10, or a window such as 1-20, "
            f"from 1 to {MAX_ARGUMENTS}; not {text!r}"
        )
    return window


def depth(text: str) -> int:
    if not 2 <= int(text) <= _MAX_DEPTH:
        raise UserError(f"--depth must be from 2 to {_MAX_DEPTH}, not {text}")
    return int(text)


@flag_set
class EvalFlags(flags.EvalFlags):
    lengths: Sequence[tuple[int, int]] | None = flag(
        "generate inputs in windows such as 200-300,900-1000", default=None, type=windows
    )
    arguments: tuple[int, int] | None = flag(
        "of each generated list: the most, or a window (default: 2-5)", default=None, type=arguments
    )
    depth: int | None = flag(
        "at which a generated node is always a digit (default: 20)", default=None, type=depth
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.arguments or self.depth) and not self.lengths:
            raise UserError("--arguments and --depth shape the inputs of --lengths; give that too")
        if self.lengths and (self.data not in ("", GENERATED) or self.split != "test"):
            raise UserError("--lengths generates test inputs, so it takes no --data or --split")
        if self.lengths and not 1 <= self.count <= _MOST_GENERATED:
            raise UserError(f"--count must be from 1 to {_MOST_GENERATED}")


@flag_set
class BenchFlags(WithOverrides):
    train_lengths: Sequence[int] = flag("default: 40,100", default=(40, 100), type=numbers)
    parse_lengths: Sequence[int] = flag("default: 100,1000", default=(100, 1000), type=numbers)
    rival_lengths: Sequence[int] = flag(
        "default: 16 to 256", default=(16, 32, 64, 128, 256), type=numbers
    )
    plot: Path | None = output_flag("draw the rivals' costs as SVG", default=None)
    repeats: int = flag("the most timings of each row", default=5, type=int)

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise UserError("--repeats must be at least 1")
        lengths = [*self.train_lengths, *self.parse_lengths, *self.rival_lengths]
        if not all(2 <= length <= MAX_TOKENS for length in lengths):
            raise UserError(f"lengths must be from 2 to {MAX_TOKENS}")
        if self.plot and len(set(self.rival_lengths)) < 2:
            raise UserError("--plot needs two --rival_lengths or more")
