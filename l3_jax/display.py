"""How models and results show themselves in a notebook. Users' text is escaped."""

import base64
import dataclasses
import html
import io
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import numpy as np

_MOST_ROWS = 20  # of one table; a last line counts the rest
_THUMBNAIL = 96, 96


@dataclasses.dataclass(frozen=True)
class Picture:
    """An example or a query, kept so that a result can show it. It never makes results unequal."""

    source: Any = dataclasses.field(compare=False, repr=False)  # pixels, a Pillow image or a path


def model_summary(kind: str, params: Any, usage: str) -> str:
    """Stands in for a dataclass's own `repr`, which would print every weight."""
    count = sum(np.size(leaf) for leaf in jax.tree.leaves(params))
    return f"<{kind}, {count:,} parameters.\n Use {usage}.>"


def result(description: str | None, *tables: str) -> str:
    """Puts the description above some tables."""
    return f"<p><b>Description:</b> {html.escape(description or '(none)')}</p>{''.join(tables)}"


def table(caption: str, header: Sequence[str], *columns: Sequence[object]) -> str:
    """Lays columns out as HTML, or gives nothing if they are empty."""
    if not (count := len(columns[0])):
        return ""
    rows = itertools.islice(zip(*columns, strict=True), _MOST_ROWS)
    lines = [_row("th", header), *(_row("td", row) for row in rows)]
    more = f"<p>and {count - _MOST_ROWS:,} more</p>" if count > _MOST_ROWS else ""
    return f"<table><caption>{html.escape(caption)}</caption>{''.join(lines)}</table>{more}"


def alternatives_table(alternatives: Sequence[tuple[str, int]], examples: int) -> str:
    """Lists other descriptions, each with how many of the examples it reproduces."""
    fits = [f"{fitted} of {examples}" for _, fitted in alternatives]
    return table("Alternatives", ("Description", "Fits"), [text for text, _ in alternatives], fits)


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_cell(cell)}</{tag}>' for cell in cells)}</tr>"


def _cell(value: object) -> str:
    if isinstance(value, Picture):
        return _thumbnail(value.source)
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, tuple | list):  # the cells of one input
        return " | ".join(map(_cell, value))
    return "" if value is None else html.escape(str(value))


def _thumbnail(source: Any) -> str:
    from PIL import Image, ImageOps  # only a notebook needs it

    content = io.BytesIO()
    try:
        if hasattr(source, "shape"):
            source = Image.fromarray(np.asarray(source))
        with source.copy() if isinstance(source, Image.Image) else Image.open(source) as image:
            image.thumbnail(_THUMBNAIL)
            ImageOps.exif_transpose(image).convert("RGBA").save(content, "png")
    except (OSError, Image.DecompressionBombError):
        return html.escape(str(source))
    return f'<img src="data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}">'
