"""Finding a date or a time of day in text, however it is written."""

import datetime
import functools
import re
from decimal import Decimal
from typing import NamedTuple

from l3_jax.edits.language.calendar_names import month_number

ORDERS = ("day/month/year", "month/day/year", "year/month/day")
# Moments that are given as one number: from when it counts, and the seconds in its unit.
COUNTS = {
    "a serial number": (datetime.datetime(1899, 12, 30), 86400),  # as spreadsheets store dates
    "Unix time": (datetime.datetime(1970, 1, 1), 1),
}
NOTATIONS = (*ORDERS, "year/day/month", "year/day", *COUNTS)
_FIRST_SHORT_YEAR = 1940  # two digits stand for 1940 to 2039

_HALF = r"\s?(?P<half>[ap])\.?m(?![^\W\d_])"
TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)"
    r"(?:(?:[:h]|\.(?=\d\d\s?[ap]\.?m))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)"
    rf"|(?=\s?[ap]\.?m(?![^\W\d_])))(?:{_HALF})?",
    re.IGNORECASE,
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?(?![\d:])"
_NAME = r"(?<![^\W\d_])(?P<month>[^\W\d_]{3,})(?![^\W\d_])"
_YEAR = r"'?(?P<year>\d{4}|\d\d)(?![\d:])"
_GAP = r"[-/., ]{0,3}(?:of |de )?"
_WITH_NAME = [
    re.compile(rf"(?<![\d:])(?=(?P<date>{pattern}))", re.IGNORECASE)
    for pattern in (
        rf"(?P<year>\d{{4}}){_GAP}{_NAME}{_GAP}{_DAY}",
        rf"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}(?: \d\d:\d\d:\d\d(?: [A-Z]{{3}})?)?{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}{_GAP}{_NAME}",
        rf"{_NAME}{_GAP}{_DAY}",
        rf"^{_NAME}\.?$",
    )
]
_IN_FIGURES = re.compile(
    r"(?<![\d:])(?<!\d\.)(\d{4}|\d\d?)"
    r"(?:([-/.]) ?(\d\d?)\2|[年년] ?(\d\d?)[月월]) ?(\d{4}|\d\d?)(?!\d)"
)
_BARE_TIME = re.compile(  # "930", "9.30", "093000", or the end of "20210314T0930"
    r"^(\d\d?)(?:\.?(\d\d)|(\d\d)(\d\d))?$|(?<!\d)\d{8}[T_ -]?(\d\d)(\d\d)(\d\d)?(?!\d)"
)
_LETTER = re.compile(r"[^\W\d_]{3}")


class Date(NamedTuple):
    """What is known of a date. "March 2021" has no day."""

    year: int | None = None
    month: int | None = None
    day: int | None = None


def date_spans(text: str) -> list[tuple[int, int]]:
    """Where the text has a whole date: a day, a month and a year."""
    spans = [match.span() for match in _IN_FIGURES.finditer(text)]
    for pattern in _WITH_NAME[:3]:
        spans += [
            match.span("date") for match in pattern.finditer(text) if month_number(match["month"])
        ]
    apart: list[tuple[int, int]] = []
    reached = 0
    for start, end in sorted(spans):
        if start >= reached:
            apart.append((start, end))
            reached = end
    return apart


@functools.lru_cache(maxsize=4096)
def read_time(text: str) -> int | None:
    """The first time of day in the text, in seconds from midnight. "930" alone is 9:30."""
    if bare := _BARE_TIME.search(text):
        text = ":".join([*filter(None, bare.groups()), "00"][:3])
    match = TIME.search(text)
    if not match:
        return None
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    if match["half"] and hour <= 12:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    if hour > 23 or minute > 59 or second > 59:
        return None
    return 3600 * hour + 60 * minute + second


def read_count(text: str, notation: str) -> tuple[Date | None, int | None]:
    """The date and the time of day that a number stands for, in one of COUNTS."""
    start, unit = COUNTS[notation]
    count = re.fullmatch(r"\d{1,10}(?:\.\d{1,20})?", text)
    try:
        when = start + datetime.timedelta(seconds=round(Decimal(text) * unit)) if count else None
    except OverflowError:
        when = None
    if when is None:
        return None, None
    return Date(when.year, when.month, when.day), 3600 * when.hour + 60 * when.minute + when.second


@functools.lru_cache(maxsize=4096)
def read_date(text: str, order: str) -> Date | None:
    """The first date in the text. `order` settles figures such as 03/04/21.

    With no order, such a date is read only if day first and month first cannot differ.
    """
    if not order:
        readings = {read_date(text, tried) for tried in ORDERS[:2]} - {None}
        return readings.pop() if len(readings) == 1 else None
    if order == "year/day":
        return _from_day_of_year(text)
    if match := _IN_FIGURES.search(text):
        return _from_figures([match[1], match[3] or match[4], match[5]], order)
    if _LETTER.search(text):
        for pattern in _WITH_NAME:
            for match in pattern.finditer(text):
                if month := month_number(match["month"]):
                    found = match.groupdict()
                    return _checked(found.get("year"), str(month), found.get("day"))
    return _from_figures(re.findall(r"\d+", TIME.sub(" ", text)), order)


def _from_day_of_year(text: str) -> Date | None:
    match = re.fullmatch(r"\D*([1-8]\d{3})\D?(\d{1,3})\D*", text)
    if not match:
        return None
    year = int(match[1])
    date = datetime.date(year, 1, 1) + datetime.timedelta(days=int(match[2]) - 1)
    return Date(year, date.month, date.day) if date.year == year else None


def _from_figures(figures: list[str], order: str) -> Date | None:
    fields = order.split("/")
    match [len(figure) for figure in figures]:
        case [8 | 12 | 14, _, *_] | [12 | 14]:  # with a time after it
            return _from_figures([figures[0][:8]], order)
        case [4, _, _] if order != "year/day/month":
            return _checked(*figures)
        case [_, _, _]:
            return _checked(**dict(zip(fields, figures, strict=True)))
        case [4, _]:
            return _checked(*figures) or _from_day_of_year(" ".join(figures))
        case [_, 4]:
            return _checked(*reversed(figures))
        case [_, _]:
            fields.remove("year")
            return _checked(**dict(zip(fields, figures, strict=True)))
        case [8]:
            (run,) = figures
            year_first = _checked(run[:4], run[4:6], run[6:])
            return _from_figures([run[:2], run[2:4], run[4:]], order) or year_first
        case [6]:
            return _from_figures(re.findall("..", figures[0]), order)
        case [4]:
            return _checked(year=figures[0])
        case [1] | [2]:
            return _checked(month=figures[0])
    return None


def _checked(
    year: str | None = None, month: str | None = None, day: str | None = None
) -> Date | None:
    """The date, if the calendar has it."""
    if len(month or "") > 2 or len(day or "") > 2 or len(year or "00") not in (2, 4):
        return None
    date = Date(*(int(figure) if figure else None for figure in (year, month, day)))
    if year and len(year) == 2:
        date = date._replace(year=_FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100)
    if 0 in date or (date.year or 2000) < 1000:
        return None
    try:
        datetime.date(date.year or 2000, date.month or 1, date.day or 1)
    except ValueError:
        return None
    return date
