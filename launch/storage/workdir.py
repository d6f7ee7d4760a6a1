"""A workdir's layout, and the guard that keeps one run from overwriting another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from launch.data.files import make_folder, read_json_object, write_json
from launch.runtime.errors import UserError
from launch.settings.schema import Schema, flatten, to_fields

FORMAT_VERSION = 1  # of workdirs and exported models alike

RUN = "run.json"
CONFIG = "config.json"
RESULTS = "results.json"
LOCK = "lock"
OWNER = "owner"
METRICS = "metrics.jsonl"
EVENTS = "tensorboard"
CHECKPOINTS = "checkpoints"
LATEST = f"{CHECKPOINTS}/latest"
BEST = f"{CHECKPOINTS}/best"
MODEL = "model.json"
WEIGHTS = "model.safetensors"


class Run(NamedTuple):
    """One training run, as the user asked for it."""

    folder: Path
    config: ConfigDict
    schema: Schema
    data: str  # the text of --data
    command: str


def read_record(path: Path, *fields: str) -> dict[str, Any]:
    """A run.json or a model.json, which must have these fields."""
    record = read_json_object(path)
    version = record.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            f"{path}: format {version} is newer than this release reads ({FORMAT_VERSION}); upgrade"
        )
    if missing := [field for field in ("format_version", *fields) if field not in record]:
        raise UserError(f"{path}: the field {missing[0]} is missing")
    return record


def check_usable(run: Run) -> None:
    """Refuses a workdir that holds anything of ours, other than a run with this very config."""
    folder = run.folder
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder}: the workdir is a file, not a folder")
    if not (folder / RUN).exists():
        for name in CONFIG, RESULTS, METRICS, CHECKPOINTS, MODEL, OWNER:
            if (folder / name).exists():
                raise UserError(
                    f"{folder}: holds a {name} that is not from a run of ours; "
                    "choose another workdir"
                )
    elif (folder / CONFIG).exists():
        read_record(folder / RUN)
        if changes := _changes(read_json_object(folder / CONFIG), run):
            shown = changes if len(changes) <= 5 else [*changes[:5], "..."]
            raise UserError(
                f"{folder}: holds a run with another config ({'; '.join(shown)}). "
                "Choose another workdir"
            )


def claim(run: Run, facts: Mapping[str, Any]) -> None:
    """Takes a workdir that passed `check_usable`, unless it holds a run on other data."""
    folder = run.folder
    if (folder / RUN).exists():
        earlier = read_record(folder / RUN, "data", "data_fingerprint")
        if earlier["data_fingerprint"] != facts["data_fingerprint"]:
            raise UserError(
                f"{folder}: holds a run on other data ({earlier['data']}, as it was then). "
                "Choose another workdir"
            )
    else:
        make_folder(folder)
        record = {"format_version": FORMAT_VERSION, "command": run.command, "data": run.data}
        write_json(folder / RUN, {**record, **facts})
    if not (folder / CONFIG).exists():
        write_json(folder / CONFIG, to_fields(run.config))


def _changes(stored: Mapping[str, Any], run: Run) -> list[str]:
    if stored.get("task") != run.config.task:
        return [f"task was {stored.get('task')!r}, is {run.config.task!r}"]
    old, new = flatten(run.schema.from_fields(stored).to_dict()), flatten(run.config.to_dict())
    return [
        f"{name} was {old.get(name)!r}, is {value!r}"
        for name, value in new.items()
        if old.get(name) != value and name != "eval_batch_size"  # no result depends on it
    ]
