"""Episodes on their maps, as SVG."""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from l3_jax.navigation.learner import Trace
from l3_jax.navigation.maps import CELLS, PUDDLE, SIDE

_PATH_COLOUR = "#d55e00"
_SIGNS = dict(zip(CELLS[2:], "★●▲♥♠◆▪♣⌂♞", strict=True))
_CELL, _GAP, _COLUMNS = 26, 16, 3


def draw_traces(traces: Sequence[tuple[str, Trace]]) -> str:
    """Draws captioned episodes as SVG. Gold marks the treasure, and a cross the digging."""
    captions = [[*textwrap.wrap(text, 40), f"reward {trace.reward:g}"] for text, trace in traces]
    maps = [_map(trace.grid, trace.path, trace.dug, tuple(trace.goal)) for _, trace in traces]
    return _panels(maps, captions)


def draw_walk(text: str, grid: np.ndarray, path: Sequence[tuple[int, int]], dug: bool) -> str:
    """Draws one captioned path as SVG, on a map that has no treasure."""
    return _panels([_map(grid, np.array(path), dug)], [textwrap.wrap(text, 40)])


def _panels(maps: Sequence[list[str]], captions: Sequence[list[str]]) -> str:
    width = SIDE * _CELL + _GAP
    height = width + 16 * max(map(len, captions)) + _GAP // 2
    parts = []
    for number, (shapes, lines) in enumerate(zip(maps, captions, strict=True)):
        row, column = divmod(number, _COLUMNS)
        parts.append(f'<g transform="translate({_GAP + column * width} {_GAP + row * height})">')
        parts += shapes
        parts += [_text(SIDE * _CELL / 2, width + 16 * i, line) for i, line in enumerate(lines)]
        parts.append("</g>")
    rows = math.ceil(len(maps) / _COLUMNS)
    return _svg(_GAP + min(len(maps), _COLUMNS) * width, _GAP + rows * height, parts)


def _map(grid: np.ndarray, cells: np.ndarray, dug: bool, goal: tuple[int, ...] = ()) -> list[str]:
    parts = []
    for (row, column), kind in np.ndenumerate(grid):
        fill = "#9cc8ee" if kind == PUDDLE else "#dcefcf"
        fill = "#ffd54a" if (row, column) == goal else fill
        x, y = column * _CELL, row * _CELL
        size = f'width="{_CELL}" height="{_CELL}"'
        parts.append(f'<rect x="{x}" y="{y}" {size} fill="{fill}" stroke="white"/>')
        if sign := _SIGNS.get(CELLS[kind]):
            ink = "black" if sign in "★●▲♥♠◆" else "#8a9480"
            parts.append(f'<g font-size="18">{_text(x + _CELL / 2, y + 19, sign, ink)}</g>')
    path = [((column + 0.5) * _CELL, (row + 0.5) * _CELL) for row, column in cells]
    parts.append(_line(path, width=3))
    x, y = path[0]
    parts.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{_PATH_COLOUR}"/>')
    if dug:
        x, y = path[-1]
        parts += [_line([(x - 9, y - d), (x + 9, y + d)], width=2) for d in (-9, 9)]
    return parts


def _line(points: Iterable[tuple[float, float]], width: int) -> str:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    stroke = f'fill="none" stroke="{_PATH_COLOUR}" stroke-width="{width}"'
    return f'<polyline points="{corners}" {stroke}/>'


def _text(x: float, y: float, text: str, colour: str = "black") -> str:
    shown = html.escape("".join(char if char.isprintable() else "\ufffd" for char in text))
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" text-anchor="middle">{shown}</text>'


def _svg(width: int, height: int, parts: Sequence[str]) -> str:
    size, font = f'width="{width}" height="{height}"', 'font-family="sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
