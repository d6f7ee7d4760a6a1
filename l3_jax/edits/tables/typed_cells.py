"""Numbers, dates and truth values as the texts that rules work on, and back."""

import datetime
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from l3_jax.edits.language.cells import Cell
from l3_jax.edits.language.number_reading import read_amount, read_number

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_LARGEST_EXACT = 2**53
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def as_texts(values: Sequence[Any]) -> list[str]:
    """A column of midnights is one of dates."""
    moments = [value for value in values if isinstance(value, datetime.datetime)]
    has_times = any(moment.time() != datetime.time() for moment in moments)

    def as_text(value: Any) -> str:
        match value:
            case None:
                return ""
            case bool():
                return str(value).upper()
            case float() if value.is_integer() and abs(value) <= _LARGEST_EXACT:
                return str(int(value))  # as where a gap has made floats of a column of numbers
            case float():
                return f"{Decimal(f'{value + 0.0:.15g}'):f}"
            case datetime.datetime():
                return value.isoformat(" ", "seconds") if has_times else value.date().isoformat()
            case datetime.timedelta():
                minutes, seconds = divmod(abs(value) // datetime.timedelta(seconds=1), 60)
                fraction = f".{abs(value).microseconds:06}".rstrip(".0")
                sign = "-" if value.days < 0 else ""
                return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}{fraction}"
        return str(value)

    return list(map(as_text, values))


def as_cell(look: str, value: object) -> str:
    """A workbook's cell, from what it shows and the number, date, time or duration in it."""
    if not isinstance(value, float):
        # Its midnight is a time, if the format shows one.
        has_time = isinstance(value, datetime.datetime) and ":" in look
        moment = str(value) if has_time else as_texts([value])[0]
        return look if moment == look else Cell(look or moment, moment=moment)
    is_percentage = "%" in look
    (digits,) = as_texts([value * 100 if is_percentage else value])
    if read_amount(look) == Decimal(digits):
        return look
    return Cell(look or digits, number=digits + "%" * is_percentage)


def _as_number(text: str) -> int | float:
    number = read_number(text) if re.fullmatch(r"-?[\d,]*\.?\d+(?:[eE][-+]?\d+)?", text) else None
    if number is None:
        raise ValueError(text)
    return int(number) if number == number.to_integral_value() else float(number)


def _as_truth(text: str) -> bool:
    return bool(["FALSE", "TRUE"].index(text))


def _as_duration(text: str) -> datetime.timedelta:
    hours, minutes, seconds = map(float, text.removeprefix("-").split(":"))
    duration = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return -duration if text.startswith("-") else duration


def parser(examples: Sequence[Any], texts: Sequence[str], may_guess: bool) -> Callable[[str], Any]:
    """From a rule's text to the type of the examples. It raises ValueError for any other text."""
    made = list(filter(None, texts))
    if not examples and may_guess and all(map(_PLAIN_NUMBER.fullmatch, made)):
        return _as_number
    if not examples and may_guess and all(map(_ISO_DATE.fullmatch, made)):
        return datetime.date.fromisoformat
    match examples[0] if examples else "":
        case bool():
            return _as_truth
        case int() | float():
            return _as_number
        case Decimal():
            return lambda text: Decimal(str(_as_number(text)))
        case datetime.datetime(tzinfo=zone):
            return lambda text: _in_zone(datetime.datetime.fromisoformat(text), zone)
        case datetime.date():
            return datetime.date.fromisoformat
        case datetime.time():
            return datetime.time.fromisoformat
        case datetime.timedelta():
            return _as_duration
    return str


def _in_zone(moment: datetime.datetime, zone: datetime.tzinfo | None) -> datetime.datetime:
    return moment.astimezone(zone) if moment.tzinfo and zone else moment.replace(tzinfo=zone)
