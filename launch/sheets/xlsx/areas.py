"""References to cells, such as B2 and B2:D9. Lines count from 1, and places in a row from 0."""

import functools
import re
from typing import NamedTuple

MAX_ROWS, MAX_COLUMNS = 2**20, 2**14  # Excel's
_CORNER = re.compile(r"\$?([A-Z]{0,3})\$?([0-9]*)")


class Area(NamedTuple):
    """A block of cells."""

    lines: range
    places: range


@functools.cache
def place_of(letters: str) -> int:
    """0 for A, and 26 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + int(letter, 36) - 9
    if not 0 < number <= MAX_COLUMNS:
        raise ValueError(f"there is no column {letters}")
    return number - 1


@functools.cache
def letters_of(place: int) -> str:
    """A for 0, and AA for 26."""
    rest, last = divmod(place, 26)
    return (letters_of(rest - 1) if rest else "") + chr(ord("A") + last)


def area_of(reference: str) -> Area:
    """Of one cell, a block, or whole columns or rows, as in B:D and 2:9."""
    corners = [_CORNER.fullmatch(corner) for corner in reference.upper().split(":")]
    lines = [int(corner[2]) for corner in corners if corner and corner[2]] or [1, MAX_ROWS]
    places = [place_of(c[1]) for c in corners if c and c[1]] or [0, MAX_COLUMNS - 1]
    return Area(range(min(lines), max(lines) + 1), range(min(places), max(places) + 1))
