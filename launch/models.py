"""Trained models on disk: workdirs, exported folders, and those that ship in the package."""

import dataclasses
from pathlib import Path
from typing import Any

import jax
import safetensors.numpy
from flax import traverse_util
from ml_collections import ConfigDict

from launch import configs, workdir
from launch.errors import UserError
from launch.files import as_path, make_folder, read_json_object, write_json, write_whole

SHIPPED = Path(__file__).parent / "shipped"


@dataclasses.dataclass(frozen=True)
class StoredModel:
    config: ConfigDict
    params: Any
    vocabulary: dict[str, Any]
    command: str
    data: str
    step: int
    scores: dict[str, Any]


def load(name: str | Path, program: str | None = None) -> StoredModel:
    folder = _locate(name, program)
    model = (_load_workdir if (folder / workdir.RUN).exists() else _load_exported)(folder)
    configs.check_program(model.config, name, program)
    return model


def task_of(name: str | Path, program: str | None = None) -> str:
    """It reads no weights."""
    folder = _locate(name, program)
    if (folder / workdir.RUN).exists():
        workdir.read_record(folder / workdir.RUN)
        config = configs.load(str(folder / workdir.CONFIG))
    else:
        config = configs.from_fields(
            workdir.read_record(folder / workdir.MODEL, "config")["config"]
        )
    return str(configs.check_program(config, name, program).task)


def _locate(name: str | Path, program: str | None) -> Path:
    """A shipped model's name wins over a folder of that name, which `./NAME` reaches."""
    shipped = sorted(path.parent.name for path in SHIPPED.glob(f"*/{workdir.MODEL}"))
    folder = SHIPPED / name if name in shipped else as_path(name)
    if (folder / workdir.RUN).exists() or (folder / workdir.MODEL).exists():
        return folder
    problem = f"holds no {workdir.RUN} or {workdir.MODEL}" if folder.is_dir() else "no such folder"
    own = [task for task in shipped if program in (None, configs.PROGRAMS.get(task))]
    raise UserError(
        f"{name}: {problem}. A model is a workdir, an exported folder or one of: {', '.join(own)}"
    )


def export(model: StoredModel, folder: Path) -> None:
    if (folder / workdir.RUN).exists():
        raise UserError(f"{folder}: is a workdir; export to another folder")
    if (folder / workdir.MODEL).exists():
        raise UserError(f"{folder}: holds a model already; remove it or export to another folder")
    make_folder(folder)
    weights = traverse_util.flatten_dict(jax.device_get(model.params), sep="/")
    write_whole(folder / workdir.WEIGHTS, safetensors.numpy.save(weights))
    record = {
        "format_version": workdir.FORMAT_VERSION,
        "command": model.command,
        "data": model.data,
        "step": model.step,
        "scores": model.scores,
        "config": configs.to_fields(model.config),
        "vocabulary": model.vocabulary,
    }
    write_json(folder / workdir.MODEL, record)


def _load_exported(folder: Path) -> StoredModel:
    facts = ("vocabulary", "command", "data", "step", "scores")
    record = workdir.read_record(folder / workdir.MODEL, "config", *facts)
    try:
        weights = safetensors.numpy.load((folder / workdir.WEIGHTS).read_bytes())
    except (OSError, safetensors.SafetensorError) as error:
        raise UserError(f"{folder / workdir.WEIGHTS}: missing or damaged: {error}") from None
    params = traverse_util.unflatten_dict(weights, sep="/")
    return StoredModel(
        configs.from_fields(record["config"]), params, *(record[name] for name in facts)
    )


def _load_workdir(folder: Path) -> StoredModel:
    # Orbax is slow to import, and exported models need none.
    from launch.checkpoints import Checkpoints

    run = workdir.read_record(folder / workdir.RUN, "vocabulary", "command", "data")
    config = configs.load(str(folder / workdir.CONFIG))
    best = Checkpoints(folder / workdir.BEST, read_only=True).restore()
    finished = (folder / workdir.RESULTS).exists()
    scores = read_json_object(folder / workdir.RESULTS)["scores"] if finished else best.notes
    return StoredModel(
        config,
        best.tree["params"],
        run["vocabulary"],
        run["command"],
        run["data"],
        best.step,
        scores,
    )
