"""Dates and times that take a second value: another date, a number of days, or a time zone."""

import calendar
import dataclasses
import datetime
import functools
import itertools
import re
import zoneinfo
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Self

import numpy as np

from l3_jax.edits.candidates.dates import add_layouts
from l3_jax.edits.candidates.numbers import CLOCK_PARTS, add_computed
from l3_jax.edits.candidates.pool import Pool
from l3_jax.edits.english.date_samples import read_order
from l3_jax.edits.english.names import quoted
from l3_jax.edits.language.construct import Across, Naming, Said, Slots
from l3_jax.edits.language.date_reading import ORDERS, TIME, read_date, read_offset, read_time
from l3_jax.edits.language.dates import DAY, HOUR, MINUTE, whole_date
from l3_jax.edits.language.numbers import Number, plain, ratio
from l3_jax.edits.language.rules import Extract, across
from l3_jax.edits.language.selections import nth
from l3_jax.edits.language.units import Unit, find

_SECONDS = {"hours": HOUR, "minutes": MINUTE, "seconds": 1}
_GAP_UNITS = ("days", "working days", "weeks", "whole months", "whole years", *_SECONDS)
_GAP_UNIT = rf"(?P<unit>{'|'.join(_GAP_UNITS)}|business days|months|years)"
_ORDER = r"(?: , read as (?P<order><text>))?"
_LACK = "a date or a time is missing, or could have its day or its month first"


def _order_words(order: str) -> str:
    return f", read as {order}" if order else ""


def _order_said(said: Said, slots: Slots) -> str:
    return read_order(slots.text(said["order"])) if said["order"] else ""


def _time(text: str) -> int | None:
    """Unlike `read_time`, it takes no bare number for a time."""
    return read_time(text) if TIME.search(text) else None


def _dated(pool: Pool) -> Iterator[tuple[Extract, str]]:
    """Each column in which every example has a whole date, with each order that reads them."""
    for column, cells in pool.columns():
        has_order = any(re.search(r"(?<!\d)\d\d?[-/.]\d\d?[-/.]\d\d", cell) for cell in cells)
        for order in ("", *ORDERS[:2]) if has_order else ("",):
            if all(find(Unit("date"), cell) and whole_date(cell, order) for cell in cells):
                yield column, order


@dataclasses.dataclass(frozen=True)
class Gap(Across):
    """The time from one moment to another. Of two times with no date, the second comes later."""

    operands: tuple[Extract, ...]
    unit: str  # one of _GAP_UNITS. Working days are Monday to Friday, and include both ends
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

    def combine(self, texts: Sequence[str]) -> str | None:
        start, end = (whole_date(text, self.order) for text in texts)
        if self.unit in _SECONDS:
            seconds = self._seconds(texts, (end - start).days if start and end else None)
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

    def _seconds(self, texts: Sequence[str], days: int | None) -> Decimal | None:
        (start, end), (first_offset, last_offset) = map(_time, texts), map(read_offset, texts)
        if start is None or end is None or (first_offset is None) != (last_offset is None):
            return None
        seconds = end - (last_offset or 0) - start + (first_offset or 0)
        if days is not None:
            return Decimal(days * DAY + seconds)
        has_a_date = any(find(Unit("date"), text) for text in texts)
        return None if has_a_date else Decimal(seconds % DAY)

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

    @classmethod
    def offer(cls, pool: Pool) -> None:
        places = list(_dated(pool))
        dated = {column for column, _ in places}
        for column, cells in pool.columns():
            kind = Unit("date" if column in dated else "time")
            orders = [order for place, order in places if place == column] or [""]
            if all(len(find(kind, cell)) > 1 for cell in cells):
                places += [(column.then(nth(kind, n)), order) for n in (1, -1) for order in orders]
            elif column not in dated and all(TIME.search(cell) for cell in cells):
                places.append((column, ""))
        for (start, order), (end, other_order) in itertools.permutations(places[:12], 2):
            if start == end or order != other_order or bool(start.steps) != bool(end.steps):
                continue
            for unit in _GAP_UNITS:
                more = {"days": [Number(plus=Decimal(1))], "minutes": CLOCK_PARTS}.get(unit, ())
                add_computed(pool, across(cls((start, end), unit, order)), more)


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

    def combine(self, texts: Sequence[str]) -> str | None:
        date, count = (
            whole_date(texts[0], self.order),
            re.fullmatch(r"\D*?(-?\d{1,5})\D*", texts[1]),
        )
        if not date or not count:
            return None
        try:
            if self.unit == "days":
                return (date + datetime.timedelta(days=int(count[1]))).isoformat()
            year, month = divmod(12 * date.year + date.month - 1 + int(count[1]), 12)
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

    @classmethod
    def offer(cls, pool: Pool) -> None:
        if len(pool.rows[0]) == 1 or not all(find(Unit("date"), text) for text in pool.outputs):
            return
        for (date, order), (count, _), unit in itertools.product(
            _dated(pool), pool.columns(), ("days", "months")
        ):
            add_layouts(pool, across(cls((date, count), unit, order)))


