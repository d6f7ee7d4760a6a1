"""Line charts as SVG."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _LINE = 300, 200, 55, 30, 25, 16  # in pixels


class Chart(NamedTuple):
    """Lines of (x, y) points, by their names in the legend."""

    title: str
    x_label: str
    lines: Mapping[str, Sequence[tuple[float, float]]]
    logarithmic: bool = False  # both axes
    bands: Mapping[str, Sequence[tuple[float, float]]] = {}  # around some lines, as outlines


def as_svg(charts: Sequence[Chart]) -> str:
    """Side by side, each above its legend."""
    room = _LEFT + _WIDTH + _RIGHT
    width = room * len(charts)
    height = _TOP + _HEIGHT + _LINE * (3 + max(len(chart.lines) for chart in charts))
    groups = [
        f'<g transform="translate({_LEFT + room * number} {_TOP})">\n{_draw(chart)}\n</g>'
        for number, chart in enumerate(charts)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(groups) + "\n</svg>\n"
    )


def _draw(chart: Chart) -> str:
    xs, ys = zip(
        *(point for line in (*chart.lines.values(), *chart.bands.values()) for point in line),
        strict=True,
    )
    across, x_ticks = _axis(xs, 2 if chart.logarithmic else None, 0, _WIDTH, snug=True)
    down, y_ticks = _axis(ys, 10 if chart.logarithmic else None, _HEIGHT, 0)

    def pixels(points: Sequence[tuple[float, float]]) -> str:
        return " ".join(f"{across(x):.1f},{down(y):.1f}" for x, y in points)

    grid = [f"M{across(x):.1f} 0V{_HEIGHT}" for x in x_ticks]
    grid += [f"M0 {down(y):.1f}H{_WIDTH}" for y in y_ticks]
    shapes = [
        f'<path d="{"".join(grid)}" stroke="#ddd"/>',
        _text(0, -12, chart.title, 'font-weight="bold"'),
        _text(_WIDTH, _HEIGHT + 2 * _LINE, chart.x_label, 'text-anchor="end"'),
        *(_text(across(x), _HEIGHT + _LINE, f"{x:g}", 'text-anchor="middle"') for x in x_ticks),
        *(_text(-6, down(y) + 4, f"{y:g}", 'text-anchor="end"') for y in y_ticks),
    ]
    for number, (name, line) in enumerate(chart.lines.items()):
        if not line:
            continue
        colour = _COLOURS[number % len(_COLOURS)]
        if name in chart.bands:
            shapes.append(f'<polygon points="{pixels(chart.bands[name])}" fill="{colour}33"/>')
        points = pixels([line[0], *line])  # doubled, so that a line of one point shows as a dot
        shapes += [
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" '
            'stroke-linecap="round"/>',
            _text(0, _HEIGHT + _LINE * (number + 3.25), f"— {name}", f'fill="{colour}"'),
        ]
    return "\n".join(shapes)


def _axis(
    values: Sequence[float], base: int | None, start: int, end: int, *, snug: bool = False
) -> tuple[Callable[[float], float], list[float]]:
    """From a value to its pixel, and round values that span the given ones.

    A `snug` linear axis ends at the given values instead, with the round ones between them.
    """

    def scaled(value: float) -> float:
        return round(math.log(value, base), 9) if base else value

    low, high, step = scaled(min(values)), scaled(max(values)), 1.0
    if not base:
        span = (high - low) or abs(high) or 1
        power = 10.0 ** math.floor(math.log10(span / 5))
        step = next(power * n for n in (1, 2, 5, 10) if span / (power * n) <= 5)
    if snug and not base and low < high:
        inner = range(math.ceil(low / step), math.floor(high / step) + 1)
        return lambda v: start + (end - start) * (v - low) / (high - low), [n * step for n in inner]
    first = math.floor(low / step)
    last = max(first + 1, math.ceil(high / step))
    ticks = [float(base) ** n if base else n * step for n in range(first, last + 1)]
    return lambda v: start + (end - start) * (scaled(v) / step - first) / (last - first), ticks


def _text(x: float, y: float, words: str, style: str) -> str:
    shown = html.escape("".join(char if char.isprintable() else "\ufffd" for char in words))
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{shown}</text>'
