"""A task, as text."""

import dataclasses
from collections.abc import Sequence

Pair = tuple[str, str]


@dataclasses.dataclass(frozen=True, slots=True)
class Task:
    """Holds input and output pairs that follow one rule.

    Attributes:
      pairs: (input, output) texts. In evaluation the last pair is the query.
      descriptions: the rule in words, in any number of wordings.
    """

    pairs: Sequence[Pair]
    descriptions: tuple[str, ...] = ()
