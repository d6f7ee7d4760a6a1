"""What the tasks of `l3` share: their common flags, and the facts beside an evaluation's scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch.data.outputs import TABLE_SUFFIXES
from launch.data.sources import GENERATED
from launch.data.splits import SPLITS
from launch.runtime.errors import UserError
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.storage.models import StoredModel


@flag_set
class SourceFlags(WithOverrides):
    data: str = flag("generated (the default), paper, tfds:NAME, or a path", default=GENERATED)


@flag_set
class SearchFlags(WithOverrides):
    hypotheses: str | None = flag(
        "how many descriptions to draw", default=None, metavar="N", sets="search.hypotheses"
    )


@flag_set
class EvalFlags(SourceFlags, SearchFlags):
    split: str = flag("default: test", default="test", choices=SPLITS)
    oracle: str | None = flag(
        "follow each task's true description", default=None, choices=("description",)
    )
    out: Path | None = output_flag(
        "write each task's truth, prediction and description", TABLE_SUFFIXES, default=None
    )


@flag_set
class InferFlags(SearchFlags):
    files: Sequence[Path] = flag(
        "a table with the columns input and output, or example images",
        default=(),
        positional=True,
        nargs="*",
        type=Path,
        metavar="FILE",
    )
    description: str | None = flag("apply this wording, and search for none", default=None)
    strict: bool = flag(
        "exit with 1 unless every example is reproduced", default=False, action="store_true"
    )


@flag_set
class BenchFlags(SourceFlags):
    repeats: int = flag("tasks searched, and steps taken", default=30, type=int)

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise UserError("--repeats must be at least 1")


def evaluation_facts(
    stored: StoredModel, config: ConfigDict, flags: EvalFlags, split: str
) -> dict[str, Any]:
    """The fields of every `eval`'s JSON that are no scores."""
    facts = {"data": flags.data, "split": split, "method": config.method, "step": stored.step}
    return {**facts, "seed": config.seed, "oracle": flags.oracle}
