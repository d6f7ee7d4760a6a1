"""String editing tasks, as text and as arrays."""

import dataclasses
from typing import NamedTuple

from jaxtyping import Array, Int

MAX_INPUT_LENGTH = 64
MAX_OUTPUT_LENGTH = 128
MAX_DESCRIPTION_LENGTH = 64
MAX_EXAMPLES = 20

Pair = tuple[str, str]


@dataclasses.dataclass(frozen=True, slots=True)
class Task:
    """Input and output pairs that follow one rule. In evaluation the last pair is the query."""

    pairs: tuple[Pair, ...]
    descriptions: tuple[str, ...] = ()
    rule: str | None = None  # in the notation of `rules.Rule`, where it is known

    def annotations(self, language: str) -> tuple[str, ...]:
        """The task's descriptions in `natural` language or as a `regex`."""
        if language == "regex":
            return (self.rule,) if self.rule else ()
        return self.descriptions


class Pairs(NamedTuple):
    """Padded token ids. A row whose input is all padding is absent."""

    inputs: Int[Array, "... pairs input_length"]
    outputs: Int[Array, "... pairs output_length"]


def check_pair(word: str, output: str = "") -> None:
    """Raises ValueError for a word that no model takes."""
    if not word:
        raise ValueError("the input is empty")
    for role, text, limit in (
        ("input", word, MAX_INPUT_LENGTH),
        ("output", output, MAX_OUTPUT_LENGTH),
    ):
        if len(text) > limit:
            raise ValueError(
                f"the {role} {text[:20] + '...'!r} is too long: it has {len(text)} characters, "
                f"and the length limit is {limit}"
            )
