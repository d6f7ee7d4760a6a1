"""The flags that `l3` takes for a strings model."""

from pathlib import Path

from launch.data.outputs import TABLE_SUFFIXES
from launch.settings.flags import SheetFlags, flag, flag_set, output_flag
from launch.tasks import concepts


@flag_set
class EvalFlags(concepts.EvalFlags):
    oracle: str | None = flag(
        "follow each task's true description, or run the hypotheses with a regex engine",
        default=None,
        choices=("description", "engine"),
    )
    unseen_in: str | None = flag(
        "generate only rules and words that this source's training split lacks", default=None
    )


@flag_set
class InferFlags(concepts.InferFlags, SheetFlags):
    out: Path | None = output_flag("write the filled-in table", TABLE_SUFFIXES, default=None)


@flag_set
class BenchFlags(concepts.BenchFlags):
    config: str = flag("the config to time (default: strings/paper)", default="strings/paper")
