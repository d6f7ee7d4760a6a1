"""Configs by name or by path, with dotted overrides."""

import ast
import contextlib
import copy
import functools
import json
import math
import runpy
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ml_collections import ConfigDict

from launch.configs import listops, navigation, shapes, strings, text
from launch.configs.requirements import LOOP, Requirement
from launch.errors import UserError, suggest
from launch.files import as_path, read_json_object

PRESETS: dict[str, Callable[[], ConfigDict]] = {
    "strings/paper": strings.paper,
    "strings/quick": strings.quick,
    "strings/smoke": strings.smoke,
    "shapes/paper": shapes.paper,
    "shapes/quick": shapes.quick,
    "shapes/smoke": shapes.smoke,
    "navigation/paper": navigation.paper,
    "navigation/quick": navigation.quick,
    "navigation/smoke": navigation.smoke,
    "listops/paper": listops.paper,
    "listops/quick": listops.quick,
    "listops/smoke": listops.smoke,
    **{
        f"{task}/{make.__name__}": functools.update_wrapper(functools.partial(make, task), make)
        for task in text.TASKS
        for make in (text.paper, text.quick, text.smoke)
    },
}
# The command that runs each task.
PROGRAMS = {
    **dict.fromkeys(("strings", "shapes", "navigation"), "l3"),
    **dict.fromkeys(("listops", *text.TASKS), "latent-tree"),
}
_REQUIREMENTS: dict[str, Mapping[str, Requirement]] = {
    "strings": strings.REQUIREMENTS,
    "shapes": shapes.REQUIREMENTS,
    "navigation": navigation.REQUIREMENTS,
    "listops": listops.REQUIREMENTS,
    **{task: text.requirements(task) for task in text.TASKS},
}


@contextlib.contextmanager
def own_task(name: str, presets: Mapping[str, Mapping[str, Any]]) -> Iterator[None]:
    """For a while, a user's task is one of ours. Its program has its name."""
    if name in (*PROGRAMS, *PROGRAMS.values()) or "/" in name or not presets:
        raise ValueError(f"a task needs a new name with no slash, not {name!r}, and a preset")
    named = {
        f"{name}/{preset}": functools.partial(ConfigDict, fields)
        for preset, fields in presets.items()
    }
    for make in named.values():
        make.__doc__ = f"A config of the task {name}."
    PRESETS.update(named)
    PROGRAMS[name], _REQUIREMENTS[name] = name, LOOP
    try:
        yield
    finally:
        del PROGRAMS[name], _REQUIREMENTS[name]
        for preset in named:
            del PRESETS[preset]


def default_data(config: ConfigDict) -> str:
    return "paper" if config.task in text.TASKS else "generated"


def load(name: str, program: str | None = None) -> ConfigDict:
    """A preset, a JSON file such as a workdir's, or a Python file that defines `get_config()`."""
    return check_program(_load(name, program), name, program)


def preset_names(program: str | None) -> list[str]:
    return [name for name in PRESETS if program in (None, PROGRAMS[name.split("/")[0]])]


def check_program(config: ConfigDict, name: object, program: str | None) -> ConfigDict:
    """Refuses a config or a model that belongs to the other command."""
    if program not in (None, PROGRAMS[config.task]):
        raise UserError(f"{name} is for the task {config.task}; use `{PROGRAMS[config.task]}`")
    return config


def _load(name: str, program: str | None) -> ConfigDict:
    if name in PRESETS:
        return PRESETS[name]().lock()
    path = as_path(name)
    if path.suffix == ".json":
        return from_fields(read_json_object(path))
    if path.suffix != ".py":
        raise UserError(
            f"there is no config named {name!r}. {suggest(name, preset_names(program))}"
        )
    try:
        fields = runpy.run_path(name)["get_config"]().to_dict()
    except Exception as error:  # the user's own code, which may raise anything
        raise UserError(f"{name}: get_config() gave no ConfigDict: {error!r}") from None
    return from_fields(fields)


def from_fields(fields: Mapping[str, Any]) -> ConfigDict:
    """Fields that are left out take the task's first preset's, so that older files still open."""
    task = str(fields.get("task"))
    if task not in _REQUIREMENTS:
        raise UserError(f"the config's task is {task!r}. {suggest(task, _REQUIREMENTS)}")
    first = next(name for name in PRESETS if name.startswith(f"{task}/"))
    return with_values(load(first), flatten(fields))


def to_fields(config: ConfigDict) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(config.to_json())
    return fields


def flatten(fields: Mapping[str, Any]) -> dict[str, Any]:
    def walk(fields: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in fields.items():
            if isinstance(value, Mapping):
                yield from walk(value, f"{prefix}{name}.")
            else:
                yield f"{prefix}{name}", value

    return dict(walk(fields, ""))


def with_overrides(config: ConfigDict, overrides: Mapping[str, str]) -> ConfigDict:
    """Sets dotted fields from the command line's text."""
    current = flatten(config.to_dict())

    def parse(name: str, typed: str) -> Any:
        if isinstance(current.get(name), str):
            return typed
        try:
            return ast.literal_eval(typed.capitalize())  # true is True
        except (ValueError, SyntaxError):
            return typed

    return with_values(config, {name: parse(name, own) for name, own in overrides.items()})


def after_training(
    config: ConfigDict, overrides: Mapping[str, str], free: tuple[str, ...]
) -> ConfigDict:
    """A stored model's config, with overrides of the fields whose names start as `free` says."""
    config = with_overrides(config, overrides)
    for field in overrides:
        if not field.startswith(free):
            raise UserError(f"config.{field} was fixed by training, and cannot be set now")
    return config


def with_values(config: ConfigDict, values: Mapping[str, Any]) -> ConfigDict:
    """A copy with dotted fields set, each checked for its name, its type and its range."""
    current, requirements = flatten(config.to_dict()), _REQUIREMENTS[config.task]
    checked = {}
    for name, given in values.items():
        if name not in current:
            raise UserError(f"the config has no field {name!r}. {suggest(name, current)}")
        kind, value = type(current[name]), _with_tuples(given)
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            raise UserError(f"config.{name} must be of type {kind.__name__}, not {given!r}")
        is_free = PROGRAMS[config.task] == config.task and name not in LOOP  # a user's own field
        if kind in (int, float) and not (is_free or (math.isfinite(value) and 0 <= value < 2**31)):
            raise UserError(f"config.{name} must be at least 0 and less than 2**31, not {given!r}")
        if name in requirements and not requirements[name].holds(value):
            raise UserError(f"config.{name} must be {requirements[name].wording}, not {given!r}")
        checked[name] = value
    config = copy.deepcopy(config)
    config.update_from_flattened_dict(checked)
    return config


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list | tuple) else value
