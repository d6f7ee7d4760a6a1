"""The flags that every task of `latent-tree` takes."""

from collections.abc import Sequence
from pathlib import Path

from launch.data.outputs import TABLE_SUFFIXES
from launch.data.splits import SPLITS
from launch.runtime.errors import UserError
from launch.settings.flags import DataFlags, SheetFlags, WithOverrides, flag, flag_set, output_flag
from launch.tasks.trees.config import MAX_BEAM


@flag_set
class TrainingFlags(DataFlags):
    test_data: str = flag("test on this file, or on this source's test split", default="")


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
    svg: Path | None = output_flag("also draw the trees in this file", default=None)
    out: Path | None = output_flag(
        "write the table back, with predicted and probability", TABLE_SUFFIXES, default=None
    )
    probabilities: bool = flag("add each class's probability", default=False, action="store_true")
    trees: bool = flag("add each tree, in brackets", default=False, action="store_true")
    vectors: Path | None = output_flag("write the root vectors", (".npy",), default=None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sheet and not (self.file and self.file.suffix.lower() == ".xlsx"):
            raise UserError("--sheet needs a --file that is an .xlsx workbook")
        if self.out and self.text and self.file:
            raise UserError("--out writes one table, so give either --file or texts")
