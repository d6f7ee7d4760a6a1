"""Steps that select some of a text. Each gives None where the text lacks what it asks for.

Counting starts at 1 from the left, and at -1 from the right.
"""

import dataclasses
from collections.abc import Iterator

from l3_jax.edits.language.cells import Cell, with_value_of
from l3_jax.edits.language.costs import index_cost, unit_cost, unit_tag
from l3_jax.edits.language.names import (
    ordinal,
    quoted,
    unit_name,
)
from l3_jax.edits.language.pieces import Naming, Selecting
from l3_jax.edits.language.units import CHARACTER, GATHERED, Unit, find, in_counting_order

NEXT = 0  # as the index of an end: the first one after the start
_WITH_VALUES = ("number", "date", "time")  # a cell's is the cell's own value


@dataclasses.dataclass(frozen=True, slots=True)
class Pick(Selecting):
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

    def words(self, name: Naming) -> str:
        first, last, units = self.first, self.last, unit_name(self.unit, plural=True)
        if first == last:
            return f"the {ordinal(first)} {unit_name(self.unit)}"
        if first == 1 and last > 0:
            return f"the first {last} {units}"
        if last == -1 and first < 0:
            return f"the last {-first} {units}"
        if first > 0 and last > 0:
            return f"{units} {first} to {last}"
        if self.unit == CHARACTER and (first == 1) != (last == -1):
            end, count = ("last", -last - 1) if first == 1 else ("first", first - 1)
            return f"all but the {end} {'character' if count == 1 else f'{count} characters'}"
        return f"the {units} from the {ordinal(first)} through the {ordinal(last)}"

    def cost(self) -> float:
        unit, first, last = self.unit, self.first, self.last
        if first == last:
            is_mid_word = abs(first) > 1 and unit.kind in ("character", "letter", "digit")
            is_partial = unit.kind in ("character", "digit")  # 7 is more often a whole number
            return unit_cost(unit) + index_cost(first) + 1.0 * is_mid_word + 0.4 * is_partial
        is_inside = first != 1 and last != -1
        reach = index_cost(max(abs(first), abs(last))) + 0.1 * (last == -1)
        return unit_cost(unit) + 0.6 + 0.6 * reach + is_inside * (0.6 + 0.6 * (last < 0))

    def tags(self) -> Iterator[str]:
        yield f"pick {unit_tag(self.unit)}"
        if self.first == self.last:
            yield f"pick at {_index_tag(self.first)}"
        else:
            yield from (f"run from {_index_tag(self.first)}", f"run to {_index_tag(self.last)}")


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

    def words(self) -> str:
        which = "next" if self.index == NEXT else ordinal(self.index)
        return f"the {which} {unit_name(self.unit)}{' (if any)' if self.optional else ''}"

    def cost(self) -> float:
        extras = 0.3 * self.included + 0.7 * self.optional
        return 0.1 + unit_cost(self.unit) + index_cost(self.index) + extras

    def tags(self) -> Iterator[str]:
        yield from (unit_tag(self.unit), f"at {_index_tag(self.index)}")
        yield from (name for name in ("included", "optional") if getattr(self, name))


@dataclasses.dataclass(frozen=True, slots=True)
class Between(Selecting):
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

    def words(self, name: Naming) -> str:
        start, end = self.start, self.end
        if start and end and not start.included and not end.included:
            return f"the text between {start.words()} and {end.words()}"
        words = ["the text"]
        if start:
            words += ["from" if start.included else "after", start.words()]
        if end:
            exclusive = "up to" if start else "before"
            words += ["up to and including" if end.included else exclusive, end.words()]
        elif start and start.included:
            words.append("to the end")
        return " ".join(words)

    def cost(self) -> float:
        return sum((end.cost() for end in (self.start, self.end) if end), 0.2)

    def tags(self) -> Iterator[str]:
        for side, landmark in ("start", self.start), ("end", self.end):
            yield from (f"{side} {tag}" for tag in (landmark.tags() if landmark else ["open"]))


@dataclasses.dataclass(frozen=True, slots=True)
class Each(Selecting):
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

    def words(self, name: Naming) -> str:
        if self.inner:
            return f"{self.inner.words(name)} of each {unit_name(self.unit)}"
        return f"all the {unit_name(self.unit, plural=True)}"

    def clauses(self) -> list[str]:
        clauses = ["in reverse order"] if self.reverse else []
        if self.joiner:
            clauses.append(f"joined by {quoted(self.joiner)}")
        elif not self.inner and self.unit.kind not in GATHERED and self.unit != CHARACTER:
            clauses.append("run together")
        return clauses

    def cost(self) -> float:
        if self == Each(Unit("capital letter")):  # initials
            return 2.5
        cost = unit_cost(self.unit) + 0.6 + 1.0 * bool(self.inner)
        return cost + 0.4 * bool(self.joiner) + 2.0 * self.reverse

    def tags(self) -> Iterator[str]:
        yield f"each {unit_tag(self.unit)}"
        yield "each reversed" if self.reverse else "each initial" if self.inner else "each whole"


@dataclasses.dataclass(frozen=True, slots=True)
class Count(Selecting):
    """How many units there are."""

    unit: Unit

    COMPUTES = "number"

    def apply(self, text: str) -> str:
        return str(len(find(self.unit, text)))

    def words(self, name: Naming) -> str:
        return f"the count of {unit_name(self.unit, plural=True)}"

    def cost(self) -> float:
        return unit_cost(self.unit) + 1.0


def _index_tag(index: int) -> int:
    return max(-3, min(3, index))
