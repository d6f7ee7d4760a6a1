"""Punctuation marks in trees: adding them, taking them out, and the phrases that they mark."""

import itertools
import unicodedata
from collections.abc import Iterator, Sequence

from tree_jax.tasks.text.tokens import Runs, Words

_SPOKEN = "%&#@§"  # Unicode counts these as punctuation, but they stand for words
_OPENING = ("Ps", "Pi", "Sc")  # Unicode's opening brackets, opening quotes and currency signs
_QUOTES = '"', "'"
_OPENER_OF = dict(zip((*")]}»）」』", *_QUOTES), (*"([{«（「『", *_QUOTES), strict=True))
_STOPS = frozenset(".!?。！？")
# The gaps within one pair of brackets, or outside all, close in this order.
_PLAIN, _BEFORE_A_STOP, _BETWEEN_SENTENCES, _BEFORE_THE_CLOSER, _AFTER_THE_OPENER = range(5)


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


def with_marked_phrases(order: Sequence[int], runs: Runs) -> list[int]:
    """Changes a tree as little as makes a phrase of each sentence, quotation and pair of brackets.

    Args:
      order: of merges over all tokens.
      runs: the tokens, in the groups that have no space inside, which tell how a quote faces.

    Returns:
      The order, with the merges that leave such a phrase put off until it is whole.
    """
    tokens = tuple(itertools.chain(*runs))
    pairs = list(_paired_marks(runs))
    stages, depth_changes = [_PLAIN] * len(tokens), [0] * len(tokens)
    ends = list(_sentence_ends(tokens, pairs))
    has_several_sentences = any(last < len(tokens) - 1 for _, last in ends)
    for stop, last in ends if has_several_sentences else ():
        stages[stop - 1], stages[last] = _BEFORE_A_STOP, _BETWEEN_SENTENCES
    for opener, closer in pairs:
        stages[closer - 1], stages[opener] = _BEFORE_THE_CLOSER, _AFTER_THE_OPENER
        depth_changes[opener], depth_changes[closer] = 1, -1
    depths = list(itertools.accumulate(depth_changes))
    return sorted(order, key=lambda gap: (-depths[gap], stages[gap]))


def _paired_marks(runs: Runs) -> Iterator[tuple[int, int]]:
    """Yields the places of brackets and quotes that match. Others, as in `1)` or `5"`, stay out."""
    unclosed: list[tuple[str, int]] = []
    places = itertools.count()
    for run in runs:
        words = [number for number, is_word in enumerate(words_among(run)) if is_word]
        for number, token in enumerate(run):
            place = next(places)
            word_before = bool(words) and words[0] < number
            word_after = bool(words) and number < words[-1]
            if token in _QUOTES:  # a lone ' in split text is mostly a possessive
                may_open = word_after or (token == '"' and not word_before)
                may_close = word_before or not word_after
            else:
                may_open, may_close = token in _OPENER_OF.values(), token in _OPENER_OF
            marks = [mark for mark, _ in unclosed] if may_close else []
            if _OPENER_OF.get(token) in marks:
                while unclosed[-1][0] != _OPENER_OF[token]:
                    unclosed.pop()
                yield unclosed.pop()[1], place
            elif may_open:
                unclosed.append((token, place))


def _sentence_ends(tokens: Words, pairs: Sequence[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Yields the place of each sentence's stop, and of its last token, such as a closing quote."""
    openers, closers = {opener for opener, _ in pairs}, {closer for _, closer in pairs}
    is_word = words_among(tokens)
    for stop in range(1, len(tokens)):
        if tokens[stop] not in _STOPS or tokens[stop - 1] in _STOPS:
            continue
        after = stop + 1
        while after < len(tokens) and (tokens[after] in _STOPS or after in closers):
            after += 1
        is_last = after == len(tokens)
        # A sentence goes on past the stop in `"Why?" she asked`, and in `(it rains!), but`.
        goes_on = not is_last and after - 1 in closers and tokens[after][0].islower()
        if is_last or after in openers or (is_word[after] and not goes_on):
            yield stop, after - 1


def _opens(tokens: Words, place: int) -> bool:
    if tokens[place] == '"':
        return tokens[:place].count('"') % 2 == 0
    return unicodedata.category(tokens[place][0]) in _OPENING
