"""From our words to the pieces that an encoder's tokenizer makes of them."""

import difflib
import functools
import hashlib
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from launch.pretrained.tokenizer import Tokenizer
from launch.runtime.errors import UserError

Run = tuple[str, ...]  # words with no space between them
UNKNOWN = "\ufffd"  # the spelling of the piece for whatever a tokenizer lacks
_REMEMBERED_RUNS = 200_000
_SPACE_SIGNS = "\u2581\u0120"  # SentencePiece's, and that of a tokenizer of bytes


class Spelt(NamedTuple):
    """A text or a pair, without the marks at its two ends."""

    pieces: list[int]
    segments: list[int]
    words: list[range]  # each word's pieces; a second text's words follow the first's


class Speller:
    """A tokenizer, and which of its pieces belong to each of our words."""

    version = 3  # a model records it
    # RoBERTa all but ignores a text's first word if a space stands before it, even a "Not".
    before_a_text = ""
    keeps_raw_spaces = True  # or else they are put where prose would have them

    def __init__(self, path: Path, pieces: int) -> None:
        self.tokenizer = Tokenizer(path)
        marks, segments = self.tokenizer.empty_pair()
        if len(marks) < 3 or self.tokenizer.library.get_vocab_size() > pieces:
            raise UserError(f"{path}: this is not the tokenizer of the model beside it")
        self.first_mark, *self._between, self.last_mark = marks
        self._second_segment = segments[-1]
        added = self.tokenizer.library.added_tokens
        self._special = {piece for piece, token in added.items() if token.special}
        unknown = (piece for piece, token in added.items() if token.content in ("[UNK]", "<unk>"))
        self._unknown = next(unknown, self.last_mark)
        self._spell_run = functools.lru_cache(_REMEMBERED_RUNS)(self.pieces_of_run)

    @property
    def digest(self) -> str:
        """Of the tokenizer's pieces and their numbers."""
        listed = json.dumps(self.tokenizer.library.get_vocab(), sort_keys=True)
        return hashlib.sha256(listed.encode()).hexdigest()

    def spell(self, texts: Sequence[Sequence[Run]]) -> Spelt:
        """A word that the tokenizer drops, such as a zero-width joiner, shares a neighbour's."""
        spelt = Spelt([], [], [])
        for number, runs in enumerate(texts):
            if number:
                spelt.pieces.extend(self._between)
                spelt.segments.extend([0] * len(self._between))
            first = len(spelt.pieces)
            latest = range(first, first + 1)
            for place, run in enumerate(runs):
                pieces, under = self._spell_run(run, " " if place else self.before_a_text)
                start = len(spelt.pieces)
                for own in under:
                    latest = range(start + own.start, start + own.stop) if own else latest[-1:]
                    spelt.words.append(latest)
                spelt.pieces.extend(pieces)
            if len(spelt.pieces) == first:  # it dropped them all, and they need a leaf
                spelt.pieces.append(self._unknown)
            segment = self._second_segment if number else 0
            spelt.segments.extend([segment] * (len(spelt.pieces) - first))
        return spelt

    def pieces_of_run(self, run: Run, space: str) -> tuple[list[int], list[range]]:
        """The library gives no offsets, so each word is found among the pieces by its spelling."""
        pieces = self.tokenizer.encode(space + "".join(run))
        words = ["".join(map(self._spelling, self.tokenizer.encode(f" {word}"))) for word in run]
        under = pieces_under(words, list(map(self._spelling, pieces)))
        # XLM-R's tokenizer makes a mark of a user's "</s>", whatever it is told.
        plain = [self._unknown if piece in self._special else piece for piece in pieces]
        return plain if any(under) else [], under

    def _spelling(self, piece: int) -> str:
        """Without the sign that a word goes on, or that a space stands before it."""
        if piece == self._unknown:
            return UNKNOWN
        token = self.tokenizer.library.id_to_token(piece) or ""
        prefix = self.tokenizer.inner_prefix
        return token.removeprefix(prefix) if prefix else token.lstrip(_SPACE_SIGNS)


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
