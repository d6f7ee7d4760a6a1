"""The flags that `l3` takes for a shapes model."""

from collections.abc import Sequence
from pathlib import Path

from launch.settings.flags import flag, flag_set
from launch.tasks import concepts


@flag_set
class EvalFlags(concepts.EvalFlags):
    oracle: str | None = flag(
        "follow each task's true description, or give the ceiling for the data",
        default=None,
        choices=("description", "bayes"),
    )


@flag_set
class InferFlags(concepts.InferFlags):
    query: Sequence[Path] = flag(
        "images to judge", default=(), nargs="+", action="extend", type=Path, metavar="IMAGE"
    )
    strict: bool = flag(
        "exit with 1 if an example does not fit, or a picture is unlike training's",
        default=False,
        action="store_true",
    )
