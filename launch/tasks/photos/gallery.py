"""A concept's examples, words and answers, as pictures on a page."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from launch.data.images import read_photo
from launch.reports import markup

_SIDE = 192  # of a thumbnail, in pixels
MOST_IN_A_ROW = 8


class Shown(NamedTuple):
    """A picture, and what is said under it."""

    path: Path
    caption: str


def row(title: str, pictures: Sequence[Shown]) -> str:
    """The first few pictures, under a title that says if there are more. Nothing for none."""
    if not pictures:
        return ""
    if len(pictures) > MOST_IN_A_ROW:
        title += f" ({MOST_IN_A_ROW} of {len(pictures)})"
    figures = []
    for path, caption in pictures[:MOST_IN_A_ROW]:
        image = read_photo(path, _SIDE)
        image.thumbnail((_SIDE, _SIDE))
        figures.append(markup.photograph(image, caption))
    return markup.text("h4", title) + markup.side_by_side(figures)
