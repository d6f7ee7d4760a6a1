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

from l3_jax.pairs.tasks import Pair
from l3_jax.recurrent import PAD
from l3_jax.strings.tasks import Pairs, Task

UNKNOWN = 1
FIRST_LETTER = 2
# A character outside the alphabet is this plus its code point: it has no embedding, but a model
# can still compare it and copy it.
FIRST_FOREIGN = 1 << 24


def tokenize(description: str, letters: Collection[str], language: str = "natural") -> list[str]:
    """Splits off punctuation and lowers the case, except of a letter that stands alone."""
    if language == "regex":
        return list(description)
    tokens = [token for chunk in description.split() for token in _split_punctuation(chunk)]
    return [token if token in letters else token.lower() for token in tokens]


@functools.lru_cache(maxsize=1 << 16)
def _split_punctuation(chunk: str) -> tuple[str, ...]:
    # By Unicode category, since `\w` would cut words at combining marks.
    spaced = (f" {char} " if unicodedata.category(char)[0] in "PS" else char for char in chunk)
    return tuple("".join(spaced).split())


def pad_rows(rows: Sequence[Sequence[int]], width: int, height: int | None = None) -> np.ndarray:
    """Packs rows of ids into an array of this width, with rows of padding up to `height`."""
    padded = np.full((len(rows) if height is None else height, width), PAD, np.int32)
    for target, row in zip(padded[: len(rows)], rows, strict=True):
        target[: len(row)] = row
    return padded


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    """Numbers the letters of words and the other tokens of descriptions."""

    letters: tuple[str, ...]
    words: tuple[str, ...]
    language: str = "natural"

    @classmethod
    def of_tasks(cls, tasks: Sequence[Task], language: str = "natural") -> "Vocabulary":
        """Collects the tasks' letters, and the tokens of their descriptions."""
        letters = {char for task in tasks for pair in task.pairs for char in "".join(pair)}
        texts = {text for task in tasks for text in task.annotations(language)}
        words = {token for text in texts for token in tokenize(text, letters, language)}
        return cls(tuple(sorted(letters)), tuple(sorted(words - letters)), language)

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        """Lists the text of every id, in order."""
        return ("", "\N{REPLACEMENT CHARACTER}", *self.letters, *self.words)

    @functools.cached_property
    def letter_ids(self) -> dict[str, int]:
        """Maps each letter to its id."""
        return {letter: index for index, letter in enumerate(self.letters, FIRST_LETTER)}

    @functools.cached_property
    def token_ids(self) -> dict[str, int]:
        """Maps each token, letters included, to its id."""
        return {token: index for index, token in enumerate(self.tokens)}

    def tokenize(self, description: str) -> list[str]:
        """Splits a description as this vocabulary's language is split."""
        return tokenize(description, self.letter_ids, self.language)

    def encode_description(self, description: str) -> list[int]:
        """Gives the id of each token, or `UNKNOWN`."""
        return [self.token_ids.get(token, UNKNOWN) for token in self.tokenize(description)]

    def decode_description(self, ids: Iterable[int]) -> str:
        """Writes ids as text, up to the first padding."""
        tokens = [self.tokens[index] for index in itertools.takewhile(lambda id_: id_ != PAD, ids)]
        return "".join(tokens) if self.language == "regex" else " ".join(tokens).replace(" ,", ",")

    def encode_word(self, word: str) -> list[int]:
        """Gives the id of each character, foreign ones included."""
        return [self.letter_ids.get(char, FIRST_FOREIGN + ord(char)) for char in word]

    def decode_word(self, ids: Iterable[int]) -> str:
        """Writes ids as a word, and skips the special ones."""
        return "".join(
            chr(index - FIRST_FOREIGN) if index >= FIRST_FOREIGN else self.tokens[index]
            for index in ids
            if index >= FIRST_LETTER
        )

    def encode_pairs(
        self, pairs: Sequence[Pair], input_width: int, output_width: int, height: int | None = None
    ) -> Pairs:
        """Encodes pairs, padded to these widths and to `height` rows."""
        inputs: Any = pad_rows([self.encode_word(x) for x, _ in pairs], input_width, height)
        outputs: Any = pad_rows([self.encode_word(y) for _, y in pairs], output_width, height)
        return Pairs(inputs, outputs)
