"""Working out one rule from a user's examples, and applying it to their words."""

import dataclasses
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.strings.faithfulness import unwritten_letters
from l3_jax.strings.learner import Learner
from l3_jax.strings.tasks import MAX_DESCRIPTION_LENGTH, MAX_EXAMPLES, Pair, check_pair
from l3_jax.strings.vocabulary import Vocabulary
from l3_jax.words import check_wording

_ALTERNATIVES = 3
_QUOTED = re.compile(r"""(?<!\w)["'“‘`](\w+)["'”’`](?!\w)""")


class Alternative(NamedTuple):
    """Holds a description that ranked lower, and how many examples it reproduces."""

    description: str
    fitted: int


class Inference(NamedTuple):
    """Holds what `infer` found.

    Attributes:
      description: the rule in words, or None from a baseline, which uses no language.
      outputs: one for each of the words. They are empty if something is `unwritten`.
      fitted: how many examples the description reproduces.
      example_outputs: what it makes of each example's input.
      alternatives: up to three next best descriptions, each with its own `fitted`.
      unknown_words: those of a given description, or of suggestions, that the model does not know.
      unwritten: letters that a given description spells, and that the model failed to write.
    """

    description: str | None
    outputs: list[str]
    fitted: int
    example_outputs: list[str]
    alternatives: list[Alternative]
    unknown_words: list[str]
    unwritten: Sequence[str] = ()


def infer(
    learner: Learner,
    examples: Sequence[Pair],
    words: Sequence[str] = (),
    *,
    description: str | None = None,
    seed: int = 0,
    suggestions: Sequence[str] = (),
) -> Inference:
    """Searches for a description of the examples, or takes the one given, and edits the words.

    Descriptions are ranked by the examples that they reproduce, and then by likelihood.

    Args:
      learner: a strings model, from `launch.load_model`.
      examples: up to 20 (input, output) pairs, and at least one unless a description is given.
      words: the inputs to edit, each of 1 to 64 characters.
      description: if given, it is followed and nothing is searched.
      seed: fixes the search's draws.
      suggestions: descriptions to rank beside those that the model draws.

    Returns:
      The best description, the edited words, and how well the examples are reproduced.

    Raises:
      ValueError: before any compilation, for input that the model cannot take.
    """
    examples = [(_composed(word), _composed(output)) for word, output in examples]
    words = [_composed(word) for word in words]
    check_wording(learner.method.name, description, suggestions)
    _check(examples, words, description)
    inputs = [word for word, _ in examples]

    def fitted(outputs: Sequence[str]) -> int:
        return sum(made == wanted for made, (_, wanted) in zip(outputs, examples, strict=True))

    if learner.method.name != "l3":
        made, outputs = learner.imitate([examples] * 2, [inputs, words])
        return Inference(None, outputs, fitted(made), made, [], [])

    given = suggestions if description is None else [description]
    texts = [read_wording(_composed(text), learner.vocabulary) for text in given]
    tokens = dict.fromkeys(token for text in texts for token in learner.vocabulary.tokenize(text))
    unknown = [token for token in tokens if token not in learner.vocabulary.token_ids]
    if description is None:
        # Fit comes first in any preset: the caller may report that nothing fits every example.
        method = dataclasses.replace(learner.method, fit_first=True)
        learner = dataclasses.replace(learner, method=method)
        (found,) = learner.describe([examples], seed, 0, texts)
        texts = [candidate.description for candidate in found[: 1 + _ALTERNATIVES]]
    best, *runners_up = texts
    outputs, made, *others = learner.follow([best, *texts], [words] + [inputs] * len(texts))
    alternatives = list(map(Alternative, runners_up, map(fitted, others)))
    edits = list(zip(words, outputs, strict=True))
    unwritten = [] if description is None else unwritten_letters(best, edits)
    outputs = [""] * len(words) if unwritten else outputs
    return Inference(best, outputs, fitted(made), made, alternatives, unknown, unwritten)


def read_wording(description: str, vocabulary: Vocabulary) -> str:
    """Rewrites a user's description as the model will read it, and checks its length.

    Training descriptions name letters one by one, so "xy" in quotes becomes x y. They need
    no full stop.
    """
    if vocabulary.language != "regex":
        description = _QUOTED.sub(lambda quoted: " ".join(quoted[1]), description)
        description = re.sub(r"(?<=\w)\.\s*$", "", description)
    size, limit = len(vocabulary.tokenize(description)), MAX_DESCRIPTION_LENGTH
    if not 0 < size <= limit:
        raise ValueError(f"the description has {size} words; it takes 1 to {limit}")
    return description


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _check(examples: Sequence[Pair], words: Sequence[str], description: str | None) -> None:
    if description is None and not examples:
        raise ValueError("there is no example to learn from")
    if len(examples) > MAX_EXAMPLES:
        raise ValueError(f"there are {len(examples)} examples, and the limit is {MAX_EXAMPLES}")
    for pair in (*examples, *((word, "") for word in words)):
        check_pair(*pair)
