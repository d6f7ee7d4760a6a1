"""Between our words and an encoder's pieces of words, and past the end of its window."""

import difflib
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tree_jax.tasks.text.tokens import UNSPACED, Runs, Words, written_runs

UNKNOWN = "\ufffd"  # the spelling of the piece for whatever a tokenizer lacks
_JOINS_LEFT = re.compile(r"n't|'(s|m|d|re|ve|ll)|[.,;:!?%)\]}]+|[\u3001\u3002]", re.IGNORECASE)
_JOINS_RIGHT = ("(", "[", "{", "$")
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Cut(NamedTuple):
    """One window of a long input, and the part of it whose states are kept."""

    read: range
    kept: range


def runs_of(words: Words, raw: str = "") -> Runs:
    """Groups the words that have no space between them, as in "isn't," or Chinese.

    Args:
      words: of one text.
      raw: that text as it was written. If there is none, or it has a space after every word, as a
        corpus that was split beforehand has, the spaces are put where prose would have them.
    """
    for penn in True, False:  # whichever way the words were made
        written = written_runs(raw, penn)
        if len(written) < len(words) and tuple(itertools.chain(*written)) == words:
            return written
    runs: list[list[str]] = []
    for word in words:
        before = runs[-1][-1] if runs else ""
        in_one_script = _UNSPACED.match(before) and _UNSPACED.match(word)
        if runs and (_JOINS_LEFT.fullmatch(word) or before in _JOINS_RIGHT or in_one_script):
            runs[-1].append(word)
        else:
            runs.append([word])
    return tuple(map(tuple, runs))


def pieces_under(words: Sequence[str], pieces: Sequence[str]) -> list[range]:
    """Gives the pieces that hold each word's characters.

    A piece may be under two words: `doesn` is under `does` and `n't`.

    Args:
      words: a run's words, each in the tokenizer's own spelling, be that bytes or lower case.
      pieces: the run's pieces in that spelling, without their signs for a space. The two read the
        same, but for UNKNOWN, which may stand for any number of characters.

    Returns:
      A range for each word. It is empty for one that the tokenizer drops.
    """
    piece_at = [number for number, piece in enumerate(pieces) for _ in piece]
    places = iter(_places_in("".join(pieces), "".join(words)))
    under = []
    for word in words:
        own = [piece_at[place] for span in itertools.islice(places, len(word)) for place in span]
        under.append(range(min(own), max(own) + 1) if own else range(0))
    return under


def _places_in(target: str, source: str) -> list[range]:
    """For each character of the source, those of a nearly equal target that stand for it."""
    places: list[range] = []
    for _, start, stop, first, end in difflib.SequenceMatcher(None, source, target).get_opcodes():
        if stop - start == end - first:
            places += [range(place, place + 1) for place in range(first, end)]
            continue
        if first == end:  # an unknown piece on either side has swallowed them
            beside = [n for n in (first - 1, first) if n >= 0 and target[n : n + 1] == UNKNOWN]
            first, end = (beside[0], beside[0] + 1) if beside else (0, 0)
        places += [range(first, end)] * (stop - start)
    return places


def pieces_by_length(word_lengths: Sequence[int], piece_lengths: Sequence[int]) -> list[range]:
    """Estimates `pieces_under`, by stretching the pieces to the words' length. None may be 0."""
    word_ends = np.cumsum([0, *word_lengths]) * sum(piece_lengths)
    piece_ends = np.cumsum([0, *piece_lengths]) * sum(word_lengths)
    firsts = np.searchsorted(piece_ends, word_ends[:-1], "right") - 1
    stops = np.searchsorted(piece_ends, word_ends[1:], "left")
    return list(map(range, firsts.tolist(), stops.tolist()))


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
