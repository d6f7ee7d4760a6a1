"""What a construct declares: its meaning, its English both ways, its cost and its candidates.

The reader, the writer, the search and the networks know a construct only by these methods. To add
one, write a class in `constructs`, list it there, and give it a job in `generator`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

if TYPE_CHECKING:
    from l3_jax.edits.candidates.pool import Pool
    from l3_jax.edits.language.lookup_tables import LookupTable
    from l3_jax.edits.language.rules import Extract, Row

Said = Mapping[str, str]  # the named groups of a wording that matched; "" for one that did not
Naming = Callable[["Extract"], str]  # puts an operand in words


class Slots(Protocol):
    """Says what the slots of a wording stand for. Each raises ValueError if that is nothing."""

    def text(self, word: str) -> str:
        """What a <text> stands for."""

    def operands(self, words: str) -> tuple[Extract, ...]:
        """Every <operand> among some words."""

    def table(self, word: str) -> LookupTable:
        """The user's table that a <text> names."""


class Construct:
    """A step of a rule. A subclass is a frozen dataclass.

    Attributes:
      WORDINGS: regular expressions over a description's lower-case words and commas, with single
        spaces between them and no hyphens. <text> stands for a text in quotes, <operand> for a
        column or a number, date or time in one, and <operands> for a list of those.
      SAMPLES: descriptions to suggest to a user whose words come near.
      LACK: why a cell stays empty, where the construct does not apply.
      COST: how involved it is, on the scale of `candidates.costs`.
    """

    WORDINGS: ClassVar[Sequence[str]]
    SAMPLES: ClassVar[Sequence[str]]
    LACK: ClassVar[str]
    COST: ClassVar[float]

    def apply(self, text: str) -> str | None:
        """What it makes of a text, or None if it does not apply."""
        raise NotImplementedError

    def words(self, name: Naming) -> str:
        """Its English, which one of WORDINGS reads back."""
        raise NotImplementedError

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Construct | None:
        """What a wording means. None leaves the words to the rest of the grammar."""
        raise NotImplementedError

    @classmethod
    def offer(cls, pool: Pool) -> None:
        """Adds to the pool the pieces with this construct that may be part of the outputs."""
        raise NotImplementedError

    def cost(self) -> float:
        return self.COST

    def tags(self) -> Iterable[str]:
        """What the networks are told of it, beside its class."""
        return ()


class Rewriting(Construct):
    """Its English is a clause after the text that it changes: "the number, written in words"."""

    @property
    def reads_a_number(self) -> bool:
        """Whether it finds the text's first number by itself."""
        return False


class Selecting(Construct):
    """Its English comes before the text that it is part of: "the host of the link in column 2"."""


class Across(Construct):
    """Makes a text of several operands. It is a piece's first step, and stands for its column."""

    TAKES_BLANKS: ClassVar[bool] = False
    operands: tuple[Extract, ...]

    def combine(self, texts: Sequence[str]) -> str | None:
        """What it makes of its operands' texts, or None if it does not apply."""
        raise NotImplementedError

    def read(self, row: Row) -> str | None:
        """What it makes of a row."""
        texts = [operand.apply(row) or "" for operand in self.operands]
        return self.combine(texts) if self.TAKES_BLANKS or all(texts) else None
