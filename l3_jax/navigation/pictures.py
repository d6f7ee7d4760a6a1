"""Learning curves, and episodes on their maps, as SVG."""

import html
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from l3_jax.navigation.environment import TREASURE
from l3_jax.navigation.learner import Trace
from l3_jax.navigation.maps import CELLS, PUDDLE, SIDE

_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
_SIGNS = dict(zip(CELLS[2:], "★●▲♥♠◆▪♣⌂♞", strict=True))
_CELL, _GAP, _COLUMNS = 26, 16, 3


class Curve(NamedTuple):
    """Holds a method's rewards: in the search, right after it, and then after each update."""

    name: str
    means: Sequence[float]
    intervals: Sequence[Sequence[float]]


def draw_curves(curves: Sequence[Curve], expert_reward: float) -> str:
    """Draws learning curves with their intervals, and the expert's reward, as SVG."""
    left, right, top, bottom = 60, 560, 20, 340
    last = max(len(curve.means) for curve in curves) - 1
    lowest = math.floor(min(0, *(low for curve in curves for low, _ in curve.intervals)))

    def x(index: float) -> float:
        return left + (right - left) * index / last

    def y(reward: float) -> float:
        return bottom - (bottom - top) * (min(reward, TREASURE) - lowest) / (TREASURE - lowest)

    parts = []
    for reward in range(lowest, int(TREASURE) + 1):
        parts.append(_line([(left, y(reward)), (right, y(reward))], "#ddd"))
        parts.append(_text(left - 14, y(reward) + 4, str(reward)))
    parts.append(_text(left, bottom + 18, "search"))
    ticks = range(1, last + 1, math.ceil(last / 10))
    parts += [_text(x(index) + 4, bottom + 18, str(index - 1)) for index in ticks]
    parts.append(_text((left + right) / 2, bottom + 40, "Updates after the search"))
    parts.append(f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 20, "Mean reward")}</g>')
    dashed = 'stroke-dasharray="4 4"'
    parts.append(_line([(x(1), top), (x(1), bottom)], "#777", dashed))
    parts.append(_line([(left, y(expert_reward)), (right, y(expert_reward))], "black", dashed))
    parts.append(_text(right + 12, top + 10, "expert (dashed)", anchor="start"))
    for number, (name, means, intervals) in enumerate(curves):
        colour = _COLOURS[number % len(_COLOURS)]
        lows = [(x(i), y(low)) for i, (low, _) in enumerate(intervals)]
        highs = [(x(i), y(high)) for i, (_, high) in enumerate(intervals)]
        parts.append(f'<polygon points="{_points(lows + highs[::-1])}" fill="{colour}33"/>')
        parts.append(_line([(x(i), y(mean)) for i, mean in enumerate(means)], colour, width=2))
        parts.append(_text(right + 12, top + 30 + 20 * number, name, colour, "start"))
    legend = max(15, *(len(curve.name) for curve in curves))
    return _svg(right + 20 + 7 * legend, bottom + 52, parts)


def draw_traces(traces: Sequence[tuple[str, Trace]]) -> str:
    """Draws captioned episodes as SVG. Gold marks the treasure, and a cross the digging."""
    captions = [[*textwrap.wrap(text, 40), f"reward {trace.reward:g}"] for text, trace in traces]
    width = SIDE * _CELL + _GAP
    height = width + 16 * max(map(len, captions)) + _GAP // 2
    parts = []
    for number, ((_, trace), lines) in enumerate(zip(traces, captions, strict=True)):
        row, column = divmod(number, _COLUMNS)
        parts.append(f'<g transform="translate({_GAP + column * width} {_GAP + row * height})">')
        parts += _map(trace)
        parts += [_text(SIDE * _CELL / 2, width + 16 * i, line) for i, line in enumerate(lines)]
        parts.append("</g>")
    rows = math.ceil(len(traces) / _COLUMNS)
    return _svg(_GAP + min(len(traces), _COLUMNS) * width, _GAP + rows * height, parts)


def _map(trace: Trace) -> list[str]:
    parts = []
    for (row, column), kind in np.ndenumerate(trace.grid):
        fill = "#9cc8ee" if kind == PUDDLE else "#dcefcf"
        fill = "#ffd54a" if (row, column) == tuple(trace.goal) else fill
        x, y = column * _CELL, row * _CELL
        size = f'width="{_CELL}" height="{_CELL}"'
        parts.append(f'<rect x="{x}" y="{y}" {size} fill="{fill}" stroke="white"/>')
        if sign := _SIGNS.get(CELLS[kind]):
            ink = "black" if sign in "★●▲♥♠◆" else "#8a9480"
            parts.append(f'<g font-size="18">{_text(x + _CELL / 2, y + 19, sign, ink)}</g>')
    path = [((column + 0.5) * _CELL, (row + 0.5) * _CELL) for row, column in trace.path]
    parts.append(_line(path, _COLOURS[1], width=3))
    x, y = path[0]
    parts.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{_COLOURS[1]}"/>')
    if trace.dug:
        x, y = path[-1]
        parts += [_line([(x - 9, y - d), (x + 9, y + d)], _COLOURS[1], width=2) for d in (-9, 9)]
    return parts


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _line(
    points: Iterable[tuple[float, float]], colour: str, more: str = "", width: int = 1
) -> str:
    stroke = f'fill="none" stroke="{colour}" stroke-width="{width}" {more}'
    return f'<polyline points="{_points(points)}" {stroke}/>'


def _text(x: float, y: float, text: str, colour: str = "black", anchor: str = "middle") -> str:
    shown = html.escape("".join(char if char.isprintable() else "\ufffd" for char in text))
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" text-anchor="{anchor}">{shown}</text>'


def _svg(width: int, height: int, parts: Sequence[str]) -> str:
    size, font = f'width="{width}" height="{height}"', 'font-family="sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
