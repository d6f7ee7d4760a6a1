"""How far trees agree with a treebank's, as work on unsupervised parsing measures it."""

import itertools
import random
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from tree_jax import trees
from tree_jax.analysis import Forest
from tree_jax.tasks.text.examples import Phrase
from tree_jax.tasks.text.tokens import Words

FEWEST_WORDS = 3  # with fewer, every tree is the same
_PUNCTUATION_TAGS = ("-LRB-", "-RRB-", "HYPH", "NFP", "PU", "PUNCT")  # beside those with no letter
_STOPS = ".,;!?\u2026\u3001\u3002"  # these are punctuation under any language's tag for them
_RANDOM_TREES = 10  # for each sentence


class Bracketed(NamedTuple):
    """A sentence, and its constituents without the trivial ones. They count its words alone."""

    tokens: Words
    is_word: tuple[bool, ...]  # or else the token is punctuation
    spans: frozenset[trees.Span]

    @property
    def words(self) -> Words:
        """The tokens without the punctuation."""
        return tuple(itertools.compress(self.tokens, self.is_word))

    def bare(self) -> "Bracketed":
        """The same sentence without its punctuation."""
        words = self.words
        return Bracketed(words, (True,) * len(words), self.spans)

    @property
    def order(self) -> list[int]:
        """Merges the words into a binary tree that has the spans, and else branches right."""
        gaps = range(sum(self.is_word) - 1)
        widths = [len(gaps)] * len(gaps)  # of the narrowest span around each gap
        for first, last in self.spans:
            widths[first:last] = (min(width, last - first) for width in widths[first:last])
        return sorted(gaps, key=lambda gap: (widths[gap], -gap))


def bracketed(words: Words, nodes: Sequence[Phrase]) -> Bracketed:
    """Finds the punctuation in what `read_tree` gives: by its tag or, with no tags, by its look."""
    # A word's own node closes before any that is above it.
    tags = {first: label for first, last, label in reversed(nodes) if first == last}
    kept = [not _is_punctuation(word, tags.get(place, "")) for place, word in enumerate(words)]
    before = [0]  # how many kept words come before each place
    for is_kept in kept:
        before.append(before[-1] + is_kept)
    spans = {(before[first], before[last + 1] - 1) for first, last, _ in nodes}
    return Bracketed(words, tuple(kept), frozenset(without_trivial(spans, sum(kept))))


def without_trivial(spans: set[trees.Span], length: int) -> set[trees.Span]:
    """Leaves out single words and the whole sentence, which every tree has."""
    return {(first, last) for first, last in spans if 0 < last - first < length - 1}


def sentence_f1(found: Forest, gold: Sequence[Bracketed]) -> float:
    """Gives unlabelled F1 as a mean over sentences. A flat gold tree gives any binary one 0."""
    return statistics.fmean(
        trees.f1(without_trivial(trees.spans(order, sum(is_word)), sum(is_word)), set(spans))
        for order, (_, is_word, spans) in zip(found, gold, strict=True)
    )


def baselines(gold: Sequence[Bracketed]) -> dict[str, float]:
    """Scores trees that look at no word. A random one merges its gaps in any order."""
    lefts, rng = [range(len(sentence.words) - 1) for sentence in gold], random.Random(0)
    randoms = ([rng.sample(gaps, len(gaps)) for gaps in lefts] for _ in range(_RANDOM_TREES))
    return {
        "left": sentence_f1(lefts, gold),
        "right": sentence_f1([order[::-1] for order in lefts], gold),
        "random": statistics.fmean(sentence_f1(forest, gold) for forest in randoms),
    }


def _is_punctuation(word: str, tag: str) -> bool:
    if not word.strip(_STOPS):
        return True
    if not tag or tag.isdigit() or tag == "X":
        return not any(map(str.isalnum, word))
    return tag in _PUNCTUATION_TAGS or not any(map(str.isalpha, tag))
