"""Few-shot tasks, and captions as words."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

MAX_EXAMPLES = 20
MAX_WORDS = 64
UNKNOWN = 1  # token 0 is padding
_FIRST_WORD = 2


class Tasks(NamedTuple):
    images: np.ndarray  # [tasks, examples + 1, ...]: pixels, or their features. The query is last.
    labels: np.ndarray  # whether the query matches
    captions: list[str]  # "" where there is none

    def select(self, indices: Any) -> "Tasks":
        captions = [self.captions[index] for index in indices]
        return Tasks(self.images[indices], self.labels[indices], captions)


def split_words(caption: str) -> list[str]:
    """In lower case, with punctuation apart and no final full stop."""
    text = unicodedata.normalize("NFC", caption).lower().strip().removesuffix(".")
    words = [word for word in re.split(r"\s+|([.,;:!?()\"])", text) if word]
    if len(words) > MAX_WORDS:
        raise ValueError(f"a caption has {len(words)} words; the limit is {MAX_WORDS}")
    return words


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]

    @classmethod
    def of_captions(cls, captions: Iterable[str]) -> "Vocabulary":
        return cls(tuple(sorted({word for text in captions for word in split_words(text)})))

    @property
    def size(self) -> int:
        return _FIRST_WORD + len(self.words)

    def encode(self, captions: Iterable[str]) -> np.ndarray:
        """A row of tokens for each caption, padded to the longest."""
        numbers = {word: number for number, word in enumerate(self.words, _FIRST_WORD)}
        rows = [[numbers.get(word, UNKNOWN) for word in split_words(text)] for text in captions]
        length = max(1, *map(len, rows))
        return np.array([row + [0] * (length - len(row)) for row in rows], np.int32)

    def decode(self, tokens: np.ndarray) -> str:
        names = ("", "?", *self.words)
        return " ".join(names[token] for token in tokens if token)
