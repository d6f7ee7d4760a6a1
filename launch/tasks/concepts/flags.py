"""The flags that every task of `l3` takes."""

from collections.abc import Sequence
from pathlib import Path

from launch.data.outputs import TABLE_SUFFIXES
from launch.data.sources import GENERATED
from launch.data.splits import SPLITS
from launch.runtime.errors import UserError
from launch.settings.flags import SheetFlags, WithOverrides, flag, flag_set, output_flag


@flag_set
class SourceFlags(WithOverrides):
    """Of a command that reads a data set."""

    data: str = flag("generated (the default), paper, tfds:NAME, or a path", default=GENERATED)


@flag_set
class SearchFlags(WithOverrides):
    """Of a command that searches for descriptions."""

    hypotheses: str | None = flag(
        "how many descriptions to draw", default=None, metavar="N", sets="search.hypotheses"
    )


@flag_set
class ScoringFlags(SourceFlags):
    """Of every `eval`."""

    split: str = flag("default: test", default="test", choices=SPLITS)
    oracle: str | None = flag(
        "follow each task's true description", default=None, choices=("description",)
    )

    @property
    def oracle_needs_language(self) -> bool:
        """Whether there is an oracle that works through the model's descriptions."""
        return self.oracle is not None


@flag_set
class EvalFlags(ScoringFlags, SearchFlags):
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
class FillFlags(InferFlags, SheetFlags):
    """Of `infer`, for a task that fills in a table."""

    out: Path | None = output_flag("write the filled-in table", TABLE_SUFFIXES, default=None)

    def table(self) -> Path:
        """The one file that is named."""
        if len(self.files) != 1:
            raise UserError(f"this model takes one table, not {len(self.files)} files")
        return self.files[0]


@flag_set
class BenchFlags(SourceFlags):
    repeats: int = flag("tasks searched, and steps taken", default=30, type=int)

    def __post_init__(self) -> None:
        if self.repeats < 1:
            raise UserError("--repeats must be at least 1")
