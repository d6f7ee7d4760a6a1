"""A folder of maps and instructions, as JSON lines."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from l3_jax.navigation.instructions import Instruction
from l3_jax.navigation.maps import SIDE, check_map
from l3_jax.words import split_words
from launch.data.files import JsonObject, json_lines, parse_each, read_text
from launch.data.splits import split_of
from launch.runtime.errors import UserError, closest

T = TypeVar("T")
_MAP_FIELDS = ("map", "grid", "split", "n_instructions")


class Map(NamedTuple):
    """One line of maps.jsonl."""

    name: str
    split: str
    grid: np.ndarray
    spare: bool  # marked as having no instructions; the paper left such maps out


def read_maps(folder: Path) -> list[Map]:
    """Refuses a map that breaks the game's rules, and a name that occurs twice."""
    seen: set[str] = set()

    def parse(record: JsonObject) -> Map:
        for field in record.keys() - _MAP_FIELDS:
            if (meant := closest(field, _MAP_FIELDS)) and meant not in record:
                raise ValueError(f"there is no field {field!r}. Did you mean {meant}?")
        name, split = _name(record["map"]), split_of(record) or "train"
        if name in seen:
            raise ValueError(f"an earlier map is named {name} too")
        seen.add(name)
        check_map(grid := _numbers(record["grid"]))
        spare = _numbers(record.get("n_instructions")).tolist() == 0  # also from the text "0"
        return Map(name, split, grid.astype(np.int8), spare)

    return _read(folder, "maps.jsonl", parse)


def read_instructions(folder: Path, maps: list[Map]) -> list[tuple[str, Instruction]]:
    """Each with its map's name."""
    grids = {area.name: area.grid for area in maps}

    def parse(record: JsonObject) -> tuple[str, Instruction]:
        name, text, goal = _name(record["map"]), record["instruction"], _numbers(record["goal"])
        if name not in grids:
            raise ValueError(f"there is no map named {name}")
        if goal.shape != (2,) or not np.isin(goal, range(SIDE)).all():
            raise ValueError(f"the goal must be [row, column], each from 0 to {SIDE - 1}")
        if not isinstance(text, str) or not split_words(text):
            raise ValueError("the instruction must be text, and not empty")
        return name, Instruction(text, grids[name], (int(goal[0]), int(goal[1])))

    return _read(folder, "instructions.jsonl", parse)


def _name(value: object) -> str:
    """A data frame may save the number 12 as 12.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, str | int):
        raise ValueError(f"the map must be named by text or a whole number, not {value!r:.20}")
    return str(value)


def _numbers(value: object) -> np.ndarray:
    """Anything but a rectangle of numbers gives an array that fails the caller's check."""
    try:
        return np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def _read(folder: Path, ending: str, parse: Callable[[JsonObject], T]) -> list[T]:
    if not folder.is_dir():
        raise UserError(f"{folder}: {'not a' if folder.exists() else 'no such'} folder")
    names = sorted(path.name for path in folder.iterdir() if path.name[0] != ".")
    found = [name for name in names if name.lower().endswith(ending)]
    found = found or [name for name in names if name.lower().endswith(f"{ending}.gz")]
    if len(found) != 1:
        has = ", ".join(found) or "none"
        raise UserError(f"{folder}: needs one file whose name ends in {ending}, but has {has}")

    def parse_object(record: object, _: str) -> T:
        if not isinstance(record, dict):
            raise ValueError("expected a JSON object")
        try:
            return parse({key.strip().lower(): value for key, value in record.items()})
        except KeyError as error:
            raise ValueError(f"the field {error} is missing") from None

    path = folder / found[0]
    return parse_each(json_lines(read_text(path), path, "object"), path, parse_object)
