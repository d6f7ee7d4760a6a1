"""Trained models on disk: workdirs, exported folders, and those that ship in the package."""

import dataclasses
import hashlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from etils import epy
from ml_collections import ConfigDict

from launch.data.files import as_path, make_folder, read_json_object, write_json, write_whole
from launch.runtime.errors import UserError
from launch.settings.schema import Schema, to_fields
from launch.storage import migration, workdir

with epy.lazy_imports():
    import safetensors.numpy
    from flax import traverse_util

    from launch.storage import checkpoints  # Orbax is slow to import, and exported models need none

SHIPPED = Path(__file__).parents[1] / "shipped"
_FACTS = ("vocabulary", "command", "data")  # that a workdir and an export both record


@dataclasses.dataclass(frozen=True)
class StoredModel:
    """A trained model as its files hold it, before its task has made anything of it."""

    name: str  # as the user gave it
    schema: Schema
    config: ConfigDict
    params: Any
    vocabulary: dict[str, Any]
    command: str
    data: str
    test_data: str  # the source that replaced its test split, if one did
    step: int
    scores: dict[str, Any]
    counts: dict[str, int] = dataclasses.field(default_factory=dict)  # of each split, if known

    def __repr__(self) -> str:
        return (
            f"<{self.config.task} model {self.name}, at step {self.step}.\n"
            " It has params, config, vocabulary and scores.>"
        )

    def with_overrides(self, overrides: Mapping[str, str]) -> "StoredModel":
        """With fields of its config set from the command line. Those that training fixed fail."""
        config = self.schema.with_overrides(self.config, overrides)
        for field in overrides:
            if not field.startswith(self.schema.free_after_training):
                raise UserError(f"config.{field} was fixed by training, and cannot be set now")
        return dataclasses.replace(self, config=config)


def shipped_models() -> list[str]:
    """The names that `--model` takes for them."""
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{workdir.MODEL}"))


def shipped_models_of(tasks: Collection[str]) -> list[str]:
    """The names of those of these tasks."""
    return [name for name in shipped_models() if task_of(name, ()) in tasks]


def task_of(name: str | Path, tasks: Collection[str]) -> str:
    """The task that a model names. It fails as `config_fields_of` does."""
    return str(config_fields_of(name, tasks).get("task"))


def config_fields_of(name: str | Path, tasks: Collection[str]) -> dict[str, Any]:
    """A model's config as it is stored, without reading its weights.

    If there is no such model, the message offers the shipped ones of these tasks.
    """
    folder = _folder_of(name)
    if (folder / workdir.RUN).exists():
        workdir.read_record(folder / workdir.RUN)
        return read_json_object(folder / workdir.CONFIG)
    if (folder / workdir.MODEL).exists():
        return dict(workdir.read_record(folder / workdir.MODEL, "config")["config"])
    problem = f"holds no {workdir.RUN} or {workdir.MODEL}" if folder.is_dir() else "no such folder"
    offered = ", ".join(shipped_models_of(tasks))
    raise UserError(
        f"{name}: {problem}. A model is a workdir, an exported folder or one of: {offered}"
    )


def load(name: str | Path, schema: Schema) -> StoredModel:
    """Reads a model that `task_of` has found to be of this schema's task."""
    folder = _folder_of(name)
    read = _load_workdir if (folder / workdir.RUN).exists() else _load_exported
    return read(str(name), folder, schema)


def _folder_of(name: str | Path) -> Path:
    """A shipped model's name wins over a folder of that name, which `./NAME` reaches."""
    return SHIPPED / name if name in shipped_models() else as_path(name)


def export(model: StoredModel, folder: Path) -> None:
    """Writes a model's weights and record into a folder that holds no model or run."""
    if (folder / workdir.RUN).exists():
        raise UserError(f"{folder}: is a workdir; export to another folder")
    if (folder / workdir.MODEL).exists():
        raise UserError(f"{folder}: holds a model already; remove it or export to another folder")
    make_folder(folder)
    weights = safetensors.numpy.save(traverse_util.flatten_dict(model.params, sep="/"))
    write_whole(folder / workdir.WEIGHTS, weights)
    record = {
        "format_version": workdir.FORMAT_VERSION,
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "command": model.command,
        "data": model.data,
        "test_data": model.test_data,
        "step": model.step,
        "scores": model.scores,
        "counts": model.counts,
        "config": to_fields(model.config),
        "vocabulary": model.vocabulary,
    }
    write_json(folder / workdir.MODEL, record)


def _load_exported(name: str, folder: Path, schema: Schema) -> StoredModel:
    record = workdir.read_record(folder / workdir.MODEL, "config", *_FACTS, "step", "scores")
    try:
        content = (folder / workdir.WEIGHTS).read_bytes()
        weights = safetensors.numpy.load(content)
    except (OSError, safetensors.SafetensorError) as error:
        raise UserError(f"{folder / workdir.WEIGHTS}: missing or damaged: {error}") from None
    if "weights_sha256" not in record:
        migration.check_weights(folder / workdir.WEIGHTS, weights)
    elif record["weights_sha256"] != hashlib.sha256(content).hexdigest():
        raise UserError(
            f"{name}: {workdir.WEIGHTS} is damaged, or is another model's: its checksum is not "
            f"the one in {workdir.MODEL}. Copy or export the model again"
        )
    config = workdir.config_of(record["config"], schema)
    params = traverse_util.unflatten_dict(weights, sep="/")
    facts = {fact: record[fact] for fact in (*_FACTS, "test_data", "step", "scores")}
    return StoredModel(name, schema, config, params, counts=record.get("counts", {}), **facts)


def _load_workdir(name: str, folder: Path, schema: Schema) -> StoredModel:
    run = workdir.read_record(folder / workdir.RUN, *_FACTS)
    config = workdir.config_of(read_json_object(folder / workdir.CONFIG), schema)
    best = checkpoints.Checkpoints(folder / workdir.BEST).restore()
    results = workdir.read_results(folder)
    scores = results["scores"] if results else best.notes
    facts = {fact: run[fact] for fact in (*_FACTS, "test_data")}
    facts["counts"] = results.get("counts", {}) if results else {}
    return StoredModel(
        name, schema, config, best.tree["params"], step=best.step, scores=scores, **facts
    )
