"""Pictures of trees: text for a terminal, and SVG."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tree_jax.trees import fold

_CHARACTER, _LEVEL, _LINE, _MARGIN = 9, 16, 24, 12  # in pixels
_NOT_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")


def as_text(tokens: Sequence[str], order: Iterable[int]) -> str:
    """Draws a tree with one token on each line, and the root at the right."""
    widest = max(map(len, tokens))
    lines = [f"{token} ".ljust(widest + 1, "─") for token in tokens]

    # A node is the line that its stem runs along: that of its last token.
    def join(upper: int, lower: int) -> int:
        column = max(len(line) for line in lines[upper : lower + 1]) + 1
        lines[upper] = lines[upper].ljust(column, "─") + "┐"
        for between in range(upper + 1, lower):
            lines[between] = lines[between].ljust(column) + "│"
        lines[lower] = lines[lower].ljust(column, "─") + "┴"
        return lower

    fold(range(len(tokens)), order, join)
    return "\n".join(lines).rstrip()


class Figure(NamedTuple):
    """A tree to draw, with its caption."""

    caption: str
    tokens: Sequence[str]
    order: Iterable[int]


def as_svg(figures: Sequence[Figure]) -> str:
    """Draws the trees one below another, each under its caption."""
    groups, width, top = [], 0, _MARGIN
    for figure in figures:
        shapes, tree_width, height = _draw(figure)
        caption = f'<text y="{-height - _LINE // 2}">{_escape(figure.caption)}</text>'
        top += height + (_LINE if figure.caption else 0)
        groups.append(f'<g transform="translate({_MARGIN} {top})">{caption}{shapes}</g>')
        width, top = max(width, tree_width, _CHARACTER * len(figure.caption)), top + 2 * _LINE
    width += 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" '
        f'viewBox="0 0 {width} {top}" font-family="monospace" font-size="14">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(groups) + "\n</svg>\n"
    )


def _escape(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


def _draw(figure: Figure) -> tuple[str, int, int]:
    """The shapes, with the leaves at y = 0 and the root above; their width; their height."""
    labels, points, strokes, width = [], [], [], 0
    for token in figure.tokens:
        room = _CHARACTER * (len(token) + 2)
        points.append((width + room // 2, 0))
        labels.append(f'<text x="{width + room // 2}" y="{_LEVEL}">{_escape(token)}</text>')
        width += room

    def join(left: tuple[int, int], right: tuple[int, int]) -> tuple[int, int]:
        (left_x, left_y), (right_x, right_y) = left, right
        y = min(left_y, right_y) - _LEVEL
        strokes.append(f"M{left_x} {left_y}V{y}H{right_x}V{right_y}")
        return (left_x + right_x) // 2, y

    _, root_y = fold(points, figure.order, join)
    path = f'<path d="{"".join(strokes)}" fill="none" stroke="#456" stroke-width="1.5"/>'
    return f'{path}<g text-anchor="middle">{"".join(labels)}</g>', width, -root_y


def as_brackets(tokens: Sequence[str], order: Sequence[int]) -> str:
    """Spells a tree as a treebank does, and as NLTK reads it: `(X (X a gem) .)`."""

    def leaf(token: str) -> str:
        word = "_".join(token.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"
        return f"{word} " if word.endswith("\\") else word  # which would escape a bracket

    leaves = list(map(leaf, tokens))
    return fold(leaves, order, "(X {} {})".format) if leaves[1:] else f"(X {leaves[0]})"
