"""The flags that every task of `latent-tree` takes."""

from collections.abc import Sequence
from pathlib import Path

from launch.data.splits import SPLITS
from launch.runtime.errors import UserError
from launch.settings.flags import DataFlags, SheetFlags, WithOverrides, flag, flag_set
from launch.tasks.trees.config import MAX_BEAM


@flag_set
class TrainingFlags(DataFlags):
    test_data: str | None = flag("test on this file, or on this source's test split", default=None)


@flag_set
class BeamFlags(WithOverrides):
    beam: int = flag(
        "average the answer over this many of the likeliest trees", default=1, type=int, metavar="K"
    )

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise UserError(f"--beam must be from 1 to {MAX_BEAM}")


@flag_set
class EvalFlags(BeamFlags, DataFlags):
    split: str = flag("default: test", default="test", choices=(*SPLITS, "mismatched"))
    count: int = flag("inputs to generate in each window of lengths", default=1000, type=int)


@flag_set
class ParseFlags(BeamFlags, SheetFlags):
    text: Sequence[str] = flag(
        "an expression, a formula or a sentence, in quotes", default=(), positional=True, nargs="*"
    )
    file: Path | None = flag("a table, or one input on each line", default=None, type=Path)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sheet and not (self.file and self.file.suffix.lower() == ".xlsx"):
            raise UserError("--sheet needs a --file that is an .xlsx workbook")
