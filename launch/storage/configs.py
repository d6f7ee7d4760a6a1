"""Configs by name or by path."""

import runpy
from collections.abc import Iterable, Mapping
from typing import Any

from ml_collections import ConfigDict

from launch.data.files import as_path, read_json_object
from launch.runtime.errors import UserError, suggest
from launch.settings.schema import Schema
from launch.storage import migration


def load_config(name: str, schemas: Iterable[Schema], offered: Iterable[Schema] = ()) -> ConfigDict:
    """A preset, a JSON file such as a workdir's, or a Python file that defines `get_config()`.

    It must be of one of the schemas. A misspelt name is compared with the presets `offered`.
    """
    by_task = {schema.task: schema for schema in schemas}
    if name in preset_names(by_task.values()):
        task, _, preset = name.partition("/")
        return by_task[task].preset(preset)
    path = as_path(name)
    if path.suffix not in (".json", ".py"):
        choices = preset_names(offered) or preset_names(by_task.values())
        raise UserError(f"there is no config named {name!r}. {suggest(name, choices)}")
    fields = read_json_object(path) if path.suffix == ".json" else _run_file(name)
    if "format_version" in fields:  # an exported model's record
        fields = fields.get("config", {})
    return schema_of(str(fields.get("task")), by_task).from_fields(migration.upgrade_config(fields))


def preset_names(schemas: Iterable[Schema]) -> list[str]:
    """Each as TASK/PRESET."""
    return [f"{schema.task}/{preset}" for schema in schemas for preset in schema.presets]


def schema_of(task: str, by_task: Mapping[str, Schema]) -> Schema:
    """Refuses an unknown task, and names the nearest."""
    if task not in by_task:
        raise UserError(f"the config's task is {task!r}. {suggest(task, by_task)}")
    return by_task[task]


def _run_file(name: str) -> Mapping[str, Any]:
    try:
        return runpy.run_path(name)["get_config"]().to_dict()
    except Exception as error:  # the user's own code, which may raise anything
        raise UserError(f"{name}: get_config() gave no ConfigDict: {error!r}") from None
