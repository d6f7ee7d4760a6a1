"""The presets and flags of terms. docs/trees/terms.md has their times and scores."""

from collections.abc import Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.data.outputs import TABLE_SUFFIXES
from launch.data.splits import SPLITS
from launch.runtime.errors import UserError
from launch.settings.defaults import loop, shorten_for_smoke
from launch.settings.flags import SheetFlags, WithOverrides, flag, flag_set, output_flag
from launch.settings.requirements import LOOP, SHARE, between, one_of
from launch.settings.schema import Schema, flatten
from launch.tasks.trees import config as trees


def quick() -> ConfigDict:
    """Learns a lexicon, and then trees and labels, from sentences and their terms.

    latent-tree train --config=terms/quick --workdir=runs/mine --data=pairs.tsv
    """
    adam = {"name": "adamw", "b2": 0.98, "weight_decay": 0.0, "clip_norm": 1.0, "clip_largest": 0.0}
    estimator = trees.common("terms", 1, 1, updates=2, entropy_weight=0.5)["estimator"]
    return ConfigDict(
        {
            **loop("terms", "cooperative", steps=3000, batch_size=32, eval_every=3000),
            "parser": {"width": 24, "optimizer": {**adam, "learning_rate": 0.005}},
            "composer": {"width": 32, "optimizer": {**adam, "learning_rate": 0.01}},
            "estimator": {**estimator, "trees": 2},
            "schedule": {"warmup_steps": 0, "decay_share": 1.0},
            "symbol_dropout": 0.3,
            "hidden_ends": 0.5,
            "length_power": 4.0,
            "data": {"seed": 0, "val_size": 1000, "longest_train": 32, "grafts": 1.0},
        }
    )


def smoke() -> ConfigDict:
    """A tiny `quick`, which checks an installation in seconds."""
    config = quick()
    shorten_for_smoke(config)
    config.parser.width = config.composer.width = 4
    return config


_FIELDS = flatten(quick().to_dict())
SCHEMA = Schema(
    "terms",
    {"quick": quick, "smoke": smoke},
    {
        **LOOP,
        **{name: need for name, need in trees.REQUIREMENTS.items() if name in _FIELDS},
        "task": one_of("terms"),
        "method": one_of("cooperative", "left", "right"),
        "symbol_dropout": SHARE,
        "hidden_ends": SHARE,
        "length_power": between(0, 10),
        "data.longest_train": between(2, 256),
        "data.grafts": between(0, 100),
    },
    ("eval_batch_size",),
)


@flag_set
class EvalFlags(WithOverrides):
    data: str = flag("a file or folder of pairs, or paper", default="")
    split: str = flag("default: test", default="test", choices=(*SPLITS, "gen"))


@flag_set
class ParseFlags(WithOverrides, SheetFlags):
    text: Sequence[str] = flag("a sentence, in quotes", default=(), positional=True, nargs="*")
    file: Path | None = flag("a table, or one input on each line", default=None, type=Path)
    svg: Path | None = output_flag("also draw the trees in this file", default=None)
    out: Path | None = output_flag(
        "write the table back, with predicted and probability", TABLE_SUFFIXES, default=None
    )
    trees: bool = flag("add each tree, in brackets", default=False, action="store_true")

    def __post_init__(self) -> None:
        if bool(self.text) == bool(self.file):
            raise UserError("give either sentences in quotes, or --file")
