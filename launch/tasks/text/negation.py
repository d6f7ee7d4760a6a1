"""Training sentences that negate a treebank's phrases, and so have the opposite label.

SST's raters call most negated criticism neutral, and SST-2 leaves that out. From its phrases alone,
a model learns that a negator is just a negative word. The lists here are model-written, and make
training data only: no model reads them.
"""

from collections.abc import Iterator, Sequence

from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Words

_OPPOSITE = {"negative": "positive", "positive": "negative"}
_LONGEST = 6  # of a phrase to negate. In a longer one, the scope of a negator is unclear
_COPULAS = frozenset(["is", "'s", "was", "are", "were", "be", "so", "very"])
_BEFORE_A_NOUN = frozenset(["its", "his", "their", "some", "with", "has", "have"])
# A phrase with one of these has two parts, or is negated already.
_UNFIT = frozenset(
    ["not", "n't", "no", "never", "nothing", "none", "neither", "nor", "without"]
) | {"but", "too", "than", ",", ".", "--", "..."}
# Each has the words before and after the phrase: in a plain sentence, and in a negated one.
_FOR_A_PREDICATE = (
    (("It is", "."), ("It is not", ".")),
    (("The story was", "."), ("The story was n't", "at all .")),
    (("They are always", "."), ("They are never", ".")),
    (("There is something", "about it ."), ("There is nothing", "about it .")),
    (("I thought it was", "."), ("I do n't think it was", ".")),
    (("Really", "."), ("Not", "at all .")),
)
_FOR_A_NOUN = (
    (("It has", "."), ("It has no", ".")),
    (("We saw", "there ."), ("We saw no", "at all .")),
    (("I had", "."), ("I did n't have any", ".")),
)


def negated_pairs(phrases: Sequence[Example]) -> Iterator[Example]:
    """Yields a plain sentence and a negated one, for each phrase that can stand in both.

    The word before a phrase, in its own sentence, tells whether it is a predicate or a noun.
    """
    for number, phrase in enumerate(phrases):
        (words,), within = phrase.texts, phrase.within
        if not (within and within.first) or phrase.label not in _OPPOSITE:
            continue
        if len(words) > _LONGEST or not _UNFIT.isdisjoint(words):
            continue
        before = within.sentence[within.first - 1]
        if before in _COPULAS:
            plain, negated = _FOR_A_PREDICATE[number % len(_FOR_A_PREDICATE)]
        elif before in _BEFORE_A_NOUN and words[0] not in ("a", "an", "the"):
            plain, negated = _FOR_A_NOUN[number % len(_FOR_A_NOUN)]
        else:
            continue
        yield _sentence(words, plain, phrase.label)
        yield _sentence(words, negated, _OPPOSITE[phrase.label])


def _sentence(words: Words, frame: tuple[str, str], label: str) -> Example:
    before, after = frame
    return Example(((*before.split(), *words, *after.split()),), label)
