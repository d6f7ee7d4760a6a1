"""Labelled texts, and the treebank formats that give their trees."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tree_jax.tasks.text.tokens import MAX_TOKENS, Words, unescape

NO_LABEL = ""
_PIECE = re.compile(r"[()]|[^()\s]+", re.ASCII)  # a token may hold a no-break space


class Phrase(NamedTuple):
    first: int
    last: int
    label: str


class Example(NamedTuple):
    texts: tuple[Words, ...]  # one, or a pair
    label: str
    trees: tuple[tuple[int, ...], ...] | None = None  # each text's gold order
    phrases: tuple[Phrase, ...] = ()  # the labelled nodes of a single text, with its root last


def read_tree(text: str, *, labelled: bool) -> tuple[Words, tuple[int, ...], tuple[Phrase, ...]]:
    """The words, order and labelled nodes of `(3 (2 a) (4 gem))` or, unlabelled, of `( a gem )`.

    A node with over two children branches left. A ValueError names what is malformed.
    """
    words: list[str] = []
    order: list[int] = []
    phrases: list[Phrase] = []
    unclosed: list[tuple[int, str]] = []  # each open node's first word, and its label
    pieces = iter(_PIECE.findall(unicodedata.normalize("NFC", text)))
    for piece in pieces:
        if words and not unclosed:
            raise ValueError(f"{piece[:20]!r} comes after the end of the tree")
        if piece == "(":
            unclosed.append((len(words), next(pieces, "") if labelled else NO_LABEL))
            if unclosed[-1][1] in ("(", ")"):
                raise ValueError("a node has no label")
            continue
        first = len(words)
        if piece != ")":
            words.append(unescape(piece))
        elif not unclosed or unclosed[-1][0] == first:
            raise ValueError("a ) closes no words")
        else:
            first, label = unclosed.pop()
            phrases += [Phrase(first, len(words) - 1, label)] * labelled
        if unclosed and unclosed[-1][0] < first:
            order.append(first - 1)
        if len(words) > MAX_TOKENS:
            raise ValueError(f"the tree is longer than the limit of {MAX_TOKENS} tokens")
    if unclosed or not words or (labelled and not phrases):
        raise ValueError("a ( is never closed" if unclosed else "there is no tree")
    return tuple(words), tuple(order), tuple(phrases)


def labelled_phrases(example: Example) -> Iterator[Example]:
    """Each labelled node as an example of its own or, if there are none, the example itself."""
    if not example.phrases or example.trees is None:
        yield example
        return
    (words,), (order,) = example.texts, example.trees
    for first, last, label in example.phrases:
        own = tuple(gap - first for gap in order if first <= gap < last) if first < last else ()
        yield Example((words[first : last + 1],), label, (own,))
