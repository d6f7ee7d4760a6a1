"""Rules, and what they make of a row.

A rule joins pieces. A piece is a constant, or a column's cell passed through steps: first
selections, then rewrites. A first step `Across` several cells takes the cell's place.
Conditions choose among several such sequences.
"""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from l3_jax.edits.language.cells import with_value_of
from l3_jax.edits.language.date_patterns import whole_date
from l3_jax.edits.language.number_reading import read_lone_number
from l3_jax.edits.language.pieces import Extract, Piece, Row
from l3_jax.edits.language.steps.bands import Band
from l3_jax.edits.language.units import CHARACTER, Unit, find

COMPARISONS = ("more than", "less than", "later than", "earlier than")


class Example(NamedTuple):
    """A row that is filled in."""

    row: Row
    output: str


def clean(cell: str) -> str:
    """A cell as rules see it: accents composed, and no space at either end."""
    return with_value_of(cell, unicodedata.normalize("NFC", cell).strip())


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

    The tests "more than" and "less than" compare the cell's number with `bound`. Given an `other`
    column, its cell takes the place of the unit or the bound, and "later than" and "earlier than"
    compare dates. A comparison that lacks a number or a date fails, negated or not. Unless that is
    for a blank cell, it is also unsettled.
    """

    column: int
    test: str
    unit: Unit = CHARACTER
    count: int = 1  # of units, for "at least" and "exactly"
    negated: bool = False
    bound: Decimal = Decimal(0)
    other: int | None = None
    any_case: bool = False
    order: str = ""  # of dates in figures

    def holds(self, row: Row) -> bool:
        cell, unit = row[self.column], self.unit
        if self.test in COMPARISONS:
            passed = self._compare(cell, row)
            return passed is not None and passed != self.negated
        if self.other is not None:
            if not row[self.other]:  # which only a blank cell is the same as, and every cell holds
                return (not cell or self.test != "is") != self.negated
            unit = Unit("literal", row[self.other])
        if self.any_case:
            cell, unit = cell.lower(), unit._replace(text=unit.text.lower())
        spans = find(unit, cell)
        match self.test:
            case "is blank":
                passed = not cell
            case "is":
                passed = spans == ((0, len(cell)),)
            case "starts with":
                passed = any(start == 0 for start, _ in spans)
            case "ends with":
                passed = any(end == len(cell) for _, end in spans)
            case "at least":
                passed = len(spans) >= self.count
            case _:
                passed = len(spans) == self.count
        return passed != self.negated

    def is_unsettled(self, row: Row) -> bool:
        """Whether it compares a cell that it cannot read, so that no later branch is sure."""
        if self.test not in COMPARISONS or not row[self.column]:
            return False
        has_other = self.other is None or bool(row[self.other])
        return has_other and self._compare(row[self.column], row) is None

    def _compare(self, cell: str, row: Row) -> bool | None:
        read: Any = read_lone_number
        if self.test in ("later than", "earlier than"):
            read = functools.partial(whole_date, order=self.order)
        left, right = read(cell), self.bound if self.other is None else read(row[self.other])
        if left is None or right is None:
            return None
        return bool(left > right if self.test in ("more than", "later than") else left < right)


class Branch(NamedTuple):
    """Pieces, for the rows that meet a condition. None is met by every row."""

    condition: Condition | None
    pieces: tuple[Piece, ...]


class Rule(NamedTuple):
    """The first branch whose condition a row meets writes its output."""

    branches: tuple[Branch, ...]

    @property
    def extracts(self) -> list[Extract]:
        """The pieces, of all branches, that are taken from the input."""
        pieces = (piece for branch in self.branches for piece in branch.pieces)
        return [piece for piece in pieces if isinstance(piece, Extract)]

    @property
    def has_conditions(self) -> bool:
        """Whether some rows take one branch, and others another or none."""
        return any(condition is not None for condition, _ in self.branches)

    def branch_for(self, row: Row) -> int | None:
        """The number of the row's branch, if it has one."""
        for number, (condition, _) in enumerate(self.branches):
            if condition is None or condition.holds(row):
                return number
            if condition.is_unsettled(row):
                break
        return None

    def pieces_for(self, row: Row) -> tuple[Piece, ...] | None:
        """The pieces of the row's branch, if it has one."""
        number = self.branch_for(row)
        return None if number is None else self.branches[number].pieces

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