# The search tries these. Their abbreviations are read too, and the first zone to have one keeps it.
_USUAL_ZONES = (
    "UTC America/New_York America/Los_Angeles America/Chicago America/Denver Europe/London "
    "Europe/Paris Europe/Athens Asia/Kolkata Asia/Shanghai Asia/Tokyo Australia/Sydney "
    "Pacific/Auckland America/Sao_Paulo Asia/Dubai Europe/Moscow Asia/Hong_Kong Asia/Seoul"
).split()
_MOST_PAIRS = 4  # of zones that fit


@functools.cache
def _zone_names() -> dict[str, str | datetime.timedelta]:
    """A zone's key for each of its names and cities, and an offset for each abbreviation."""
    keys = sorted(zoneinfo.available_timezones())
    names: dict[str, str | datetime.timedelta] = {key.casefold(): key for key in keys}
    for key in keys:
        if "/" in key and not key.startswith("Etc"):
            names.setdefault(key.rpartition("/")[2].replace("_", " ").casefold(), key)
    for key, month in itertools.product(reversed(_USUAL_ZONES), (1, 7)):
        when = datetime.datetime(2024, month, 15, tzinfo=zoneinfo.ZoneInfo(key))
        names[str(when.tzname()).casefold()] = when.utcoffset() or datetime.timedelta()
    return names


def _zone(name: str) -> datetime.tzinfo | None:
    """By a name such as Europe/Paris, Paris, CET or +01:00."""
    if name in _USUAL_ZONES:
        return zoneinfo.ZoneInfo(name)
    if (seconds := read_offset(f"00:00:00 {name}")) is not None:
        return datetime.timezone(datetime.timedelta(seconds=seconds))
    found = _zone_names().get(name.casefold())
    if found is None:
        return None
    return zoneinfo.ZoneInfo(found) if isinstance(found, str) else datetime.timezone(found)


def _own_zone(text: str) -> datetime.tzinfo | None:
    if (seconds := read_offset(text)) is not None:
        return datetime.timezone(datetime.timedelta(seconds=seconds))
    time = TIME.search(text)
    named = re.match(r"\.? ?\(?([A-Z]{3,4}\b|\w+/[\w/]+)", text[time.end() :]) if time else None
    return _zone(named[1]) if named else None


_OWN, _OF_A_COLUMN = "its own zone", "the zone in"
_ZONE = rf"<text>|utc|{_OWN}|{_OF_A_COLUMN} <operand>"


