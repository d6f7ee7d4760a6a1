"""The flags that `l3` takes for a navigation model."""

import re
from collections.abc import Sequence
from pathlib import Path

from launch.runtime.errors import UserError
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.tasks import concepts


@flag_set
class EvalFlags(concepts.EvalFlags):
    temperature: str | None = flag(
        "of l3's draws; above 1, it tries more of what training never said",
        default=None,
        metavar="T",
        sets="search.temperature",
    )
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


def cell(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*", text)):
        raise UserError(f"--start must be a row and a column from 0, such as 9,2; not {text!r}")
    return int(found[1]), int(found[2])


@flag_set
class InferFlags(WithOverrides):
    files: Sequence[Path] = flag(
        "one map", default=(), positional=True, nargs="*", type=Path, metavar="FILE"
    )
    description: str | None = flag("the instruction to follow", default=None)
    start: tuple[int, int] | None = flag(
        "from 0; by default, a random cell of grass", default=None, type=cell, metavar="ROW,COLUMN"
    )
    svg: Path | None = output_flag("also draw the path in this file", (".svg",), default=None)
