"""The flags that `l3` takes for an edits model."""

from collections.abc import Sequence
from pathlib import Path

from launch.data.outputs import TABLE_SUFFIXES
from launch.runtime.errors import UserError
from launch.settings.flags import SheetFlags, flag, flag_set, output_flag
from launch.tasks import concepts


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
class InferFlags(concepts.InferFlags, SheetFlags):
    out: Path | None = output_flag("write the filled-in table", TABLE_SUFFIXES, default=None)
    input: Sequence[str] = flag(
        "a column to read, by name or number; repeat it for several",
        default=(),
        action="append",
        metavar="COLUMN",
    )
    output: str = flag("the column to fill in, by name or number", default="", metavar="COLUMN")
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
