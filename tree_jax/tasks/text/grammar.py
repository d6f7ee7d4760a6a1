"""How far trees agree with a treebank's, as work on unsupervised parsing measures it."""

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
    """A sentence without its punctuation, and its constituents without the trivial ones."""

    words: Words
    spans: frozenset[trees.Span]


def bracketed(words: Words, nodes: Sequence[Phrase]) -> Bracketed:
    """Drops punctuation from what `read_tree` gives: by its tag or, with no tags, by its look."""
    # A word's own node closes before any that is above it.
    tags = {first: label for first, last, label in reversed(nodes) if first == last}
    kept = [not _is_punctuation(word, tags.get(place, "")) for place, word in enumerate(words)]
    before = [0]  # how many kept words come before each place
    for is_kept in kept:
        before.append(before[-1] + is_kept)
    spans = {(before[first], before[last + 1] - 1) for first, last, _ in nodes}
    left = tuple(word for word, is_kept in zip(words, kept, strict=True) if is_kept)
    return Bracketed(left, frozenset(_without_trivial(spans, len(left))))


def sentence_f1(found: Forest, gold: Sequence[Bracketed]) -> float:
    """Gives unlabelled F1 as a mean over sentences. A flat gold tree gives any binary one 0."""
    return statistics.fmean(
        trees.f1(_without_trivial(trees.spans(order, len(words)), len(words)), set(spans))
        for order, (words, spans) in zip(found, gold, strict=True)
    )


def baselines(gold: Sequence[Bracketed]) -> dict[str, float]:
    """Scores trees that look at no word. A random one merges its gaps in any order."""
    lefts, rng = [range(len(words) - 1) for words, _ in gold], random.Random(0)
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


def _without_trivial(spans: set[trees.Span], length: int) -> set[trees.Span]:
    return {(first, last) for first, last in spans if 0 < last - first < length - 1}
