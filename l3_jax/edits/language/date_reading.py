"""Finding a date or a time of day in text, however it is written."""

import datetime
import functools
import re
from decimal import Decimal
from typing import NamedTuple

from l3_jax.edits.language.calendar_names import is_weekday, month_number
from l3_jax.edits.language.cells import Cell, moment_of

ORDERS = ("day/month/year", "month/day/year", "year/month/day")
# Moments that are given as one number: from when it counts, and the seconds in its unit.
COUNTS = {
    "a serial number": (datetime.datetime(1899, 12, 30), 86400),  # as spreadsheets store dates
    "Unix time": (datetime.datetime(1970, 1, 1), 1),
}
NOTATIONS = (*ORDERS, "year/day", *COUNTS)
_FIRST_SHORT_YEAR = 1940  # two digits stand for 1940 to 2039

_HALF = r"\s?(?P<half>[ap])\.?m(?![^\W\d_])"
TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)"
    r"(?:(?:[:h]|\.(?=\d\d\s?[ap]\.?m))(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)"
    rf"|(?=\s?[ap]\.?m(?![^\W\d_])))(?:{_HALF})?",
    re.IGNORECASE,
)
# It follows a time directly. A bare dash after minutes is more likely a range, as in 9:00-11:00.
_OFFSET = re.compile(
    r" ?(?:(?:(?:UTC|GMT) ?)?\+|(?:(?:UTC|GMT) ?|(?<= )|(?<=:\d\d:\d\d)|(?<=T\d\d:\d\d)|(?<=\d{3})"
    r"|(?<=\.\d)|(?<=\.\d\d))(?P<west>[-−–]))"
    r"(?P<hours>0\d|1[0-4]|\d(?!\d))(?::?(?P<minutes>00|30|45))?(?![\w:]| ?(?i:[ap]\.?m\b))"
    r"| ?(?:Z|UTC|GMT)(?!\w| ?[-+−–] ?\d)"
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
        rf"{_NAME}{_GAP}{_DAY}(?: \d\d:\d\d:\d\d(?: [A-Z]{{3}}| [-+]\d{{4}})?)?{_GAP}{_YEAR}",
        rf"{_NAME}{_GAP}(?P<year>\d{{4}})(?!\d)",
        rf"{_DAY}{_GAP}{_NAME}",
        rf"{_NAME}{_GAP}{_DAY}",
        rf"^{_NAME}\.?$",
    )
]
_IN_FIGURES = re.compile(
    r"(?<![\d:])(?<!\d\.)(\d{4}|\d\d?)"
    r"(?:([-/.]) ?(\d\d?)\2|[年년] ?\d\d?[月월]) ?(\d{4}|\d\d?)(?!\d)"
)
_BARE_TIME = re.compile(  # "930", "9.30", "093000", or the end of "20210314T0930"
    r"^(\d\d?)(?:\.?(\d\d)|(\d\d)(\d\d))?$|(?<!\d)\d{8}[T_ -]?(\d\d)(\d\d)(\d\d)?(?!\d)"
)
_WITH_UNITS = re.compile(  # in Chinese, Japanese and Korean, where each figure names its field
    r"(?<!\d)(?:(?P<year>\d+)[年년] ?)?(?P<month>\d+)[月월](?: ?(?P<day>\d\d?)(?![\d:]))?"
)
_WORD = re.compile(r"[^\W\d_]+")
_LABEL = re.compile(r"^\D*: ")  # as in "Due: 3/2021"
# With no word between them, or with the same one twice, as in "5 de 3 de 2021".
_THREE_FIGURES = re.compile(r"(?<!\d)\d+(?:[\W_]+\d+[\W_]+|(\D+)\d+\1)\d")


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


def time_spans(text: str) -> list[tuple[int, int]]:
    """Where the text has a time of day. The 05:00 of an offset from UTC is none."""
    spans, reached = [], 0
    for match in TIME.finditer(text):
        if match.start() >= reached:
            spans.append(match.span())
            reached = (_OFFSET.match(text, match.end()) or match).end()
    return spans


