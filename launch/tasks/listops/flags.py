"""The flags that `latent-tree` takes for ListOps alone."""

import re
from collections.abc import Sequence
from pathlib import Path

from launch.runtime.errors import UserError
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.tasks.listops.config import MAX_ARGUMENTS
from launch.tasks.trees import flags as trees
from launch.tasks.trees.config import MAX_TOKENS, is_window

_MAX_DEPTH = 100  # the generator's, which would refuse only after training's inputs are made anew


def numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",") if part]


def windows(text: str) -> list[tuple[int, int]]:
    found = [re.fullmatch(r"\s*([0-9]{1,9})-([0-9]{1,9})\s*", part) for part in text.split(",")]
    pairs = [(int(match[1]), int(match[2])) for match in found if match]
    if not all(found):
        raise UserError(f"--lengths must be windows such as 200-300,900-1000, not {text!r}")
    if not all(1 <= shortest <= longest <= MAX_TOKENS for shortest, longest in pairs):
        raise UserError(
            f"--lengths={text}: each must be a window from 1 to {MAX_TOKENS} tokens, shortest first"
        )
    return list(dict.fromkeys(pairs))


def arguments(text: str) -> tuple[int, int]:
    """A lone number is the most, as in the published splits, whose lists have at least two."""
    found = re.fullmatch(r"\s*(?:([0-9]{1,9})-)?([0-9]{1,9})\s*", text)
    window = (int(found[1] or min(2, int(found[2]))), int(found[2])) if found else None
    if not window or not is_window(window, MAX_ARGUMENTS):
        raise UserError(
            f"--arguments must be the most, such as 10, or a window such as 1-20, "
            f"from 1 to {MAX_ARGUMENTS}; not {text!r}"
        )
    return window


def depth(text: str) -> int:
    if not 2 <= int(text) <= _MAX_DEPTH:
        raise UserError(f"--depth must be from 2 to {_MAX_DEPTH}, not {text}")
    return int(text)


@flag_set
class EvalFlags(trees.EvalFlags):
    lengths: Sequence[tuple[int, int]] | None = flag(
        "generate inputs in windows such as 200-300,900-1000", default=None, type=windows
    )
    arguments: tuple[int, int] | None = flag(
        "of each generated list: the most, or a window (default: 2-5)", default=None, type=arguments
    )
    depth: int | None = flag(
        "at which a generated node is always a digit (default: 20)", default=None, type=depth
    )


@flag_set
class BenchFlags(WithOverrides):
    train_lengths: Sequence[int] = flag("default: 40,100", default=(40, 100), type=numbers)
    parse_lengths: Sequence[int] = flag("default: 100,1000", default=(100, 1000), type=numbers)
    rival_lengths: Sequence[int] = flag(
        "default: 16 to 256", default=(16, 32, 64, 128, 256), type=numbers
    )
    plot: Path | None = output_flag("draw the rivals' costs as SVG", default=None)
    repeats: int = flag("the most timings of each row", default=5, type=int)
