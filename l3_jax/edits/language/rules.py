"""Rules, and what they make of a row.

A rule joins pieces. A piece is a constant, or a column's cell passed through steps: first
selections, then rewrites. Conditions choose among several such sequences.
"""

import dataclasses
import itertools
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from l3_jax.edits.language.dates import Moment
from l3_jax.edits.language.number_reading import read_number
from l3_jax.edits.language.numbers import Number
from l3_jax.edits.language.rewrites import Pad, Replace, Restyle
from l3_jax.edits.language.selections import Selection
from l3_jax.edits.language.units import CHARACTER, Unit, find

Row = tuple[str, ...]  # the input cells, as `clean` leaves them


@dataclasses.dataclass(frozen=True, slots=True)
class Band:
    """Both ends of a range, such as "40-49". The search weighs them as one, so that they match.

    It never reaches a rule: `joined` spells it out as three pieces.
    """

    low: Number | Moment
    joiner: str
    high: Number | Moment

    def apply(self, text: str) -> str | None:
        low, high = self.low.apply(text), self.high.apply(text)
        return low + self.joiner + high if low and high else None


Step = Selection | Restyle | Replace | Pad | Number | Moment | Band
_LONGEST_TEXT = 10_000  # replacements, one after another, could grow a text without bound


class Example(NamedTuple):
    """A row that is filled in."""

    row: Row
    output: str


def clean(cell: str) -> str:
    """A cell as rules see it: accents composed, and no space at either end."""
    return unicodedata.normalize("NFC", cell).strip()


class Extract(NamedTuple):
    """A piece that is made from a cell. Columns count from 0."""

    column: int
    steps: tuple[Step, ...] = ()

    def then(self, *steps: Step) -> "Extract":
        """This piece, with further steps."""
        return Extract(self.column, self.steps + steps)

    def apply(self, row: Row) -> str | None:
        """The piece's text, or None if the cell is blank or a step does not apply."""
        text: str | None = row[self.column] or None
        for step in self.steps:
            if text is None:
                break
            text = step.apply(text)
            if text and len(text) > _LONGEST_TEXT:
                return None
        return text


Piece = str | Extract


def texts_of(pieces: Iterable[Piece], row: Row) -> list[str] | None:
    """What each piece writes for the row, or None if one does not apply."""
    texts = []
    for piece in pieces:
        text = piece if isinstance(piece, str) else piece.apply(row)
        if text is None:
            return None
        texts.append(text)
    return texts


@dataclasses.dataclass(frozen=True)
class Condition:
    """A test of a cell: "is blank", "is", "starts with", "ends with", "at least" or "exactly".

    The tests "more than" and "less than" compare the cell's number with `bound`.
    """

    column: int
    test: str
    unit: Unit = CHARACTER
    count: int = 1  # of units, for "at least" and "exactly"
    negated: bool = False
    bound: Decimal = Decimal(0)

    def holds(self, row: Row) -> bool:
        cell = row[self.column]
        spans = find(self.unit, cell)
        match self.test:
            case "is blank":
                passed = not cell
            case "is":
                passed = spans == ((0, len(cell)),)
            case "starts with":
                passed = any(start == 0 for start, _ in spans)
            case "ends with":
                passed = any(end == len(cell) for _, end in spans)
            case "more than" | "less than":
                number = read_number(cell)
                if number is None:
                    return False
                passed = number > self.bound if self.test == "more than" else number < self.bound
            case "at least":
                passed = len(spans) >= self.count
            case _:
                passed = len(spans) == self.count
        return passed != self.negated


class Branch(NamedTuple):
    """Pieces, for the rows that meet a condition. None is met by every row."""

    condition: Condition | None
    pieces: tuple[Piece, ...]


class Rule(NamedTuple):
    """The first branch whose condition a row meets writes its output."""

    branches: tuple[Branch, ...]

    def pieces_for(self, row: Row) -> tuple[Piece, ...] | None:
        """The pieces of the row's branch, if it has one."""
        for condition, pieces in self.branches:
            if condition is None or condition.holds(row):
                return pieces
        return None

    def apply(self, row: Row) -> str | None:
        """The row's output, or None where the rule does not apply."""
        pieces = self.pieces_for(row)
        texts = None if pieces is None else texts_of(pieces, row)
        return None if texts is None else "".join(texts)


def _spelled_out(piece: Piece) -> Iterable[Piece]:
    if isinstance(piece, Extract) and piece.steps and isinstance(band := piece.steps[-1], Band):
        stem = piece._replace(steps=piece.steps[:-1])
        return stem.then(band.low), band.joiner, stem.then(band.high)
    return (piece,)


def joined(pieces: Iterable[Piece]) -> tuple[Piece, ...]:
    """The pieces, with bands spelled out and neighbouring constants made one."""
    merged: list[Piece] = []
    for piece in itertools.chain.from_iterable(map(_spelled_out, pieces)):
        if merged and isinstance(piece, str) and isinstance(merged[-1], str):
            merged[-1] += piece
        else:
            merged.append(piece)
    return tuple(merged)


def plain_rule(*pieces: Piece) -> Rule:
    """A rule with no condition."""
    return Rule((Branch(None, joined(pieces)),))
