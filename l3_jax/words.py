"""Descriptions as words, and words as tokens."""

import dataclasses
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

MAX_WORDS = 64
UNKNOWN = 1  # token 0 is padding
_FIRST_WORD = 2


def split_words(description: str) -> list[str]:
    """Splits a description into lower-case words and punctuation, less a final full stop."""
    text = unicodedata.normalize("NFC", description).lower().strip().removesuffix(".")
    words = [word for word in re.split(r"\s+|([.,;:!?()\"])", text) if word]
    if len(words) > MAX_WORDS:
        raise ValueError(f"a description has {len(words)} words; the limit is {MAX_WORDS}")
    return words


def check_wording(method: str, description: str | None, suggestions: Sequence[str]) -> None:
    """Raises ValueError unless the method can use the description or suggestions that it got."""
    if isinstance(suggestions, str):
        raise ValueError("suggestions must be a list of descriptions, not one string")
    if description is not None and suggestions:
        raise ValueError("give a description to follow or suggestions to rank, not both")
    if method != "l3" and (description is not None or suggestions):
        raise ValueError(f"a {method} model follows no description; only an l3 model does")


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Numbers the words of descriptions from 2: token 0 is padding, and 1 an unknown word.

    A description is put in lower case, and split at spaces and around punctuation.

    Attributes:
      words: those that have a token, in order.
    """

    words: tuple[str, ...]

    @classmethod
    def of_descriptions(cls, descriptions: Iterable[str]) -> "Vocabulary":
        """Collects the words of the descriptions, in sorted order."""
        return cls(tuple(sorted({word for text in descriptions for word in split_words(text)})))

    @property
    def size(self) -> int:
        """Counts the tokens, with padding and the unknown word."""
        return _FIRST_WORD + len(self.words)

    def encode(self, descriptions: Iterable[str]) -> np.ndarray:
        """Gives a row of tokens for each description, padded to the longest."""
        numbers = {word: number for number, word in enumerate(self.words, _FIRST_WORD)}
        rows = [[numbers.get(word, UNKNOWN) for word in split_words(text)] for text in descriptions]
        length = max(1, *map(len, rows))
        return np.array([row + [0] * (length - len(row)) for row in rows], np.int32)

    def unknown_words(self, description: str) -> list[str]:
        """Lists the description's words that have no token, each once."""
        return list(dict.fromkeys(w for w in split_words(description) if w not in self.words))

    def decode(self, tokens: np.ndarray) -> str:
        """Writes tokens as words, with "?" for an unknown one."""
        names = ("", "?", *self.words)
        return " ".join(names[token] for token in tokens if token != 0)
