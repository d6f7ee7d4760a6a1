"""Descriptions as words, and words as tokens."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

MAX_WORDS = 64
UNKNOWN = 1  # token 0 is padding
_FIRST_WORD = 2


def split_words(description: str) -> list[str]:
    """In lower case, with punctuation apart and no final full stop."""
    text = unicodedata.normalize("NFC", description).lower().strip().removesuffix(".")
    words = [word for word in re.split(r"\s+|([.,;:!?()\"])", text) if word]
    if len(words) > MAX_WORDS:
        raise ValueError(f"a description has {len(words)} words; the limit is {MAX_WORDS}")
    return words


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]

    @classmethod
    def of_descriptions(cls, descriptions: Iterable[str]) -> "Vocabulary":
        return cls(tuple(sorted({word for text in descriptions for word in split_words(text)})))

    @property
    def size(self) -> int:
        return _FIRST_WORD + len(self.words)

    def encode(self, descriptions: Iterable[str]) -> np.ndarray:
        """A row of tokens for each description, padded to the longest."""
        numbers = {word: number for number, word in enumerate(self.words, _FIRST_WORD)}
        rows = [[numbers.get(word, UNKNOWN) for word in split_words(text)] for text in descriptions]
        length = max(1, *map(len, rows))
        return np.array([row + [0] * (length - len(row)) for row in rows], np.int32)

    def unknown_words(self, description: str) -> list[str]:
        return list(dict.fromkeys(w for w in split_words(description) if w not in self.words))

    def decode(self, tokens: np.ndarray) -> str:
        names = ("", "?", *self.words)
        return " ".join(names[token] for token in tokens if token)
