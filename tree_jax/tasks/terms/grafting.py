"""More training pairs, made by moving modifiers between sentences (compare Andreas 2020).

A modifier is all of a word's dependents, if they lie on one side of it, and if the sentence without
them has a pattern that training also has. It may join that word wherever the word stands bare.
"""

import collections
import random
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from tree_jax.tasks.terms.graphs import NO_COPY, Analysed, heads_of

_TRIES = 5  # for each sentence that is asked for


class _Phrase(NamedTuple):
    """A word with its modifier, as a sentence of its own."""

    sentence: Analysed
    head: int


def graft(sentences: Sequence[Analysed], count: int, longest: int, seed: int) -> list[Analysed]:
    """Makes up to `count` sentences of at most `longest` words. Some data has no modifiers."""
    patterns = set(map(_pattern, sentences))
    phrases = collections.defaultdict(list)
    for sentence in sentences:
        for head, span in _one_sided_words(sentence):
            bare = _Phrase(Analysed([sentence.words[head]], {}), 0)
            if _pattern(_replaced(sentence, span, head, bare)) in patterns:
                phrases[sentence.words[head]].append(_cut_out(sentence, span, head))
    rng = random.Random(seed)
    made: list[Analysed] = []
    for sentence in rng.choices(sentences, k=_TRIES * count):
        heads = {attachment.head for attachment in sentence.graph.values()}
        bare_words = [
            word
            for word, attachment in sentence.graph.items()
            if word not in heads and attachment.copy == NO_COPY and sentence.words[word] in phrases
        ]
        if bare_words and len(made) < count:
            word = rng.choice(bare_words)
            phrase = rng.choice(phrases[sentence.words[word]])
            grafted = _replaced(sentence, range(word, word + 1), word, phrase)
            made += [grafted] if len(grafted.words) <= longest else []
    return made


def _one_sided_words(sentence: Analysed) -> Iterator[tuple[int, range]]:
    """Each word whose descendants are all together on one side of it, and their span."""
    below = collections.defaultdict(list)
    for word in sentence.graph:
        for head in heads_of(sentence.graph, word):
            below[head].append(word)
    for head, words in below.items():
        span = range(min(head, *words), max(head, *words) + 1)
        is_whole = sum(word in span for word in sentence.graph) == len(words) + 1
        if is_whole and head in (span[0], span[-1]):
            yield head, span


def _cut_out(sentence: Analysed, span: range, head: int) -> _Phrase:
    graph = {
        word - span.start: attachment._replace(head=attachment.head - span.start)
        for word, attachment in sentence.graph.items()
        if word in span and word != head
    }
    return _Phrase(Analysed(sentence.words[span.start : span.stop], graph), head - span.start)


def _replaced(sentence: Analysed, span: range, head: int, phrase: _Phrase) -> Analysed:
    """Puts a phrase in place of a span. The phrase's head takes over the role of the span's."""
    words, graph = phrase.sentence

    def moved(word: int) -> int:
        if word == head:
            return span.start + phrase.head
        return word if word < span.start else word + len(words) - len(span)

    outside = {
        moved(word): attachment._replace(head=moved(attachment.head))
        for word, attachment in sentence.graph.items()
        if word == head or word not in span
    }
    inside = {
        span.start + word: attachment._replace(head=span.start + attachment.head)
        for word, attachment in graph.items()
    }
    before, after = sentence.words[: span.start], sentence.words[span.stop :]
    return Analysed([*before, *words, *after], outside | inside)


def _pattern(sentence: Analysed) -> Hashable:
    """Its function words, and its content words' roles."""
    return tuple(sentence.graph.get(index, word) for index, word in enumerate(sentence.words))
