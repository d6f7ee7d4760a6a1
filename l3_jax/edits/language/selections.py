"""Steps that select some of a text. Each gives None where the text lacks what it asks for.

Counting starts at 1 from the left, and at -1 from the right.
"""

import dataclasses

from l3_jax.edits.language.cells import Cell, with_value_of
from l3_jax.edits.language.units import GATHERED, Unit, find, in_counting_order

NEXT = 0  # as the index of an end: the first one after the start
_WITH_VALUES = ("number", "date", "time")  # a cell's is the cell's own value


@dataclasses.dataclass(frozen=True, slots=True)
class Pick:
    """The units from `first` to `last`. "The first 3" of only two is those two."""

    unit: Unit
    first: int
    last: int

    def apply(self, text: str) -> str | None:
        spans = in_counting_order(self.unit, text)
        count = len(spans)
        start = self.first - 1 if self.first > 0 else count + self.first
        stop = self.last if self.last > 0 else count + self.last + 1
        if self.first == 1:
            stop = min(stop, count)
        if self.last == -1:
            start = max(start, 0)
        if not 0 <= start < stop <= count:
            return None
        if self.unit.kind in GATHERED:
            return "".join([text[left:right] for left, right in spans[start:stop]])
        (left, _), (_, right) = spans[start], spans[stop - 1]
        if right < left:  # from a given name to the surname that is written before it
            return " ".join([text[left:right] for left, right in spans[start:stop]])
        if isinstance(text, Cell) and self.unit.kind in _WITH_VALUES:
            return with_value_of(text, text[left:right])
        return text[left:right] or None


def nth(unit: Unit, index: int) -> Pick:
    """One unit."""
    return Pick(unit, index, index)


@dataclasses.dataclass(frozen=True, slots=True)
class Landmark:
    """One end of a stretch of text."""

    unit: Unit
    index: int
    included: bool = False  # whether the unit itself belongs to the stretch
    optional: bool = False  # if so, a text without the unit is taken to its very end

    def locate(self, text: str, is_start: bool) -> int | None:
        """The offset of this end in the text."""
        spans = in_counting_order(self.unit, text)
        if not 0 < abs(self.index) <= len(spans):
            if not self.optional:
                return None
            return 0 if is_start else len(text)
        left, right = spans[self.index - 1 if self.index > 0 else self.index]
        return left if self.included == is_start else right


@dataclasses.dataclass(frozen=True, slots=True)
class Between:
    """The text between two landmarks, less any spaces around it. None is the text's own end."""

    start: Landmark | None
    end: Landmark | None

    def apply(self, text: str) -> str | None:
        left = self.start.locate(text, True) if self.start else 0
        if left is None:
            return None
        end = self.end
        if end and end.index == NEXT:
            text, left, end = text[left:].lstrip(), 0, dataclasses.replace(end, index=1)
        right = end.locate(text, False) if end else len(text)
        return None if right is None else text[left:right].strip() or None


@dataclasses.dataclass(frozen=True, slots=True)
class Each:
    """Every unit, or what `inner` selects of each, joined. A unit that lacks it is passed over."""

    unit: Unit
    inner: Pick | None = None
    joiner: str = ""
    reverse: bool = False

    def apply(self, text: str) -> str | None:
        found = [text[left:right] for left, right in in_counting_order(self.unit, text)]
        selected = map(self.inner.apply, found) if self.inner else found
        kept = [part for part in selected if part]
        return self.joiner.join(reversed(kept) if self.reverse else kept) or None


@dataclasses.dataclass(frozen=True, slots=True)
class Count:
    """How many units there are."""

    unit: Unit

    def apply(self, text: str) -> str:
        return str(len(find(self.unit, text)))


Selection = Pick | Between | Each | Count
