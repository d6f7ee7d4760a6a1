"""Runs: the words of a text that have no space between them, which an encoder spells together."""

import itertools
import re

from tree_jax.tasks.text.tokens import UNSPACED, Runs, Words, written_runs

_JOINS_LEFT = re.compile(r"n't|'(s|m|d|re|ve|ll)|[.,;:!?%)\]}]+|[\u3001\u3002]", re.IGNORECASE)
_JOINS_RIGHT = ("(", "[", "{", "$")
_UNSPACED = re.compile(f"[{UNSPACED}]")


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
