"""Between a tree over a sentence's words, and one over its words and its punctuation marks."""

import itertools
import unicodedata
from collections.abc import Sequence

from tree_jax.tasks.text.tokens import Words

_SPOKEN = "%&#@§"  # Unicode counts these as punctuation, but they stand for words
_OPENING = ("Ps", "Pi", "Sc")  # Unicode's opening brackets, opening quotes and currency signs


def words_among(tokens: Words) -> tuple[bool, ...]:
    """Tells, of each token of a raw text, whether it is a word and not a mark."""
    return tuple(
        any(unicodedata.category(sign)[0] != "P" or sign in _SPOKEN for sign in token)
        for token in tokens
    )


def with_marks(order: Sequence[int], tokens: Words, is_word: Sequence[bool]) -> list[int]:
    """Turns an order of merges over the words into one over all tokens.

    A mark joins the largest phrase that ends before it or, if it opens something, that starts after
    it. Those at the sentence's two ends are merged last.
    """
    places = [place for place, word in enumerate(is_word) if word]
    merges: list[int] = []
    for gap in order:
        before, after = places[gap], places[gap + 1]
        opening = (place for place in range(before + 1, after) if _opens(tokens, place))
        split = next(opening, after) - 1
        merges += [*range(before, split), *range(after - 1, split, -1), split]
    return [*merges, *range(places[0] - 1, -1, -1), *range(places[-1], len(tokens) - 1)]


def without_marks(order: Sequence[int], is_word: Sequence[bool]) -> list[int]:
    """Undoes `with_marks`, for any tree: two words merge when the last gap between them closes."""
    words_up_to = list(itertools.accumulate(is_word))
    inner = [words_up_to[gap] - 1 for gap in order if 0 < words_up_to[gap] < words_up_to[-1]]
    latest_first = dict.fromkeys(reversed(inner))
    return list(reversed(latest_first))


def _opens(tokens: Words, place: int) -> bool:
    if tokens[place] == '"':
        return tokens[:place].count('"') % 2 == 0
    return unicodedata.category(tokens[place][0]) in _OPENING
