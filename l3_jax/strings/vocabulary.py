"""Text to token ids and back.

Words and descriptions share their ids, so that a model can point from one to the other: 0 is
padding, 1 an unknown word, then come the letters, then the descriptions' other tokens.
"""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from l3_jax.recurrent import PAD
from l3_jax.strings.tasks import Pair, Pairs, Task

UNKNOWN = 1
FIRST_LETTER = 2
# A character outside the alphabet is this plus its code point: it has no embedding, but a model
# can still compare it and copy it.
FIRST_FOREIGN = 1 << 24


def tokenize(description: str, letters: Collection[str], language: str = "natural") -> list[str]:
    """Splits off punctuation and lowers the case, except of a letter that stands alone."""
    if language == "regex":
        return list(description)
    return [
        token if token in letters else token.lower()
        for chunk in description.split()
        for token in _split_punctuation(chunk)
    ]


@functools.lru_cache(maxsize=1 << 16)
def _split_punctuation(chunk: str) -> tuple[str, ...]:
    # By Unicode category, since `\w` would cut words at combining marks.
    spaced = (f" {char} " if unicodedata.category(char)[0] in "PS" else char for char in chunk)
    return tuple("".join(spaced).split())


def pad_rows(rows: Sequence[Sequence[int]], width: int, height: int | None = None) -> np.ndarray:
    padded = np.full((len(rows) if height is None else height, width), PAD, np.int32)
    for target, row in zip(padded[: len(rows)], rows, strict=True):
        target[: len(row)] = row
    return padded


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    letters: tuple[str, ...]
    words: tuple[str, ...]
    language: str = "natural"

    @classmethod
    def of_tasks(cls, tasks: Sequence[Task], language: str = "natural") -> "Vocabulary":
        letters = {char for task in tasks for pair in task.pairs for char in "".join(pair)}
        texts = {text for task in tasks for text in task.annotations(language)}
        words = {token for text in texts for token in tokenize(text, letters, language)}
        return cls(tuple(sorted(letters)), tuple(sorted(words - letters)), language)

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        return ("", "\N{REPLACEMENT CHARACTER}", *self.letters, *self.words)

    @functools.cached_property
    def letter_ids(self) -> dict[str, int]:
        return {letter: index for index, letter in enumerate(self.letters, FIRST_LETTER)}

    @functools.cached_property
    def token_ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}

    def tokenize(self, description: str) -> list[str]:
        return tokenize(description, self.letter_ids, self.language)

    def encode_description(self, description: str) -> list[int]:
        return [self.token_ids.get(token, UNKNOWN) for token in self.tokenize(description)]

    def decode_description(self, ids: Iterable[int]) -> str:
        tokens = [self.tokens[index] for index in itertools.takewhile(bool, ids)]
        return "".join(tokens) if self.language == "regex" else " ".join(tokens).replace(" ,", ",")

    def encode_word(self, word: str) -> list[int]:
        return [self.letter_ids.get(char) or FIRST_FOREIGN + ord(char) for char in word]

    def decode_word(self, ids: Iterable[int]) -> str:
        return "".join(
            chr(index - FIRST_FOREIGN) if index >= FIRST_FOREIGN else self.tokens[index]
            for index in ids
            if index >= FIRST_LETTER
        )

    def encode_pairs(
        self, pairs: Sequence[Pair], input_width: int, output_width: int, height: int | None = None
    ) -> Pairs:
        arrays: Any = (
            pad_rows([self.encode_word(word) for word, _ in pairs], input_width, height),
            pad_rows([self.encode_word(output) for _, output in pairs], output_width, height),
        )
        return Pairs(*arrays)
