"""The flags that `latent-tree` takes for ListOps alone."""

from collections.abc import Sequence
from pathlib import Path

from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.tasks.trees import flags as trees


def numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",") if part]


@flag_set
class EvalFlags(trees.EvalFlags):
    lengths: str | None = flag("generate inputs in windows such as 200-300,900-1000", default=None)


@flag_set
class BenchFlags(WithOverrides):
    train_lengths: Sequence[int] = flag("default: 40,100", default=(40, 100), type=numbers)
    parse_lengths: Sequence[int] = flag("default: 100,1000", default=(100, 1000), type=numbers)
    rival_lengths: Sequence[int] = flag(
        "default: 16 to 256", default=(16, 32, 64, 128, 256), type=numbers
    )
    plot: Path | None = output_flag("draw the rivals' costs as SVG", default=None)
    repeats: int = flag("the most timings of each row", default=5, type=int)
