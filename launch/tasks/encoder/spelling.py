"""From our words to the pieces that an encoder's tokenizer makes of them."""

import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from launch.runtime.errors import UserError
from tree_jax.tasks.text.pieces import UNKNOWN, pieces_by_length, pieces_under, runs_of
from tree_jax.tasks.text.tokens import Runs, Words

_REMEMBERED_RUNS = 200_000
_SPACE_SIGNS = "\u2581\u0120"  # SentencePiece's, and that of a tokenizer of bytes
_WHOLE: dict[str, Any] = {"padding": None, "truncation": None}  # whatever tokenizer.json asks for


class Spelt(NamedTuple):
    """A text or a pair, without the marks at its two ends."""

    pieces: list[int]
    segments: list[int]
    words: list[range]  # each word's pieces; a second text's words follow the first's


class Speller:
    """A tokenizer, and which of its pieces belong to each of our words."""

    version = 3  # a model records it
    # RoBERTa all but ignores a text's first word if a space stands before it, even a "Not".
    _before_a_text = ""

    def __init__(self, path: Path, pieces: int) -> None:
        import tokenizers  # slow to import

        try:
            described = tokenizers.Tokenizer.from_file(path)
            self._tokenizer = described.compile()
        except Exception as error:  # tokenizers raises the base class
            raise UserError(f"{path}: cannot be read as a tokenizer: {error}") from None
        empty_pair = self._tokenizer.encode(("", ""), **_WHOLE)
        if len(empty_pair) < 3 or self._tokenizer.get_vocab_size() > pieces:
            raise UserError(f"{path}: this is not the tokenizer of the model beside it")
        self.first_mark, *self._between, self.last_mark = empty_pair.ids
        self._second_segment = empty_pair.type_ids[-1]
        self._goes_on = getattr(described.model, "continuing_subword_prefix", "")
        added = self._tokenizer.added_tokens
        self._special = {piece for piece, token in added.items() if token.special}
        unknown = (piece for piece, token in added.items() if token.content in ("[UNK]", "<unk>"))
        self._unknown = next(unknown, self.last_mark)
        self._spell_run = functools.lru_cache(_REMEMBERED_RUNS)(self._pieces_of_run)

    @property
    def digest(self) -> str:
        """Of the tokenizer's pieces and their numbers."""
        listed = json.dumps(self._tokenizer.get_vocab(), sort_keys=True)
        return hashlib.sha256(listed.encode()).hexdigest()

    def runs_of(self, words: Words, raw: str) -> Runs:
        """The words as `spell` takes them, with the spaces that the raw text has."""
        return runs_of(words, raw)

    def spell(self, texts: Sequence[Runs]) -> Spelt:
        """A word that the tokenizer drops, such as a zero-width joiner, shares a neighbour's."""
        spelt = Spelt([], [], [])
        for number, runs in enumerate(texts):
            if number:
                spelt.pieces.extend(self._between)
                spelt.segments.extend([0] * len(self._between))
            first = len(spelt.pieces)
            latest = range(first, first + 1)
            for place, run in enumerate(runs):
                pieces, under = self._spell_run(run, " " if place else self._before_a_text)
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

    def _pieces_of_run(self, run: Words, space: str) -> tuple[list[int], list[range]]:
        """The library gives no offsets, so each word is found among the pieces by its spelling."""
        pieces = self._encode(space + "".join(run))
        words = ["".join(map(self._spelling, self._encode(f" {word}"))) for word in run]
        under = pieces_under(words, list(map(self._spelling, pieces)))
        # XLM-R's tokenizer makes a mark of a user's "</s>", whatever it is told.
        plain = [self._unknown if piece in self._special else piece for piece in pieces]
        return plain if any(under) else [], under

    def _encode(self, text: str) -> list[int]:
        # A user's "[SEP]" or "<s>" stays text. A lone surrogate is no text to the tokenizer.
        whole = text.encode(errors="replace").decode()
        options = {"add_special_tokens": False, "encode_special_tokens": True, **_WHOLE}
        return self._tokenizer.encode(whole, **options).ids

    def _spelling(self, piece: int) -> str:
        """Without the sign that a word goes on, or that a space stands before it."""
        if piece == self._unknown:
            return UNKNOWN
        token = self._tokenizer.id_to_token(piece) or ""
        return token.removeprefix(self._goes_on) if self._goes_on else token.lstrip(_SPACE_SIGNS)


class SecondSpeller(Speller):
    """Puts a space before a text, for the stored models that were trained so."""

    version = 2
    _before_a_text = " "


class FirstSpeller(SecondSpeller):
    """Spells as the models did whose record names no spelling, so that they answer as trained.

    It ignores the raw text's spaces, and only estimates which pieces are a word's.
    """

    version = 1

    def runs_of(self, words: Words, raw: str) -> Runs:
        return runs_of(words)

    def _pieces_of_run(self, run: Words, space: str) -> tuple[list[int], list[range]]:
        pieces = self._encode(space + "".join(run)) or [self.last_mark]
        shown = (self._tokenizer.decode([piece]).strip().removeprefix("##") for piece in pieces)
        return pieces, pieces_by_length(list(map(len, run)), [max(1, len(text)) for text in shown])


SPELLERS = {speller.version: speller for speller in (FirstSpeller, SecondSpeller, Speller)}
