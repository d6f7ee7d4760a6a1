"""The configs of a user's task."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from launch.settings.requirements import Requirement
from launch.settings.schema import Schema, flatten, with_tuples
from launch.storage import models
from launch.tasks.registry import BUILT_IN

Presets = Mapping[str, Mapping[str, Any]]  # each one's fields, by its name


def make_schema(
    name: str,
    presets: Presets,
    defaults: Mapping[str, Any],
    requirements: Mapping[str, Requirement],
    free: Sequence[str],
) -> Schema:
    """A preset's fields go over the defaults, section by section."""
    if any(name in (task.name, task.program) for task in BUILT_IN) or "/" in name or not presets:
        raise ValueError(f"a task needs a new name with no slash, not {name!r}, and a preset")
    whole = {
        preset: with_tuples(_merged(defaults, {**fields, "task": name}))
        for preset, fields in presets.items()
    }
    names = {field for fields in whole.values() for field in flatten(fields)}
    freed: list[str] = []
    for given in ("eval_batch_size", *free):
        if not (meant := [field for field in names if f"{field}.".startswith(f"{given}.")]):
            raise ValueError(f"free takes a list of fields or sections, and {given!r} is neither")
        freed += meant
    makers = {preset: functools.partial(ConfigDict, fields) for preset, fields in whole.items()}
    for make in makers.values():
        make.__doc__ = f"A config of the task {name}."
    return Schema(name, makers, requirements, tuple(freed), allows_any_number=True)


def load_as_stored(name: str | Path) -> models.StoredModel:
    """Opens a model of a task whose code is not at hand, so its config is taken on trust."""
    fields = with_tuples(models.config_fields_of(name, ()))
    preset = {"stored": functools.partial(ConfigDict, fields)}
    return models.load(name, Schema(str(fields.get("task")), preset, {}, allows_any_number=True))


def _merged(defaults: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**defaults, **fields}
    for name, section in defaults.items():
        if isinstance(section, Mapping) and name in fields:
            merged[name] = _merged(section, fields[name])
    return merged
