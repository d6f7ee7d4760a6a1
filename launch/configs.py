"""Presets, for a config that is a Python file. Each task's own module is here too, by its name."""

import importlib
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from ml_collections import ConfigDict

from launch.tasks.registry import Registry


def load(name: str) -> ConfigDict:
    """The config that `--config=NAME` gives."""
    return Registry().load_config(name)


def with_values(config: ConfigDict, values: Mapping[str, Any]) -> ConfigDict:
    """A copy with dotted fields set, and checked."""
    return Registry().task_of(config).schema.with_values(config, values)


def __getattr__(name: str) -> ModuleType:
    if name not in Registry().tasks:
        raise AttributeError(name)
    return importlib.import_module(f"launch.tasks.{name}.config")
