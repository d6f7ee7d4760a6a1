"""The flags that every task of `latent-tree` takes."""

from collections.abc import Sequence
from pathlib import Path

from launch.data.splits import SPLITS
from launch.settings.flags import DataFlags, WithOverrides, flag, flag_set


@flag_set
class TrainingFlags(DataFlags):
    test_data: str | None = flag("test on this file, or on this source's test split", default=None)


@flag_set
class EvalFlags(WithOverrides, DataFlags):
    split: str = flag("default: test", default="test", choices=(*SPLITS, "mismatched"))
    count: int = flag("inputs to generate in each window of lengths", default=1000, type=int)


@flag_set
class ParseFlags(WithOverrides):
    text: Sequence[str] = flag(
        "an expression or a sentence, in quotes", default=(), positional=True, nargs="*"
    )
    file: Path | None = flag("a table, or one input on each line", default=None, type=Path)
