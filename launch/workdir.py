"""A workdir's layout, and the guard that keeps one run from overwriting another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch import configs
from launch.errors import UserError
from launch.files import make_folder, read_json_object, write_json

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


def check_usable(workdir: Path, config: ConfigDict) -> None:
    """Refuses a workdir that holds anything of ours, other than a run with this very config."""
    if workdir.exists() and not workdir.is_dir():
        raise UserError(f"{workdir}: the workdir is a file, not a folder")
    if not (workdir / RUN).exists():
        for name in CONFIG, RESULTS, METRICS, CHECKPOINTS, MODEL, OWNER:
            if (workdir / name).exists():
                raise UserError(
                    f"{workdir}: holds a {name} that is not from a run of ours; "
                    "choose another workdir"
                )
    elif (workdir / CONFIG).exists():
        read_record(workdir / RUN)
        old = configs.flatten(configs.load(str(workdir / CONFIG)).to_dict())
        new = configs.flatten(config.to_dict())
        changes = [
            f"{name} was {old.get(name)!r}, is {new[name]!r}"
            for name in new
            if old.get(name) != new[name]
        ]
        if changes:
            raise UserError(
                f"{workdir}: holds a run with another config ({'; '.join(changes[:5])}"
                f"{'; ...' * (len(changes) > 5)}). Choose another workdir"
            )


def claim(workdir: Path, config: ConfigDict, run: Mapping[str, Any]) -> None:
    """Takes a workdir that passed `check_usable`, unless it holds a run on other data."""
    if (workdir / RUN).exists():
        earlier = read_record(workdir / RUN, "data", "data_fingerprint")
        if earlier["data_fingerprint"] != run["data_fingerprint"]:
            raise UserError(
                f"{workdir}: holds a run on other data ({earlier['data']}, as it was then). "
                "Choose another workdir"
            )
    else:
        make_folder(workdir)
        write_json(workdir / RUN, {"format_version": FORMAT_VERSION, **run})
    if not (workdir / CONFIG).exists():
        write_json(workdir / CONFIG, configs.to_fields(config))
