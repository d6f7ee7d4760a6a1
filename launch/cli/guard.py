"""Checks every file that a command will write, before the command starts."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from launch.data.outputs import check_output
from launch.runtime.errors import UserError
from launch.storage import workdir

_MODEL_FILES = (
    workdir.RUN,
    workdir.CONFIG,
    workdir.METRICS,
    workdir.RESULTS,
    workdir.MODEL,
    workdir.WEIGHTS,
)


def check_outputs(
    declared: Mapping[str, Mapping[str, Any]], given: Mapping[str, Any], others: Iterable[str]
) -> None:
    """Whatever another flag names is taken as an input, so that no flag can be forgotten.

    Args:
      declared: The options of the command's flags, by name. Those of outputs have `writes`.
      given: The values of the flags on the command line.
      others: More words that may name files: the config's overrides, and flag files.
    """
    outputs = {
        name: given[name] for name in declared if name in given and "writes" in declared[name]
    }
    if not outputs:
        return
    inputs = [Path(word) for word in others if not _is_folder(Path(word))]
    for name, options in declared.items():
        if name in given and name not in outputs and "choices" not in options:
            inputs += _inputs(given[name], with_folders=not options.get("positional"))
    written: dict[Path, str] = {}
    for name, out in outputs.items():
        check_output(out, declared[name]["writes"], inputs)
        if (first := written.setdefault(out.resolve(), name)) != name:
            raise UserError(f"{out}: --{first} and --{name} need different files")


def _inputs(value: Any, *, with_folders: bool) -> Iterator[Path]:
    """Of a model's folder only its own files, since users keep their results beside them."""
    for word in value if isinstance(value, list) else [value]:
        if not isinstance(word, str | Path) or not str(word):
            continue
        path = Path(word)
        if not _is_folder(path):
            yield path
        elif (path / workdir.RUN).exists() or (path / workdir.MODEL).exists():
            yield from (path / name for name in _MODEL_FILES)
        elif with_folders:
            yield path


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:  # a sentence may be too long for a name
        return False
