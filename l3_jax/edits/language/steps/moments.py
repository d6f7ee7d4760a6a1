"""Dates and times that take a second value: another date, a number of days, or a time zone."""

import calendar
import dataclasses
import datetime
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Self

import numpy as np

from l3_jax.edits.language.cells import moment_of
from l3_jax.edits.language.date_patterns import DAY, HOUR, MINUTE, whole_date
from l3_jax.edits.language.date_reading import ORDERS, read_date, read_time
from l3_jax.edits.language.date_samples import read_order
from l3_jax.edits.language.names import quoted
from l3_jax.edits.language.number_reading import read_amount
from l3_jax.edits.language.pieces import Across, Extract, Naming, Said, Slots
from l3_jax.edits.language.steps.numbers import plain, ratio
from l3_jax.edits.language.units import Unit, find
from l3_jax.edits.language.zones import local_time, offset_at, own_zone_name, zones_named

_SECONDS = {"hours": HOUR, "minutes": MINUTE, "seconds": 1}
GAP_UNITS = ("days", "working days", "weeks", "whole months", "whole years", *_SECONDS)
_GAP_UNIT = rf"(?P<unit>{'|'.join(GAP_UNITS)}|business days|months|years)"
_ORDER = r"(?: , read as (?P<order><text>))?"
_LACK = "a date, a time or a zone is missing, or has two readings, such as day or month first"
_MOST_UNITS = 99_999  # that are added to a date
_ANY_DAY = datetime.date(2000, 1, 1)


def _order_words(order: str) -> str:
    return f", read as {order}" if order else ""


def _order_said(said: Said, slots: Slots) -> str:
    return read_order(slots.text(said["order"])) if said["order"] else ""


def time_of(text: str) -> int | None:
    """The text's only time. Unlike `read_time`, it takes no bare number for one."""
    return read_time(text) if len(find(Unit("time"), moment_of(text))) == 1 else None


def _date(text: str, order: str) -> datetime.date | None:
    """The text's only date."""
    return whole_date(text, order) if len(find(Unit("date"), text)) < 2 else None


def _on(date: datetime.date | None, seconds: int) -> datetime.datetime:
    midnight = datetime.datetime.combine(date or _ANY_DAY, datetime.time())
    return midnight + datetime.timedelta(seconds=seconds)


def _offset(name: str, date: datetime.date | None, seconds: int) -> datetime.timedelta | None:
    """Of a zone at a local time. With no date, only a zone with no summer time has one."""
    zones = zones_named(name)
    return offset_at(_on(date, seconds), zones) if date or _are_fixed(zones) else None


def _are_fixed(zones: Sequence[datetime.tzinfo]) -> bool:
    return all(zone.utcoffset(None) is not None for zone in zones)


def _seconds_between(texts: Sequence[str], dates: Sequence[datetime.date | None]) -> Decimal | None:
    (start, end), (first_day, last_day) = map(time_of, texts), dates
    if start is None or end is None:
        return None
    first_zone, last_zone = map(own_zone_name, texts)
    seconds = end - start
    # One abbreviation on both sides cancels out, whichever zone it means.
    if first_zone != last_zone or "/" in first_zone:
        before, after = _offset(first_zone, first_day, start), _offset(last_zone, last_day, end)
        if before is None or after is None:
            return None
        seconds -= int((after - before).total_seconds())
    if first_day and last_day:
        return Decimal((last_day - first_day).days * DAY + seconds)
    has_a_date = any(find(Unit("date"), moment_of(text)) for text in texts)
    return None if has_a_date else Decimal(seconds % DAY)


