"""A workdir's layout, and the guard that keeps one run from overwriting another."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from launch.data.files import JsonObject, make_folder, read_json_object, write_json, write_whole
from launch.runtime.errors import UserError
from launch.settings.schema import Schema, flatten, to_fields
from launch.storage import migration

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
_RESULT_FIELDS = {"scores", "step", "steps", "seed"}


class Run(NamedTuple):
    """One training run, as the user asked for it."""

    folder: Path
    config: ConfigDict
    schema: Schema
    data: str  # the text of --data
    command: str
    test_data: str = ""  # the source that replaces its test split
    init_from: str = ""  # the model whose weights it starts from
    facts: Mapping[str, object] = {}  # for run.json: what a resumed run must find as it was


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
    return migration.upgrade_record(record)


def config_of(fields: JsonObject, schema: Schema) -> ConfigDict:
    """A stored config, with the fields that have been added since it was written."""
    return schema.from_fields(migration.upgrade_config(fields))


def read_results(folder: Path) -> dict[str, Any] | None:
    """A finished run's results. Damaged ones count as none, since training writes them anew."""
    if not (folder / RESULTS).exists():
        return None
    try:
        results = read_json_object(folder / RESULTS)
    except UserError:
        results = {}
    if results.keys() >= _RESULT_FIELDS and isinstance(results["scores"], dict):
        return results
    logging.getLogger(__name__).warning(
        "warning: %s is damaged, so the run counts as unfinished", folder / RESULTS
    )
    return None


def finished_on(run: Run) -> str | None:
    """The fingerprint of the data, if the workdir holds just this run, and that has finished."""
    try:
        if not read_results(run.folder) or _changes(run):
            return None
        return str(read_record(run.folder / RUN, "data_fingerprint")["data_fingerprint"])
    except (UserError, OSError):  # it may be anyone's folder
        return None


def check_usable(run: Run, *, exactly: bool = False) -> None:
    """Refuses a workdir that holds anything of ours, other than a run that this one can go on with.

    Unless `exactly`, the steps may be more, and fields that cannot change the weights may differ.
    """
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
        changes = _changes(run)
        if refused := [c for c in changes if exactly or not _is_allowed(c, run)]:
            raise UserError(
                f"{folder}: holds a run with another config ({'; '.join(map(str, refused))}). "
                f"Only {', '.join(run.schema.free_on_resume(run.config))} and a higher steps may "
                f"differ. --config={folder / CONFIG} goes on as the run began. Or choose another "
                "workdir, where --init_from can start from these weights"
            )


def claim(run: Run, facts: JsonObject) -> None:
    """Takes a workdir that passed `check_usable`, unless it holds a run on other data."""
    folder = run.folder
    if (folder / RUN).exists():
        earlier = read_record(folder / RUN, "data", "data_fingerprint")
        is_same_source = not facts["data_fingerprint"] and earlier["data"] == run.data
        if earlier["data_fingerprint"] != facts["data_fingerprint"] and not is_same_source:
            raise UserError(
                f"{folder}: holds a run on other data ({earlier['data']}, as it was then). "
                "Choose another workdir"
            )
    else:
        make_folder(folder)
        record = {"format_version": FORMAT_VERSION, "command": run.command, "data": run.data}
        write_json(folder / RUN, {**record, "test_data": run.test_data, **run.facts, **facts})
    if not (folder / CONFIG).exists():
        write_json(folder / CONFIG, to_fields(run.config))


def go_on(run: Run) -> None:
    """Records the config that a claimed run now goes on with, and keeps its earlier results."""
    folder = run.folder
    if not (changes := _changes(run)):
        return
    logging.getLogger(__name__).info("going on with changes: %s", "; ".join(map(str, changes)))
    if (folder / RESULTS).exists():
        steps = read_json_object(folder / CONFIG)["steps"]
        write_whole(folder / f"results-{steps}.json", (folder / RESULTS).read_bytes())
        (folder / RESULTS).unlink()
    record = read_record(folder / RUN, "command")
    earlier = [*record.get("earlier_commands", []), record["command"]]
    changed = {"command": run.command, "earlier_commands": earlier, "test_data": run.test_data}
    write_json(folder / RUN, record | changed)
    write_json(folder / CONFIG, to_fields(run.config))


class _Change(NamedTuple):
    field: str
    old: Any
    new: Any

    def __str__(self) -> str:
        return f"{self.field} was {self.old!r}, is {self.new!r}"


def _changes(run: Run) -> list[_Change]:
    stored = read_json_object(run.folder / CONFIG)
    if stored.get("task") != run.config.task:
        return [_Change("task", stored.get("task"), run.config.task)]
    old, new = flatten(config_of(stored, run.schema).to_dict()), flatten(run.config.to_dict())
    return [_Change(name, old.get(name), new[name]) for name in new if old.get(name) != new[name]]


def _is_allowed(change: _Change, run: Run) -> bool:
    if change.field == "steps":
        return bool(change.new > change.old)
    return change.field in run.schema.free_on_resume(run.config)
