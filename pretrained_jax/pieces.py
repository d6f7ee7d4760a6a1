"""From an encoder's pieces of words back to words, also past the end of its window."""

import itertools
from collections.abc import Sequence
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


def pooled(states: np.ndarray, pieces: Sequence[range]) -> np.ndarray:
    """Gives each word the mean of its pieces' states."""
    words = states[[of_word.start for of_word in pieces]]
    for word, of_word in enumerate(pieces):
        if len(of_word) > 1:
            words[word] = states[of_word.start : of_word.stop].mean(0)
    return words
