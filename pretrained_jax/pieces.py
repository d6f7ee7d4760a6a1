"""Cutting texts into an encoder's windows, packing those in rows, and pooling their pieces."""

import collections
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np


class Cut(NamedTuple):
    """One window of a long input, and the part of it whose states are kept."""

    read: range
    kept: range


def cuts_of(length: int, window: int) -> list[Cut]:
    """Covers `length` pieces with windows that overlap by half.

    Each piece is kept from the window in which it is furthest from an end.
    """
    if length <= window:
        return [Cut(range(length), range(length))]
    starts = [*range(0, length - window, max(1, window // 2)), length - window]
    middles = [(start + window + later) // 2 for start, later in itertools.pairwise(starts)]
    kept = itertools.starmap(range, itertools.pairwise([0, *middles, length]))
    return [
        Cut(range(start, start + window), part) for start, part in zip(starts, kept, strict=True)
    ]


class Row(NamedTuple):
    """Windows that are read side by side."""

    size: int
    places: dict[int, slice]  # of each window, by its index


def pack(lengths: Sequence[int], size_for: Callable[[int], int]) -> list[Row]:
    """Puts each window, from the longest down, in the row that it leaves with the least room.

    Args:
      lengths: each window's.
      size_for: gives the size of a new row, from the length of the window that opens it.
    """
    rows: list[Row] = []
    by_room: dict[int, list[Row]] = collections.defaultdict(list)
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        length = lengths[index]
        if room := min((room for room in by_room if room >= length), default=0):
            row = by_room[room].pop()
            if not by_room[room]:
                del by_room[room]
        else:
            room = size_for(length)
            rows.append(row := Row(room, {}))
        row.places[index] = slice(row.size - room, row.size - room + length)
        by_room[room - length].append(row)
    return rows


def pooled(states: np.ndarray, pieces: Sequence[range]) -> np.ndarray:
    """Gives each word the mean of its pieces' states."""
    words = states[[of_word.start for of_word in pieces]]
    for word, of_word in enumerate(pieces):
        if len(of_word) > 1:
            words[word] = states[of_word.start : of_word.stop].mean(0)
    return words
