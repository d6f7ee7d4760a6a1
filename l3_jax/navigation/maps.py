"""What a map holds, and random maps like those of Janner, Narasimhan and Barzilay (2017)."""

import numpy as np

SIDE = 10
LANDMARKS = ("star", "circle", "triangle", "heart", "spade", "diamond")  # one of each on a map
CLUTTER = ("rock", "tree", "house", "horse")
CELLS = ("grass", "puddle", *LANDMARKS, *CLUTTER)
GRASS, PUDDLE = 0, 1
_CLUTTER_ON_A_MAP = 8


def generate_maps(rng: np.random.Generator, count: int) -> np.ndarray:
    """Draws maps whose puddles are overlapping squares, with things anywhere else."""
    grids = np.full((count, SIDE, SIDE), GRASS, np.int8)
    for grid in grids:
        wanted = rng.integers(10, 55)
        while np.sum(grid == PUDDLE) < wanted:
            size = rng.integers(1, 6)
            row, column = rng.integers(1 - size, SIDE, 2)
            grid[max(row, 0) : row + size, max(column, 0) : column + size] = PUDDLE
        names = [*LANDMARKS, *rng.choice(CLUTTER, _CLUTTER_ON_A_MAP)]
        places = rng.choice(np.flatnonzero(grid == GRASS), len(names), replace=False)
        grid.flat[places] = [CELLS.index(name) for name in names]
    return grids


def flood(rng: np.random.Generator, grid: np.ndarray, goal: np.ndarray, most: float) -> np.ndarray:
    """Turns a random share of the grass, up to `most`, into puddles. The goal stays dry.

    Where the way to the goal is nearly always dry, imitation cannot learn what a puddle costs.
    """
    wet = (grid == GRASS) & (rng.random(grid.shape) < most * rng.random())
    wet[*goal] = False
    flooded = np.where(wet, PUDDLE, grid).astype(grid.dtype)
    return flooded if np.any(flooded == GRASS) else grid


def check_cells(grid: np.ndarray) -> None:
    """Raises ValueError unless the grid has the right size, known kinds of cell, and grass."""
    if grid.shape != (SIDE, SIDE) or not np.isin(grid, range(len(CELLS))).all():
        raise ValueError(f"a grid must be {SIDE} rows of {SIDE} numbers from 0 to {len(CELLS) - 1}")
    if not np.any(grid == GRASS):
        raise ValueError("the map has no grass to start on")


def check_map(grid: np.ndarray) -> None:
    """Raises ValueError unless every rule has its landmark on the map, once."""
    check_cells(grid)
    for name in LANDMARKS:
        if (count := np.sum(grid == CELLS.index(name))) != 1:
            raise ValueError(f"the map must have one {name}, but has {count}")
