"""The step that reads a date or a time, perhaps rounds or moves it, and writes it again."""

import dataclasses
import datetime
from collections.abc import Iterator

from l3_jax.edits.language.date_patterns import (
    DAY,
    HOUR,
    MINUTE,
    fields_of,
    needs_of,
    write_pattern,
)
from l3_jax.edits.language.date_reading import (
    COUNTS,
    ORDERS,
    Date,
    read_count,
    read_date,
    read_offset,
    read_time,
)
from l3_jax.edits.language.date_samples import FIELD_NAMES, write_layout
from l3_jax.edits.language.names import (
    duration,
)
from l3_jax.edits.language.pieces import Naming, Rewriting

# A slot that ends at the time rounded up is empty for a time on its boundary.
_TIME_DIRECTIONS = {"down": 0.0, "nearest": 0.2, "up": 1.0}
_ORDER_COSTS = {"": 0.0, "day/month/year": 0.1, "month/day/year": 0.1, "year/month/day": 0.4}


@dataclasses.dataclass(frozen=True, slots=True)
class Moment(Rewriting):
    """Rewrites the first date or time of a text. Durations are in seconds."""

    pattern: str
    order: str = ""  # one of date_reading.NOTATIONS, for dates in figures
    language: str = "English"  # of the names that are written; any is read
    multiple: int = 0  # to round the time to
    direction: str = "nearest"  # or "down" or "up"
    origin: int = 0  # the time of day from which multiples are counted
    shift: int = 0  # added after rounding
    in_utc: bool = False  # by the text's own offset, before any rounding

    COMPUTES = "date"

    def apply(self, text: str) -> str | None:
        when = self.read(text, needs_of(self.pattern))
        return write_pattern(self.pattern, when, self.language) if when else None

    def read(self, text: str, needs: frozenset[str]) -> datetime.datetime | None:
        """The moment, rounded and moved, if the text gives all that is needed."""
        if self.order in COUNTS:
            date, seconds = read_count(text, self.order)
        else:
            date = read_date(text, self.order) if needs != {"time"} else Date()
            has_time = "time" in needs or self.multiple or self.shift % DAY or self.in_utc
            seconds = read_time(text) if has_time else 0
        if (self.shift or self.in_utc) and needs != {"time"}:
            needs |= set(Date._fields)
        if date is None or seconds is None:
            return None
        if any(getattr(date, need) is None for need in needs if need != "time"):
            return None
        if self.in_utc and self.order != "Unix time":
            offset = read_offset(text)
            if offset is None:
                return None
            seconds -= offset
        if self.multiple:
            lift = {"down": 0, "nearest": self.multiple // 2, "up": self.multiple - 1}
            seconds += lift[self.direction]
            seconds -= (seconds - self.origin) % self.multiple
        midnight = datetime.datetime(date.year or 2000, date.month or 1, date.day or 1)
        try:
            return midnight + datetime.timedelta(seconds=seconds + self.shift)
        except OverflowError:
            return None

    @property
    def subject(self) -> str:
        return "the time" if needs_of(self.pattern) == {"time"} else "the date"

    def words(self, name: Naming) -> str:
        return ", ".join(self._clauses(is_named=False))

    def said_of(self, subject: str) -> tuple[str, str]:
        """A pattern of one field has a name, as in "the year of the date"."""
        if self.pattern not in FIELD_NAMES:
            return subject, self.words(str)
        clauses = self._clauses(is_named=True)
        return f"the {FIELD_NAMES[self.pattern]} of {subject}", ", ".join(clauses)

    def cost(self) -> float:
        fields = fields_of(self.pattern)
        rare = sum(field in ("W", "DDD", "LLLL", "m", "s", "hh") for field in fields)
        cost = (1.5 if len(fields) > 1 else 2.0) + 0.7 * rare + 0.5 * (self.language != "English")
        cost += _ORDER_COSTS.get(self.order, 1.5) + 0.4 * self.in_utc
        if self.multiple:
            cost += 1.2 + _TIME_DIRECTIONS[self.direction] + 0.8 * bool(self.origin)
        if self.shift:
            is_slot_end = self.multiple and self.multiple - self.shift in (0, 1, 60, 3600)
            # Where cells give their offsets, a shift is likelier from UTC than from their time.
            cost += 0.8 if is_slot_end else 1.2 if self.in_utc else 2.0
        return cost

    def tags(self) -> Iterator[str]:
        yield from (f"field {field}" for field in fields_of(self.pattern))
        yield f"order {self.order}"
        if self.multiple:
            yield from (f"time {self.direction}", f"time multiple {self.multiple}")
        yield from (f"time {name}" for name in ("origin", "shift", "in_utc") if getattr(self, name))
        if self.multiple and self.multiple - self.shift in (0, 1, MINUTE, HOUR):
            yield "time at its slot's end"

    def why_not(self, text: str) -> str:
        has_some_order = any(read_date(text, order) for order in ORDERS)
        if not self.order and has_some_order and not read_date(text, ""):
            return f'the date could have its day or its month first: add "read as {ORDERS[0]}"'
        order = f", read as {self.order}" if self.order else ""
        return f"there is no valid date or time{order}"

    def _clauses(self, is_named: bool) -> list[str]:
        clauses = [f"read as {self.order}"] if self.order else []
        if self.in_utc:
            clauses.append("in UTC")
        if self.multiple:
            how = "to the nearest" if self.direction == "nearest" else f"{self.direction} to"
            clauses.append(f"rounded {how} {duration(self.multiple)}")
        if self.origin:
            clauses[-1] += f" counted from {self.origin // HOUR}:{self.origin % HOUR // MINUTE:02}"
        if self.shift:
            clauses.append(f"{'plus' if self.shift > 0 else 'minus'} {duration(abs(self.shift))}")
        if not is_named:
            clauses.append(write_layout(self.pattern, self.language))
        if self.language != "English":
            clauses.append(f"in {self.language}")
        return clauses