@dataclasses.dataclass(frozen=True)
class Gap(Across):
    """The time from one moment to another. Of two times with no date, the second comes later."""

    operands: tuple[Extract, ...]
    unit: str  # one of GAP_UNITS. Working days are Monday to Friday, and include both ends
    order: str = ""

    WORDINGS = (
        rf"(?:the )?(?:number of |count of )?{_GAP_UNIT} "
        rf"(?P<pair>from <operand> (?:to|until) <operand>|between <operand> and <operand>){_ORDER}",
        r"(?:the )?(?:time|difference|duration) "
        rf"(?P<pair>from <operand> to <operand>|between <operand> and <operand>) in {_GAP_UNIT}",
        rf"(?P<reversed><operand> minus <operand>)(?: ,)? in {_GAP_UNIT}",
    )
    SAMPLES = ("the days from column 1 to column 2", "the hours between column 1 and column 2")
    LACK = _LACK
    COST = 1.6
    COMPUTES = "number"

    def combine(self, texts: Sequence[str]) -> str | None:
        start, end = dates = [_date(text, self.order) for text in texts]
        if self.unit in _SECONDS:
            seconds = _seconds_between(texts, dates)
            return None if seconds is None else plain(ratio(seconds, Decimal(_SECONDS[self.unit])))
        if not start or not end:
            return None
        sign, (start, end) = (1 if start <= end else -1), sorted((start, end))
        months = 12 * (end.year - start.year) + end.month - start.month - (end.day < start.day)
        match self.unit:
            case "weeks":
                return plain(ratio(Decimal(sign * (end - start).days), Decimal(7)))
            case "working days":
                return str(sign * (int(np.busday_count(start, end)) + (end.weekday() < 5)))
            case "whole months":
                return str(sign * months)
            case "whole years":
                return str(sign * (months // 12))
        return str(sign * (end - start).days)

    def words(self, name: Naming) -> str:
        start, end = map(name, self.operands)
        return f"the {self.unit} from {start} to {end}{_order_words(self.order)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        other_words = {"business days": "working days"}
        other_words |= {"months": "whole months", "years": "whole years"}
        operands = slots.operands(said["pair"]) or slots.operands(said["reversed"])[::-1]
        return cls(operands, other_words.get(said["unit"], said["unit"]), _order_said(said, slots))

    def cost(self) -> float:
        return self.COST + 0.1 * bool(self.order) + 0.4 * (self.unit not in ("days", "hours"))

    def tags(self) -> Iterator[str]:
        yield from (f"gap in {self.unit}", f"order {self.order}")


@dataclasses.dataclass(frozen=True)
class Later(Across):
    """A date, moved by as many days or months as another cell says. It is written as 2021-03-14."""

    operands: tuple[Extract, ...]
    unit: str  # "days" or "months"; a month that is too short gives its last day
    order: str = ""

    WORDINGS = (rf"(?P<pair><operand> plus <operand>) (?P<unit>days|months){_ORDER}",)
    SAMPLES = ('column 1 plus column 2 days, written like "14 March 2021"',)
    LACK = "there is no clear date, or no whole number to add"
    COST = 1.2
    COMPUTES = "date"

    def combine(self, texts: Sequence[str]) -> str | None:
        date = _date(texts[0], self.order)
        unit = re.search(rf"(?i)(?:^net | ?{self.unit}?$)", texts[1])  # as in Net 30, or 30 days
        count = read_amount(texts[1].replace(unit[0], "") if unit else texts[1])
        if not date or count is None or abs(count) > _MOST_UNITS or count != int(count):
            return None
        try:
            if self.unit == "days":
                return (date + datetime.timedelta(days=int(count))).isoformat()
            year, month = divmod(12 * date.year + date.month - 1 + int(count), 12)
            day = min(date.day, calendar.monthrange(year, month + 1)[1])
            return datetime.date(year, month + 1, day).isoformat()
        except (OverflowError, ValueError):
            return None

    def words(self, name: Naming) -> str:
        date, count = map(name, self.operands)
        return f"{date} plus {count} {self.unit}{_order_words(self.order)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(slots.operands(said["pair"]), said["unit"], _order_said(said, slots))

    def cost(self) -> float:
        return self.COST + 0.1 * bool(self.order)


OWN, OF_A_COLUMN = "its own zone", "the zone in"
_ZONE = rf"<text>|utc|{OWN}|{OF_A_COLUMN} <operand>"


@dataclasses.dataclass(frozen=True)
class Rezoned(Across):
    """A moment in another time zone, with summer time. It is written as 2021-03-14 15:30:45."""

    operands: tuple[Extract, ...]  # the moment, and perhaps a cell that names a zone
    source: str  # a zone's name, OWN or OF_A_COLUMN; a zone in the moment's cell comes first
    target: str  # a zone's name or OF_A_COLUMN
    order: str = ""

    WORDINGS = (
        r"(?:(?:convert|move) )?(?:(?P<moment><operand>|(?:the )?time|it) )?"
        r"(?:(?:moved|converted) )?"
        rf"from (?P<source>{_ZONE}) to (?P<target>{_ZONE}){_ORDER}",
    )
    SAMPLES = ('the text moved from "UTC" to "America/New_York", written like "15:30"',)
    LACK = "there is no clear date and time, or its time zone is unknown or has two readings"
    COST = 1.8
    COMPUTES = "date"

    def combine(self, texts: Sequence[str]) -> str | None:
        source, target = (
            texts[1] if name == OF_A_COLUMN else name for name in (self.source, self.target)
        )
        date, seconds = _date(texts[0], self.order), time_of(texts[0])
        if seconds is None:
            return None
        offset = _offset(own_zone_name(texts[0]) or source, date, seconds)
        zones = zones_named(target)
        has_unclear_date = not date and read_date(texts[0], self.order or ORDERS[0])
        if offset is None or has_unclear_date or not (date or _are_fixed(zones)):
            return None
        try:
            local = local_time(_on(date, seconds) - offset, zones)
        except OverflowError:
            return None
        return f"{local:{'%Y-%m-%d ' if date else ''}%H:%M:%S}" if local else None

    def words(self, name: Naming) -> str:
        def zone(which: str) -> str:
            if which == OF_A_COLUMN:
                return f"{which} {name(self.operands[1])}"
            return which if which == OWN else quoted(which)

        moved = f"moved from {zone(self.source)} to {zone(self.target)}"
        return f"{name(self.operands[0])} {moved}{_order_words(self.order)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self | None:
        def zone(words: str) -> str:
            if words.startswith(OF_A_COLUMN):
                return OF_A_COLUMN
            return {OWN: OWN, "utc": "UTC"}.get(words) or slots.text(words)

        source, target = zone(said["source"]), zone(said["target"])
        named = [name for name in (source, target) if name not in (OWN, OF_A_COLUMN)]
        are_zones = all(name[:1].isalpha() and zones_named(name) for name in named)
        # Stretches of text and layouts of dates are also "from ... to ...".
        if not named or target == OWN or not are_zones:
            return None
        moment = slots.operands(said["moment"]) or slots.operands("text")
        others = slots.operands(f"{said['source']} , {said['target']}")
        return cls((*moment, *others), source, target, _order_said(said, slots))

    def cost(self) -> float:
        is_guessed = self.source not in (OWN, OF_A_COLUMN) and self.target != OF_A_COLUMN
        is_in_utc = "UTC" in (self.source, self.target)
        return self.COST + 0.1 * bool(self.order) + 0.8 * is_guessed + 0.5 * (not is_in_utc)

    def tags(self) -> Iterator[str]:
        for end, name in ("from", self.source), ("to", self.target):
            yield f"{end} {name if name in (OWN, OF_A_COLUMN, 'UTC') else 'a zone'}"
