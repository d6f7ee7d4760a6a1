"""Words as tokens. Token 0 is any unknown word."""

import collections
import unicodedata
from collections.abc import Iterable, Sequence

from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Words


def words_by_frequency(examples: Iterable[Example], lower_case: bool) -> list[str]:
    """Lists the examples' distinct words, the commonest first."""
    words = (word for example in examples for text in example.texts for word in text)
    counts = collections.Counter(map(str.lower, words) if lower_case else words)
    return [word for word, _ in counts.most_common()]


class Vocabulary:
    """Numbers the given words from 1."""

    def __init__(self, words: Sequence[str], lower_case: bool) -> None:
        self._numbers = {word: number for number, word in enumerate(words, 1)}
        for word, number in list(
            self._numbers.items()
        ):  # tokens are composed; word lists need not be
            self._numbers.setdefault(unicodedata.normalize("NFC", word), number)
        self._lower_case = lower_case

    def encode(self, texts: Iterable[Words]) -> tuple[tuple[int, ...], ...]:
        """Turns each text's words into tokens."""
        number = self._numbers.get
        return tuple(
            tuple(number(word, 0) for word in (map(str.lower, text) if self._lower_case else text))
            for text in texts
        )
