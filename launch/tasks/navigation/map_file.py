"""One map, as a user draws it in a text file or a spreadsheet, and as the terminal shows it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from l3_jax.navigation.maps import CELLS, SIDE, check_cells
from launch.data.files import parse_json
from launch.runtime.errors import UserError, blaming_input, suggest
from launch.sheets import delimited
from launch.sheets.delimited import Row
from launch.sheets.tables import Contents, read_contents
from launch.training.scores import aligned

_SHORT_NAMES = {".": "grass", "~": "puddle"}
_SPELLINGS = {
    **{name: number for number, name in enumerate(CELLS)},
    **{str(number): number for number in range(len(CELLS))},
    **{short: CELLS.index(name) for short, name in _SHORT_NAMES.items()},
}
_ARROWS = {"up": "↑", "left": "←", "down": "↓", "right": "→", "dig": "X"}
_MOST_BYTES = 1_000_000


def read_map(path: Path) -> np.ndarray:
    """Reads rows of cells, each a name, a number, or . for grass and ~ for a puddle."""
    rows = _rows_of(read_contents(path, _MOST_BYTES))
    grid = [_numbers_of(row, path) for row in rows]
    if len(grid) != SIDE:
        raise UserError(f"{path}: a map has {SIDE} rows, not {len(grid)}")
    with blaming_input(path):
        check_cells(np.array(grid))
    return np.array(grid)


def format_map(grid: Sequence[Sequence[int]], path: Sequence[Any], actions: Sequence[str]) -> str:
    """Shows the map as a file spells it, with the last action taken on each cell."""
    shortest = {name: short for short, name in _SHORT_NAMES.items()}
    cells = [[shortest.get(CELLS[kind], CELLS[kind]) for kind in row] for row in grid]
    taken = {(row, column): action for (row, column), action in zip(path, actions, strict=False)}
    for (row, column), action in taken.items():
        cells[row][column] = _ARROWS[action] + cells[row][column].removeprefix(".")
    lines = [["", *map(str, range(SIDE))], *([str(n), *row] for n, row in enumerate(cells))]
    return aligned(lines)


def _rows_of(contents: Contents) -> list[Row]:
    if len(contents.sheets) > 1:
        raise UserError(f"{contents.path}: has {len(contents.sheets)} sheets; a map needs just one")
    if contents.sheets:
        (sheet,) = contents.sheets.values()
        return delimited.stripped(sheet.rows)
    if contents.text.lstrip().startswith(("{", "[")):
        return _rows_of_json(contents)
    _, text = delimited.take_sep_line(contents.text)
    rows = (
        Row(number, tuple(re.findall(r'[^\s,;"]+', line)))
        for number, line in enumerate(text.split("\n"), 1)
    )
    return [row for row in rows if row.cells]


def _rows_of_json(contents: Contents) -> list[Row]:
    """Of a list of rows, or of one line of a folder's maps."""
    if len(re.findall(r"^\s*\{", contents.text, re.MULTILINE)) > 1:
        raise UserError(f"{contents.path}: holds several maps; save one line in a file of its own")
    value = parse_json(contents.text, contents.path)
    grid = value.get("grid") if isinstance(value, dict) else value
    if not isinstance(grid, list) or not all(isinstance(row, list) for row in grid):
        raise UserError(f"{contents.path}: expected a list of rows, or an object with one as grid")
    return [Row(1, tuple(map(str, row))) for row in grid]


def _numbers_of(row: Row, path: Path) -> list[int]:
    # A data frame may save the number 2 as 2.0.
    names = [cell.lower().removesuffix(".0") for cell in row.cells if cell]
    for name in names:
        if name not in _SPELLINGS:
            raise UserError(
                f"{path}, line {row.line}: {name[:20]!r} is no kind of cell. "
                f"{suggest(name, CELLS)} Put spaces or commas between cells, and no header"
            )
    if len(names) != SIDE:
        raise UserError(
            f"{path}, line {row.line}: a row has {SIDE} cells, not {len(names)}. "
            "Write grass as . or 0, and give the rows no numbers or names"
        )
    return [_SPELLINGS[name] for name in names]
