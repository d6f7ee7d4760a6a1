"""Patterns such as "{D} {MMMM} {YYYY}", in which a date or a time is written."""

import datetime
import functools
import re
from collections.abc import Callable

from l3_jax.edits.language.calendar_names import names
from l3_jax.edits.language.date_reading import (
    Date,
    read_date,
)
from l3_jax.edits.language.names import ordinal_suffix

MINUTE, HOUR, DAY = 60, 3600, 86400
# What each field of a pattern shows. A pattern has at most one field of each kind.
FIELD_KINDS = {
    **dict.fromkeys(("YYYY", "YY"), "year"),
    **dict.fromkeys(("MMMM", "LLLL", "MMM", "MM", "M"), "month"),
    **dict.fromkeys(("DD", "D", "Do"), "day"),
    **dict.fromkeys(("dddd", "ddd"), "weekday"),
    "Q": "quarter",
    "W": "week",
    "DDD": "day of the year",
    **dict.fromkeys(("HH", "H", "hh", "h"), "hour"),
    **dict.fromkeys(("mm", "m"), "minute"),
    **dict.fromkeys(("ss", "s"), "second"),
    **dict.fromkeys(("A", "a"), "half"),
}
TIME_KINDS = frozenset({"hour", "minute", "second", "half"})
_NEEDS = {"year": {"year"}, "month": {"month"}, "day": {"day"}, "quarter": {"month"}}
_OF_A_WEEK, _THURSDAY = {"year", "week"}, 3
_FIELD = re.compile(r"\{(\w+)\}")


_FIGURES: dict[str, Callable[[datetime.datetime], object]] = {
    "YYYY": lambda when: when.year,
    "YY": lambda when: f"{when.year % 100:02}",
    "MM": lambda when: f"{when.month:02}",
    "M": lambda when: when.month,
    "DD": lambda when: f"{when.day:02}",
    "D": lambda when: when.day,
    "Do": lambda when: f"{when.day}{ordinal_suffix(when.day)}",
    "Q": lambda when: (when.month + 2) // 3,
    "W": lambda when: when.isocalendar().week,
    "DDD": lambda when: when.timetuple().tm_yday,
    "HH": lambda when: f"{when.hour:02}",
    "H": lambda when: when.hour,
    "hh": lambda when: f"{when.hour % 12 or 12:02}",
    "h": lambda when: when.hour % 12 or 12,
    "mm": lambda when: f"{when.minute:02}",
    "m": lambda when: when.minute,
    "ss": lambda when: f"{when.second:02}",
    "s": lambda when: when.second,
    "A": lambda when: "AM" if when.hour < 12 else "PM",
    "a": lambda when: "am" if when.hour < 12 else "pm",
}


def write_field(field: str, when: datetime.datetime, language: str) -> str:
    """One field of a moment, such as "Mar" for MMM."""
    if field in _FIGURES:
        return str(_FIGURES[field](when))
    index = when.weekday() if FIELD_KINDS[field] == "weekday" else when.month - 1
    return names(field, language)[index]


def write_pattern(pattern: str, when: datetime.datetime, language: str) -> str:
    """A moment in a pattern such as "{D} {MMMM} {YYYY}". Beside a week stands the week's year."""
    if "{W}" in pattern and {FIELD_KINDS[field] for field in fields_of(pattern)} <= _OF_A_WEEK:
        when += datetime.timedelta(days=_THURSDAY - when.weekday())  # which is always in that year
    return _FIELD.sub(lambda field: write_field(field[1], when, language), pattern)


def whole_date(text: str, order: str) -> datetime.date | None:
    """The text's first date, if that has a day, a month and a year."""
    year, month, day = read_date(text, order) or Date()
    return datetime.date(year, month, day) if year and month and day else None


def fields_of(pattern: str) -> list[str]:
    """The fields of a pattern, in order."""
    return _FIELD.findall(pattern)


@functools.lru_cache(maxsize=4096)
def needs_of(pattern: str) -> frozenset[str]:
    """Which of "year", "month", "day" and "time" a cell must give to be written in a pattern."""
    needs: set[str] = set()
    for field in fields_of(pattern):
        kind = FIELD_KINDS[field]
        needs |= {"time"} if kind in TIME_KINDS else _NEEDS.get(kind, set(Date._fields))
    return frozenset(needs)
