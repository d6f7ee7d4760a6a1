"""A command's flags are the fields of a dataclass, which `cli` fills in."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, dataclass_transform

from launch.data.files import JsonObject

T = TypeVar("T")


def flag(about: str, *, default: Any = dataclasses.MISSING, **options: Any) -> Any:
    """Declares a field as the flag of its name.

    Args:
      about: Its help, in which {program} and {shipped} stand for the command and its models.
      default: With none, the flag is required.
      **options: Those of argparse's `add_argument`; `positional=True` for a list of bare
        arguments; or `sets=FIELD` for a short form of `--config.FIELD`.
    """
    return dataclasses.field(default=default, metadata={"help": about, **options})


def output_flag(about: str, suffixes: Sequence[str] = (), **options: Any) -> Any:
    """Declares a flag that names a file to write. Before the command starts, an input is refused.

    Args:
      about: Its help.
      suffixes: Those that the file's name may end in. With none, any will do.
      **options: As for `flag`. Give `default=None` to an optional one.
    """
    return flag(about, type=Path, writes=tuple(suffixes), **{"metavar": "FILE", **options})


@dataclass_transform(
    kw_only_default=True, frozen_default=True, field_specifiers=(flag, output_flag)
)
def flag_set(declaration: type[T]) -> type[T]:
    """Makes a class of flags."""
    return dataclasses.dataclass(frozen=True, kw_only=True)(declaration)


@flag_set
class WithOverrides:
    """The base for a command that takes --config.FIELD=VALUE."""

    overrides: Mapping[str, str] = dataclasses.field(default_factory=dict)


@flag_set
class SheetFlags:
    """For a command that fills in a user's table."""

    sheet: str = flag("the sheet of a workbook, by name or number", default="", metavar="NAME")


@flag_set
class DataFlags:
    """What a task is told of the data to train on."""

    data: str = flag("generated, paper, tfds:NAME or a path; each task has a default", default="")
    test_data: str = ""  # a source that replaces the test split, if the task has a flag for one
    # Of the model that --init_from names. A task keeps its words, and adds the data's.
    earlier_vocabulary: JsonObject = dataclasses.field(default_factory=dict)
    # Of the run itself, if it resumes. It may record how the data was read.
    own_vocabulary: JsonObject = dataclasses.field(default_factory=dict)
