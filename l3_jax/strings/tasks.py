"""String editing tasks, as text and as arrays."""

import dataclasses
from typing import NamedTuple

from jaxtyping import Array, Int

from l3_jax.pairs import tasks

MAX_INPUT_LENGTH = 64
MAX_OUTPUT_LENGTH = 128
MAX_DESCRIPTION_LENGTH = 64
MAX_EXAMPLES = 20


@dataclasses.dataclass(frozen=True, slots=True)
class Task(tasks.Task):
    """Holds input and output pairs that follow one rule.

    Attributes:
      pairs: (input, output) words. In evaluation the last pair is the query.
      descriptions: the rule in English, in any number of wordings.
      rule: the rule in the notation of `rules.Rule`, where it is known.
    """

    rule: str | None = None

    def annotations(self, language: str) -> tuple[str, ...]:
        """Gives the task's descriptions in one language.

        Args:
          language: "regex" for the rule's notation, or "natural" for English.

        Returns:
          The descriptions, of which there may be none.
        """
        if language == "regex":
            return (self.rule,) if self.rule else ()
        return self.descriptions


class Pairs(NamedTuple):
    """Holds pairs as padded token ids. A row whose input is all padding is absent."""

    inputs: Int[Array, "... pairs input_length"]
    outputs: Int[Array, "... pairs output_length"]


def check_pair(word: str, output: str = "") -> None:
    """Raises ValueError for a word that no model takes."""
    if not word:
        raise ValueError("the input is empty")
    limits = [("input", word, MAX_INPUT_LENGTH), ("output", output, MAX_OUTPUT_LENGTH)]
    for role, text, limit in limits:
        if len(text) > limit:
            raise ValueError(
                f"the {role} {text[:20] + '...'!r} is too long: it has {len(text)} characters, "
                f"and the length limit is {limit}"
            )
