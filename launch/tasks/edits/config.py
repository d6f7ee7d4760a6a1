"""The presets and flags of spreadsheet edits. docs/l3/edits.md has the presets' scores."""

from collections.abc import Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.flags import flag, flag_set
from launch.settings.requirements import COMMON, POSITIVE, Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.concepts import flags as concepts


def quick() -> ConfigDict:
    """The shipped model, from generated tasks, in about half an hour on one CPU core.

    l3 train --config=edits/quick --workdir=runs/edits
    """
    config = ConfigDict(
        {
            **loop("edits", "l3", steps=3000, batch_size=32, eval_every=3000),
            "model": {"width": 64},
            # With no tasks it trains none, and the model uses the shipped model's.
            "judge": {"width": 32, "tasks": 7000},
            "optimizer": adam(4e-3),
            "search": {"hypotheses": 256, "prior": "learned"},
            "data": {
                "seed": 0,
                "train_tasks": 15_000,
                "val_tasks": 100,
                "test_tasks": 300,
                "examples": 3,  # the rows that an evaluation shows
            },
        }
    )
    config.optimizer.update(weight_decay=0.2, clip_norm=1.0, warmup_steps=50, decay_share=0.8)
    return config


def smoke() -> ConfigDict:
    """A tiny `quick` that checks an installation in seconds. It learns next to nothing.

    l3 train --config=edits/smoke --workdir=runs/smoke
    """
    config = quick()
    shorten_for_smoke(config, eval_every=100)
    config.model.width = 8
    config.judge.tasks = 0
    config.optimizer.warmup_steps = 0
    config.search.hypotheses = 16
    config.data.update(train_tasks=16, val_tasks=4, test_tasks=4)
    return config


_REQUIREMENTS = {
    **COMMON,
    "task": one_of("edits"),
    "method": one_of("l3", "meta"),
    "model.width": between(2, 8192),
    "judge.width": between(2, 8192),
    "judge.tasks": Requirement("0, or at least 20", lambda count: count == 0 or count >= 20),
    "search.hypotheses": between(1, 100_000),
    "search.prior": one_of("learned", "fixed"),
    "data.train_tasks": POSITIVE,
    "data.val_tasks": POSITIVE,
    "data.test_tasks": POSITIVE,
    "data.examples": POSITIVE,
}
SCHEMA = Schema(
    "edits",
    {"quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    free_after_training=("seed", "eval_batch_size", "search.", "data."),
)


@flag_set
class EvalFlags(concepts.EvalFlags):
    examples: str | None = flag(
        "how many of each task's first rows to show (default: 3)",
        default=None,
        metavar="N",
        sets="data.examples",
    )
    prior: str | None = flag(
        "fixed draws rules by costs that are set by hand, with nothing learned",
        default=None,
        choices=("learned", "fixed"),
        sets="search.prior",
    )

    def __post_init__(self) -> None:
        if self.oracle:
            raise UserError(
                "--oracle does not apply to an edits model: its tasks have no description"
            )


@flag_set
class InferFlags(concepts.FillFlags):
    input: Sequence[str] = flag(
        "a column to read, by name or number; repeat it for several",
        default=(),
        action="append",
        metavar="COLUMN",
    )
    output: Sequence[str] = flag(
        "the column to fill in, by name or number; repeat it for several",
        default=(),
        action="append",
        metavar="COLUMN",
    )
    lookup: Sequence[Path] = flag(
        "a table with a header, in which a rule may look cells up; repeat it for several",
        default=(),
        action="append",
        type=Path,
        metavar="FILE",
    )
    header: str = flag(
        "whether the table has a header, where no column is named (default: guess)",
        default="guess",
        choices=("guess", "yes", "no"),
    )
    strict: bool = flag(
        "exit with 1 unless every example is reproduced and every row is filled in",
        default=False,
        action="store_true",
    )

    def __post_init__(self) -> None:
        if self.description is not None and len(self.output) > 1:
            raise UserError("a --description is of one column, so give --output only once")
