"""What a step declares, and the piece of a rule that passes a cell through steps.

The writer, the search and the networks know a step only by `Step`'s methods. To add a kind, write
its class in `steps`, list its candidates in `search.candidates`, and give it a job in
`training.generator`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Protocol

from l3_jax.edits.language.cells import ERROR_CODES
from l3_jax.edits.language.lookup_tables import LookupTable

Row = tuple[str, ...]  # the input cells, as `rules.clean` leaves them
Said = Mapping[str, str]  # the named groups of a wording that matched; "" for one that did not
Naming = Callable[["Extract"], str]  # puts an operand in words
_LONGEST_TEXT = 10_000  # replacements, one after another, could grow a text without bound

_COST_OF_A_PIECE = 2.0


class Slots(Protocol):
    """Says what the slots of a wording stand for. Each raises ValueError if that is nothing."""

    def text(self, word: str) -> str:
        """What a <text> stands for."""

    def operands(self, words: str) -> tuple[Extract, ...]:
        """Every <operand> among some words."""

    def table(self, word: str) -> LookupTable:
        """The user's table that a <text> names."""


class Step:
    """Makes one text of another. A subclass is a frozen dataclass, of one of the three kinds below.

    Attributes:
      WORDINGS: regular expressions over a description's lower-case words and commas, with single
        spaces between them and no hyphens. <text> stands for a text in quotes, <operand> for a
        column or a number, date or time in one, and <operands> for a list of those. A step whose
        English is made of several phrases has none, and `english.grammar` reads it.
      SAMPLES: descriptions to suggest to a user whose words come near.
      LACK: why a cell stays empty, where the step does not apply. If there is no such sentence,
        the note names the piece that cannot be found.
      COST: how involved it is, on the scale of `costs`.
      COMPUTES: "number" or "date", if its text is a value that it works out.
    """

    __slots__ = ()
    WORDINGS: ClassVar[Sequence[str]] = ()
    SAMPLES: ClassVar[Sequence[str]] = ()
    LACK: ClassVar[str] = ""
    COST: ClassVar[float]
    COMPUTES: ClassVar[str] = ""

    def apply(self, text: str) -> str | None:
        """What it makes of a text, or None if it does not apply."""
        raise NotImplementedError

    def words(self, name: Naming) -> str:
        """Its English, which is read back as this step."""
        raise NotImplementedError

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Step | None:
        """What one of WORDINGS means. None leaves the words to the rest of the grammar."""
        raise NotImplementedError

    def cost(self) -> float:
        return self.COST

    def tags(self) -> Iterable[str]:
        """What the networks are told of it, beside its class."""
        return ()

    def why_not(self, text: str) -> str:
        """Why it does not apply to this text."""
        return self.LACK

    def computes(self) -> str:
        """As COMPUTES."""
        return self.COMPUTES


class Rewriting(Step):
    """Its English is a clause after the text that it changes: "the number, written in words"."""

    __slots__ = ()

    @property
    def subject(self) -> str:
        """What it picks out of a text by itself, such as "the number". Empty if it takes it all."""
        return ""

    def said_of(self, subject: str) -> tuple[str, str]:
        """The subject and the clause, where it is the first step to change that subject."""
        return subject, self.words(str)


class Selecting(Step):
    """Its English comes before the text that it is part of: "the host of the link in column 2"."""

    __slots__ = ()

    def clauses(self) -> list[str]:
        """Any of its English that comes after that text."""
        return []


class Across(Step):
    """Makes a text of several operands. It is a piece's first step, and stands for its column."""

    TAKES_BLANKS: ClassVar[bool] = False
    operands: tuple[Extract, ...]

    def combine(self, texts: Sequence[str]) -> str | None:
        """What it makes of its operands' texts, or None if it does not apply."""
        raise NotImplementedError

    def read(self, row: Row) -> str | None:
        """What it makes of a row."""
        return self.of_operands([operand.apply(row) for operand in self.operands])

    def of_operands(self, texts: Sequence[str | None]) -> str | None:
        """As `combine`, where an operand may have no text."""
        if self.TAKES_BLANKS or all(texts):
            return self.combine([text or "" for text in texts])
        return None


class Extract(NamedTuple):
    """A piece that is made from a cell. Columns count from 0."""

    column: int
    steps: tuple[Step, ...] = ()

    def then(self, *steps: Step) -> Extract:
        """This piece, with further steps."""
        return Extract(self.column, self.steps + steps)

    @property
    def across(self) -> Across | None:
        """The first step, if it reads several cells."""
        return self.steps[0] if self.steps and isinstance(self.steps[0], Across) else None

    @property
    def columns(self) -> list[int]:
        """All those that it reads."""
        return [part.column for part in self.across.operands] if self.across else [self.column]

    def apply(self, row: Row) -> str | None:
        """The piece's text, or None if the cell is blank or a step does not apply.

        None applies to an error code.
        """
        text: str | None = row[self.column] or None
        steps = self.steps
        if steps and isinstance(steps[0], Across):
            text, steps = steps[0].read(row), steps[1:]
        for step in steps:
            text = through(step, text)
        return text


Piece = str | Extract


def through(step: Step, text: str | None) -> str | None:
    """What a step makes of the text that the steps before it gave, if they gave one."""
    if text is None or text in ERROR_CODES:
        return None
    made = step.apply(text)
    return None if made and len(made) > _LONGEST_TEXT else made


def across(step: Across) -> Extract:
    """The piece that starts with a step on several cells."""
    return Extract(step.operands[0].column, (step,))


def piece_cost(piece: Piece) -> float:
    """The cost of a piece. Constant letters and digits are dear: most come from the input."""
    if isinstance(piece, str):
        return 0.6 + 0.2 * len(piece) + 1.4 * sum(map(str.isalnum, piece))
    return _COST_OF_A_PIECE + sum(map(step_cost, piece.steps))


def step_cost(step: Step) -> float:
    """With half the cost of what it takes to find any operands."""
    if isinstance(step, Across):
        return step.cost() + sum(piece_cost(part) - _COST_OF_A_PIECE for part in step.operands) / 2
    return step.cost()


def step_tags(step: Step) -> tuple[str, ...]:
    """All that the networks are told of a step. Stored models know these names."""
    return type(step).__name__, *(["a declared construct"] if step.WORDINGS else []), *step.tags()
