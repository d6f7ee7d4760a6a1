"""The folder of `reproduce`: tables' files, their runs, and the scores that `eval` gave those."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from launch.data.files import (
    JsonObject,
    is_remote,
    make_folder,
    read_json_object,
    write_json,
    write_whole,
)
from launch.runtime.errors import UserError
from launch.storage import workdir

RUNS, _SCORES = "runs", "scores"
_SUFFIXES = (".json", ".md", ".tex", ".svg")
_BESIDE = "../"
_RECORD_FIELDS = (
    "table",
    "title",
    "columns",
    "unit",
    "source",
    "curve_axis",
    "preset",
    "command",
    "rows",
)


def check_usable(folder: Path, name: str) -> None:
    """Refuses a folder in which the table's files would replace something else."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder}: the workdir is a file, not a folder")
    if (folder / workdir.RUN).exists():
        raise UserError(f"{folder}: is the workdir of one run; choose another for a table")
    taken = [name + suffix for suffix in _SUFFIXES if (folder / (name + suffix)).exists()]
    if taken and not _is_record(folder / f"{name}.json"):
        raise UserError(
            f"{folder}: holds a {taken[0]} that is not from `reproduce`; choose another workdir"
        )


def write(folder: Path, record: JsonObject, texts: Mapping[str, str]) -> None:
    """Writes NAME.json, and then each text under its suffix."""
    write_json(folder / f"{record['table']}.json", record)
    for suffix, text in texts.items():
        write_whole(folder / f"{record['table']}{suffix}", text.encode(errors="backslashreplace"))


def records_in(folder: Path, names: Iterable[str]) -> list[dict[str, Any]]:
    """Those of the tables with these names that the folder holds."""
    paths = (folder / f"{name}.json" for name in names)
    return [workdir.read_record(path, *_RECORD_FIELDS) for path in paths if path.exists()]


def finished_copies(folder: Path, run: workdir.Run) -> dict[str, str]:
    """Finds a run, finished with the same config, in the table's folder and in those beside it.

    Returns:
      The fingerprint of each copy's data, by its place, which `workdir_at` takes.
    """
    places = _places(folder, place_of(run))
    copies = {place: run._replace(folder=workdir_at(folder, place)) for place in places}
    fingerprints = {place: workdir.finished_on(copy) for place, copy in copies.items()}
    return {place: fingerprint for place, fingerprint in fingerprints.items() if fingerprint}


def place_of(run: workdir.Run) -> str:
    """The path from the table's folder, which stays true when that is moved."""
    return f"{RUNS}/{run.folder.parent.name}/{run.folder.name}"


def workdir_at(folder: Path, place: str) -> Path:
    """The workdir that a place stands for, which may lie in a folder beside the table's."""
    if place.startswith(_BESIDE):
        return _parent(folder) / place.removeprefix(_BESIDE)
    return folder / place


def scores_file(folder: Path, results: JsonObject, flags: Mapping[str, Any]) -> Path:
    """Named by the run's results and `eval`'s flags, so that a change of either scores anew."""
    asked = json.dumps([results, flags], sort_keys=True)
    return folder / _SCORES / f"{hashlib.sha256(asked.encode()).hexdigest()[:20]}.json"


def keep_scores(path: Path, scores: JsonObject) -> None:
    make_folder(path.parent)
    write_json(path, scores)


def _places(folder: Path, own: str) -> Iterator[str]:
    yield own
    parent = _parent(folder)
    if parent.name and parent.exists():  # neither the root, nor above a bucket
        for results in sorted(parent.glob(f"*/{own}/{workdir.RESULTS}")):
            yield f"{_BESIDE}{results.parent.parent.parent.parent.name}/{own}"


def _parent(folder: Path) -> Path:
    return folder.parent if is_remote(folder) else folder.resolve().parent


def _is_record(path: Path) -> bool:
    try:
        is_ours = {"format_version", "table"} <= read_json_object(path).keys()
    except UserError:
        return False
    return is_ours and bool(workdir.read_record(path))  # which refuses a newer format