@functools.lru_cache(maxsize=4096)
def read_offset(text: str) -> int | None:
    """By how many seconds the first time in the text is ahead of UTC, if the text says so."""
    text = moment_of(text)
    time = _BARE_TIME.search(text) or TIME.search(text)
    offset = _OFFSET.match(text, time.end()) if time else None
    if not offset:
        return None
    seconds = 3600 * int(offset["hours"] or 0) + 60 * int(offset["minutes"] or 0)
    return -seconds if offset["west"] else seconds


@functools.lru_cache(maxsize=4096)
def read_time(text: str) -> int | None:
    """The first time of day in the text, in seconds from midnight. "930" alone is 9:30."""
    text = moment_of(text)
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
    text = text.number if isinstance(text, Cell) and text.number else text
    if not re.fullmatch(r"\d{1,10}(?:\.\d{1,20})?", text):
        return None, None
    count, is_serial = Decimal(text), notation == "a serial number"
    if is_serial and 1 <= count < 60:  # spreadsheets count a 29 February 1900, which never was
        count += 1
    try:
        when = start + datetime.timedelta(seconds=round(count * unit))
    except OverflowError:
        return None, None
    date = Date() if is_serial and count < 1 else Date(when.year, when.month, when.day)
    return date, 3600 * when.hour + 60 * when.minute + when.second


@functools.lru_cache(maxsize=1 << 17)  # a century has 36,525 days, and a table repeats them
def read_date(text: str, order: str) -> Date | None:
    """The first date in the text. `order` settles figures such as 03/04/21.

    With no order, such a date is read only if day first and month first cannot differ.
    """
    text = moment_of(text)
    if not order:
        readings = {read_date(text, tried) for tried in ORDERS[:2]} - {None}
        return readings.pop() if len(readings) == 1 else None
    if order == "year/day":
        return _from_day_of_year(text)
    match = _IN_FIGURES.search(text)
    if match and match[3]:
        return _from_figures([match[1], match[3], match[4]], order)
    if match := _WITH_UNITS.search(text):
        return _checked(**match.groupdict())
    if _WORD.search(text):
        for pattern in _WITH_NAME:
            for match in pattern.finditer(text):
                if month := month_number(match["month"]):
                    found = match.groupdict()
                    return _checked(found.get("year"), str(month), found.get("day"))
    return _from_loose_figures(text, order)


def valid_orders(text: str) -> frozenset[str]:
    """Those of ORDERS in which the text has a whole date that the calendar has.

    There is none for 2021-25-12, 31/02/2021 or March 2021.
    """
    return frozenset(order for order in ORDERS if is_valid_date(text, order))


def is_valid_date(text: str, order: str) -> bool:
    """Whether the text, read in this order, has a whole date that the calendar has."""
    date = read_date(text, order)
    return date is not None and None not in date


def _from_loose_figures(text: str, order: str) -> Date | None:
    """The date that a text's figures give, unless a word among them may be its month."""
    if time := TIME.search(text):
        end = (_OFFSET.match(text, time.end()) or time).end()
        text = TIME.sub(" ", f"{text[: time.start()]} {text[end:]}")
    figures = re.findall(r"\d+", text)
    if not figures:
        return None
    is_one_run = len(figures[0]) >= (4 if len(figures) == 1 else 8)  # a year, or a whole date
    is_plain = is_one_run or _THREE_FIGURES.search(text)
    if is_plain or all(map(is_weekday, _WORD.findall(_LABEL.sub("", text)))):
        return _from_figures(figures, order)
    return None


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
        case [4, _, _]:
            return _checked(*figures)
        case [_, _, _]:
            return _checked(**dict(zip(fields, figures, strict=True)))
        case [4, 3]:
            return _from_day_of_year(" ".join(figures))
        case [4, _]:
            return _checked(*figures)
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
