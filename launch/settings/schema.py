"""A task's presets, and the checks that every change to one of its configs must pass."""

import ast
import copy
import dataclasses
import difflib
import json
import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.runtime.errors import UserError, closest
from launch.settings.requirements import Requirement


@dataclasses.dataclass(frozen=True)
class Schema:
    """The configs of one task."""

    task: str
    presets: Mapping[str, Callable[[], ConfigDict]]  # the first gives the fields that a file lacks
    requirements: Mapping[str, Requirement]
    free_after_training: tuple[str, ...] = ()  # how the names of such fields start
    allows_any_number: bool = False  # in a field that has no requirement; else 0 to 2**31
    validation_steers: Callable[[ConfigDict], bool] = lambda config: False  # as by a plateau

    def preset(self, name: str) -> ConfigDict:
        """A fresh copy, locked against new fields."""
        return self.presets[name]().lock()

    def from_fields(self, fields: JsonObject) -> ConfigDict:
        """Fields that are left out take the first preset's values."""
        return self.with_values(self.preset(next(iter(self.presets))), flatten(fields))

    def with_values(self, config: ConfigDict, values: Mapping[str, Any]) -> ConfigDict:
        """A copy with dotted fields set, each checked for its name, its type and its range."""
        current = flatten(config.to_dict())
        checked = {name: self._checked(name, given, current) for name, given in values.items()}
        config = copy.deepcopy(config)
        config.update_from_flattened_dict(checked)
        return config

    def with_overrides(self, config: ConfigDict, overrides: Mapping[str, str]) -> ConfigDict:
        """Sets dotted fields from the command line's text."""
        current = flatten(config.to_dict())
        values = {name: _parse(typed, current.get(name)) for name, typed in overrides.items()}
        return self.with_values(config, values)

    def free_on_resume(self, config: ConfigDict) -> tuple[str, ...]:
        """The fields that cannot change this run's weights."""
        always = ("log_every", "checkpoint_every", "eval_batch_size")
        return always if self.validation_steers(config) else (*always, "eval_every")

    def _checked(self, name: str, given: Any, current: Mapping[str, Any]) -> Any:
        if name not in current:
            raise UserError(f"the config has no field {name!r}. {_nearest(name, current)}")
        kind, value = type(current[name]), with_tuples(given)
        if kind is float and type(value) is int:
            value = float(value)
        if kind is int and type(value) is float and value.is_integer():
            value = int(value)  # as in steps=1e3
        if type(value) is not kind:
            raise UserError(f"config.{name} must be of type {kind.__name__}, not {given!r}")
        requirement = self.requirements.get(name)
        is_bounded = kind in (int, float) and (requirement or not self.allows_any_number)
        if is_bounded and not (math.isfinite(value) and 0 <= value < 2**31):
            raise UserError(f"config.{name} must be at least 0 and less than 2**31, not {given!r}")
        if requirement and not requirement.holds(value):
            raise UserError(f"config.{name} must be {requirement.wording}, not {given!r}")
        return value


def to_fields(config: ConfigDict) -> dict[str, Any]:
    """A config as JSON holds it."""
    fields: dict[str, Any] = json.loads(config.to_json())
    return fields


def flatten(fields: JsonObject, prefix: str = "") -> dict[str, Any]:
    """Nested fields under their dotted names. Flax's `flatten_dict` would import JAX."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def _nearest(name: str, fields: Collection[str]) -> str:
    """A sentence on the fields that were likely meant, by a misspelling or a missing section."""
    section = [field for field in fields if field.startswith(f"{name}.")]
    by_last_part = {field: field.rpartition(".")[2] for field in fields}
    last_part = closest(name.rpartition(".")[2], set(by_last_part.values()))
    meant = section or [field for field in fields if by_last_part[field] == last_part]
    if not section:  # those in the section that was named, if there are any
        meant = [field for field in meant if field.startswith(name[: name.rfind(".") + 1])] or meant
    meant.sort(key=lambda field: field.count("."))
    meant = meant or difflib.get_close_matches(name, list(fields))
    if not meant:
        return "The command `configs NAME` prints all fields."
    return f"Did you mean {' or '.join(meant)}?"


def _parse(typed: str, current: object) -> Any:
    if isinstance(current, str):
        return typed
    try:
        return ast.literal_eval(typed.capitalize())  # true is True
    except (ValueError, SyntaxError):
        return typed


def with_tuples(value: Any) -> Any:
    """A config holds tuples wherever JSON, or a user's preset, has lists."""
    if isinstance(value, Mapping):
        return {name: with_tuples(inner) for name, inner in value.items()}
    return tuple(map(with_tuples, value)) if isinstance(value, list | tuple) else value