@dataclasses.dataclass(frozen=True)
class Rezoned(Across):
    """A moment in another time zone, with summer time. It is written as 2021-03-14 15:30:45."""

    operands: tuple[Extract, ...]  # the moment, and perhaps a cell that names a zone
    source: str  # a zone's name, _OWN or _OF_A_COLUMN
    target: str  # a zone's name or _OF_A_COLUMN
    order: str = ""

    WORDINGS = (
        r"(?:(?:convert|move) )?(?:(?P<moment><operand>|(?:the )?time|it) )?"
        r"(?:(?:moved|converted) )?"
        rf"from (?P<source>{_ZONE}) to (?P<target>{_ZONE}){_ORDER}",
    )
    SAMPLES = ('the text moved from "UTC" to "America/New_York", written like "15:30"',)
    LACK = "there is no clear date and time, or its time zone is not known"
    COST = 1.8

    def combine(self, texts: Sequence[str]) -> str | None:
        source, target = (self._named(name, texts) for name in (self.source, self.target))
        date, seconds = whole_date(texts[0], self.order), _time(texts[0])
        if source is None or target is None or seconds is None:
            return None
        needs_date = any(zone.utcoffset(None) is None for zone in (source, target))
        if not date and (needs_date or read_date(texts[0], self.order or ORDERS[0])):
            return None
        midnight = datetime.datetime.combine(date or datetime.date(2000, 1, 1), datetime.time())
        local = (midnight + datetime.timedelta(seconds=seconds)).replace(tzinfo=source)
        try:
            return f"{local.astimezone(target):{'%Y-%m-%d ' if date else ''}%H:%M:%S}"
        except OverflowError:
            return None

    @staticmethod
    def _named(name: str, texts: Sequence[str]) -> datetime.tzinfo | None:
        if name == _OWN:
            return _own_zone(texts[0])
        return _zone(texts[1] if name == _OF_A_COLUMN else name)

    def words(self, name: Naming) -> str:
        def zone(which: str) -> str:
            if which == _OF_A_COLUMN:
                return f"{which} {name(self.operands[1])}"
            return which if which == _OWN else quoted(which)

        moved = f"moved from {zone(self.source)} to {zone(self.target)}"
        return f"{name(self.operands[0])} {moved}{_order_words(self.order)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self | None:
        def zone(words: str) -> str:
            if words.startswith(_OF_A_COLUMN):
                return _OF_A_COLUMN
            return {_OWN: _OWN, "utc": "UTC"}.get(words) or slots.text(words)

        source, target = zone(said["source"]), zone(said["target"])
        named = [name for name in (source, target) if name not in (_OWN, _OF_A_COLUMN)]
        # Stretches of text and layouts of dates are also "from ... to ...".
        if not named or target == _OWN or not all(n[:1].isalpha() and _zone(n) for n in named):
            return None
        moment = slots.operands(said["moment"]) or slots.operands("text")
        others = slots.operands(f"{said['source']} , {said['target']}")
        return cls((*moment, *others), source, target, _order_said(said, slots))

    def cost(self) -> float:
        is_guessed = self.source not in (_OWN, _OF_A_COLUMN) and self.target != _OF_A_COLUMN
        is_in_utc = "UTC" in (self.source, self.target)
        return self.COST + 0.1 * bool(self.order) + 0.8 * is_guessed + 0.5 * (not is_in_utc)

    def tags(self) -> Iterator[str]:
        for end, name in ("from", self.source), ("to", self.target):
            yield f"{end} {name if name in (_OWN, _OF_A_COLUMN, 'UTC') else 'a zone'}"

    @classmethod
    def offer(cls, pool: Pool) -> None:
        shown = list(map(_time, pool.outputs))
        if None in shown or len(pool.rows) < 2:
            return
        dated = list(_dated(pool))
        for moment, cells in pool.columns():
            times = list(map(_time, cells))
            if None in times or times == shown:
                continue
            for order in [order for column, order in dated if column == moment] or [""]:
                pieces = (across(step) for step in cls._guesses(pool, moment, order))
                fitting = (piece for piece in pieces if _shows(piece, pool))
                for piece in itertools.islice(fitting, _MOST_PAIRS):
                    add_layouts(pool, piece)

    @classmethod
    def _guesses(cls, pool: Pool, moment: Extract, order: str) -> Iterator[Self]:
        first = moment.apply(pool.rows[0]) or ""
        for column, cells in pool.columns():
            if column != moment and len(cells[0]) < 40 and all(map(_zone, cells)):
                yield cls((moment, column), "UTC", _OF_A_COLUMN, order)
                yield from (cls((moment, column), _OF_A_COLUMN, z, order) for z in _USUAL_ZONES)
        if _own_zone(first):
            yield from (cls((moment,), _OWN, zone, order) for zone in _USUAL_ZONES)
        elif whole_date(first, order):
            pairs = sorted(itertools.permutations(_USUAL_ZONES, 2), key=lambda p: "UTC" not in p)
            yield from (cls((moment,), source, target, order) for source, target in pairs)


def _shows(piece: Extract, pool: Pool) -> bool:
    """Whether every output has the piece's time, to the minute."""
    for row, output in zip(pool.rows, pool.outputs, strict=True):
        made = _time(piece.apply(row) or "")
        if made is None or made // MINUTE != (_time(output) or 0) // MINUTE:
            return False
    return True
