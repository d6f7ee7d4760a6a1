"""The flags that `l3` takes for a navigation model."""

from collections.abc import Sequence
from pathlib import Path

from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set
from launch.tasks import concepts


@flag_set
class EvalFlags(concepts.EvalFlags):
    curves: Path | None = flag("draw learning curves, as SVG", default=None, type=Path)
    rollouts: Path | None = flag("draw an episode of the first tasks", default=None, type=Path)
    beside: Sequence[str] = flag(
        "also score and draw this model, on the same episodes",
        default=(),
        action="append",
        metavar="MODEL",
    )

    def __post_init__(self) -> None:
        for path in filter(None, (self.curves, self.rollouts)):
            if path.suffix.lower() != ".svg" or not path.parent.is_dir():
                raise UserError(f"{path}: give the name of an .svg file, in a folder that exists")
