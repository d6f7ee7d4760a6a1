"""Presets, for a config that is a Python file."""

from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from launch.tasks.registry import Registry


def load(name: str) -> ConfigDict:
    """The config that `--config=NAME` gives."""
    return Registry().load_config(name)


def with_values(config: ConfigDict, values: Mapping[str, Any]) -> ConfigDict:
    """A copy with dotted fields set, and checked."""
    return Registry().task_of(config).schema.with_values(config, values)
