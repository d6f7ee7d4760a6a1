"""The flags that `l3` takes for a navigation model."""

from collections.abc import Sequence
from pathlib import Path

from launch.settings.flags import flag, flag_set, output_flag
from launch.tasks import concepts


@flag_set
class EvalFlags(concepts.EvalFlags):
    curves: Path | None = output_flag("draw learning curves", (".svg",), default=None)
    rollouts: Path | None = output_flag(
        "draw an episode of the first tasks", (".svg",), default=None
    )
    beside: Sequence[str] = flag(
        "also score and draw this model, on the same episodes",
        default=(),
        action="append",
        metavar="MODEL",
    )
