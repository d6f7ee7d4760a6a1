"""Working out one rule from a user's examples, and applying it to their words."""

import dataclasses
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_DESCRIPTION_LENGTH, MAX_EXAMPLES, Pair, check_pair
from l3_jax.strings.vocabulary import Vocabulary

_ALTERNATIVES = 3
_QUOTED = re.compile(r"""(?<!\w)["'“‘`](\w+)["'”’`](?!\w)""")


class Alternative(NamedTuple):
    description: str
    fitted: int


class Inference(NamedTuple):
    description: str | None  # None from a baseline, which uses no language
    outputs: list[str]  # one for each word
    fitted: int  # how many examples the description reproduces
    example_outputs: list[str]  # what it makes of each example's input
    alternatives: list[Alternative]
    unknown_words: list[str]  # of a description that was given


def infer(
    learner: Learner,
    examples: Sequence[Pair],
    words: Sequence[str] = (),
    *,
    description: str | None = None,
    seed: int = 0,
) -> Inference:
    """Searches for a description of 1 to 20 examples, or takes the one given, and edits the words.

    Raises ValueError, before any compilation, for input that the model cannot take.
    """
    examples = [(_composed(word), _composed(output)) for word, output in examples]
    words = [_composed(word) for word in words]
    _check(learner, examples, words, description)
    inputs = [word for word, _ in examples]

    def fitted(outputs: Sequence[str]) -> int:
        return sum(made == wanted for made, (_, wanted) in zip(outputs, examples, strict=True))

    if learner.method.name != "l3":
        made, outputs = learner.imitate([examples] * 2, [inputs, words])
        return Inference(None, outputs, fitted(made), made, [], [])

    unknown: list[str] = []
    if description is None:
        # Fit comes first in any preset: the caller may report that nothing fits every example.
        settings = dataclasses.replace(learner.settings, fit_first=True)
        (found,) = dataclasses.replace(learner, settings=settings).describe([examples], seed)
        texts = [candidate.description for candidate in found[: 1 + _ALTERNATIVES]]
    else:
        text, unknown = read_wording(_composed(description), learner.vocabulary)
        texts = [text]
    outputs, made, *others = learner.follow([texts[0], *texts], [words] + [inputs] * len(texts))
    alternatives = [
        Alternative(text, fitted(own)) for text, own in zip(texts[1:], others, strict=True)
    ]
    return Inference(texts[0], outputs, fitted(made), made, alternatives, unknown)


def read_wording(description: str, vocabulary: Vocabulary) -> tuple[str, list[str]]:
    """The description as the model will read it, and its unknown words.

    Training descriptions name letters one by one, so "xy" in quotes becomes x y. They need
    no full stop.
    """
    if vocabulary.language != "regex":
        description = _QUOTED.sub(lambda quoted: " ".join(quoted[1]), description)
        description = re.sub(r"(?<=\w)\.\s*$", "", description)
    tokens = vocabulary.tokenize(description)
    if not 0 < len(tokens) <= MAX_DESCRIPTION_LENGTH:
        raise ValueError(
            f"the description has {len(tokens)} words; it takes 1 to {MAX_DESCRIPTION_LENGTH}"
        )
    return description, [
        token for token in dict.fromkeys(tokens) if token not in vocabulary.token_ids
    ]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _check(
    learner: Learner, examples: Sequence[Pair], words: Sequence[str], description: str | None
) -> None:
    if description is not None and learner.method.name != "l3":
        raise ValueError(
            f"a {learner.method.name} model follows no description; only an l3 model does"
        )
    if description is None and not examples:
        raise ValueError("there is no example to learn from")
    if len(examples) > MAX_EXAMPLES:
        raise ValueError(f"there are {len(examples)} examples, and the limit is {MAX_EXAMPLES}")
    for pair in (*examples, *((word, "") for word in words)):
        check_pair(*pair)
