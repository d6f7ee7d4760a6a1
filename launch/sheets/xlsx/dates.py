"""One section of a number format, for a date, a time or a duration. Each is a count of days."""

import datetime
import itertools
import locale
import re
from collections.abc import Mapping, Sequence
from typing import Any

from launch.sheets.xlsx.format_codes import Section, Token, UnknownFormat

_DATE_CODE = re.compile(r"\[?[ymdhs]+\]?|am/pm|a/p")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
_FIRST_TRUE_SERIAL = 60  # Excel counts a 29 February 1900, so the days before it are one off
_FIRST_SHORT_YEAR = 1940  # two digits stand for one of the hundred years from this one
_NAME_WIDTHS: Mapping[int, Any] = {3: "abbreviated", 4: "wide", 5: "narrow"}
_SYSTEM_LOCALES = ("", "f800", "f400", "x-sysdate", "x-systime")  # whatever the reader's is
_GENITIVE_LOCALES = {"fc19": "ru", "fc22": "uk"}


def is_date(section: Section) -> bool:
    """Whether the section shows a date, a time or a duration."""
    return any(map(_DATE_CODE.fullmatch, section.codes))


def serial_of(moment: datetime.datetime, is_1904: bool) -> float:
    """The number that a workbook stores for a moment."""
    days = (moment - _epoch(is_1904)) / datetime.timedelta(days=1)
    return days - 1 if not is_1904 and 1 < days < _FIRST_TRUE_SERIAL + 1 else days


def _epoch(is_1904: bool) -> datetime.datetime:
    return datetime.datetime(1904, 1, 1) if is_1904 else datetime.datetime(1899, 12, 30)


class DateFormat:
    """Shows a count of days under a section, and reads it back."""

    def __init__(self, section: Section, is_1904: bool) -> None:
        self._fields, self._is_1904 = _fields_of(section.tokens), is_1904
        codes = [code for code, _ in self._fields]
        self._has_twelve_hours = "am/pm" in codes or "a/p" in codes
        self._is_duration = any(code.startswith("[") for code in codes)
        self._ticks = 10 ** max((len(code) for code in codes if code.startswith("0")), default=0)
        self._names = {
            code: _names(code, section.locale) for code in codes if code[:3] in ("mmm", "ddd")
        }

    def show(self, days: float) -> str:
        """As a spreadsheet does, it shows # signs for a date past the year 9999."""
        sign = "-" if days < 0 and self._is_duration else ""
        days = self._counted_truly(days)
        try:
            ticks = round((-days if sign else days) * _DAY * self._ticks)
            seconds, ticks = divmod(ticks, self._ticks)
            moment = _epoch(self._is_1904) + datetime.timedelta(seconds=seconds)
        except OverflowError:
            return "########"
        return sign + "".join(
            [self._show(code, moment, seconds, ticks) if code else t for code, t in self._fields]
        )

    def value_of(self, days: float) -> datetime.datetime | datetime.time | datetime.timedelta:
        """To the second. Raises OverflowError past the year 9999."""
        span = datetime.timedelta(seconds=round(self._counted_truly(days) * _DAY))
        if self._is_duration:
            return span
        moment = _epoch(self._is_1904) + span
        # Sums of times pass a day or two, and are no dates of 1900.
        shows_a_date = any(code[:1] in ("y", "m", "d") for code, _ in self._fields)
        return moment if shows_a_date or days > _FIRST_TRUE_SERIAL else moment.time()

    def _counted_truly(self, days: float) -> float:
        """Spreadsheets count a 29 February 1900, which never was."""
        is_before = not self._is_1904 and not self._is_duration and 1 <= days < _FIRST_TRUE_SERIAL
        return days + is_before

    def _show(self, code: str, moment: datetime.datetime, seconds: int, ticks: int) -> str:
        if code in self._names:
            return self._names[code][moment.month if code[0] == "m" else moment.weekday()]
        match code[0]:
            case "y":
                # Two digits of a birthday in 1935 would be read as 2035.
                is_short = len(code) <= 2 and 0 <= moment.year - _FIRST_SHORT_YEAR < 100
                return f"{moment.year % 100:02}" if is_short else f"{moment.year:04}"
            case "a":
                half = "AM" if moment.hour < 12 else "PM"
                return half if code == "am/pm" else half[0]
            case "[":
                return str(seconds // _SECONDS[code[1]]).zfill(len(code) - 2)
            case "m":
                number = moment.month
            case "d":
                number = moment.day
            case "h":
                number = (moment.hour % 12 or 12) if self._has_twelve_hours else moment.hour
            case "n":
                number = moment.minute
            case "s":
                number = moment.second
            case _:
                number = ticks
        return str(number).zfill(len(code))

    def read(self, text: str, beside: Sequence[str] = ()) -> float | None:
        """The count of days that is shown as this text, if the text settles one.

        A year of two digits takes its century from a cell `beside` it that has the same day.
        """
        pattern = "".join(self._pattern(*field) for field in self._fields)
        if not (found := re.fullmatch(pattern.strip(), text, re.IGNORECASE)):
            return None
        codes = (code for code, _ in self._fields if code)
        parts = dict(self._read(*pair) for pair in zip(codes, found.groups(), strict=True))
        if self._has_twelve_hours:
            parts["h"] = parts.get("h", 0) % 12 + parts["a"]
        seconds = 3600 * parts.get("h", 0) + 60 * parts.get("n", 0) + parts.get("s", 0)
        days = (seconds + parts.get("0", 0) / self._ticks) / _DAY
        shift = 0
        if parts.keys() & {"y", "m", "d", "weekday"}:
            try:
                day = datetime.datetime(parts["y"], parts["m"], parts.get("d", 1))
            except (KeyError, ValueError):  # no year, say, or no such day
                return None
            days += serial_of(day, self._is_1904)
            if str(day.year) not in text:
                shift = (_in_century_of(beside, day) - day).days
        # 25:00 under h:mm, or a wrong weekday, would come back as other text.
        return days + shift if _unpadded(self.show(days)) == _unpadded(text) else None

    def _pattern(self, code: str, text: str) -> str:
        if code in self._names:
            return f"({'|'.join(map(re.escape, self._names[code].values()))})"
        if not code:
            return r"\s*".join(map(re.escape, text.split(" ")))
        longest = {"y": 4, "[": 9, "0": 9}.get(code[0], 2)
        return "([AP]M?)" if code[0] == "a" else f"([0-9]{{1,{longest}}})"

    def _read(self, code: str, text: str) -> tuple[str, int]:
        """The letter of a field, and its number."""
        if code in self._names:
            numbers = {name.casefold(): number for number, name in self._names[code].items()}
            is_known = len(numbers) == len(self._names[code])  # J is three months
            number = numbers.get(text.casefold(), 0) if is_known else 0
            return "m" if code[0] == "m" else "weekday", number
        if code[0] == "a":
            return "a", 12 if text[0] in "Pp" else 0
        if code[0] == "y" and len(text) <= 2:
            return "y", _FIRST_SHORT_YEAR + (int(text) - _FIRST_SHORT_YEAR) % 100
        return code[1].replace("m", "n") if code[0] == "[" else code[0], int(text)


def _in_century_of(cells: Sequence[str], day: datetime.datetime) -> datetime.datetime:
    numbers = [set(map(int, re.findall(r"\b[0-9]{1,4}\b", cell))) for cell in cells]
    for year in day.year, day.year - 100, day.year + 100:
        if year > 1900 and year % 100 and any({year, day.day} <= each for each in numbers):
            return day.replace(year=year)
    return day


def _unpadded(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)|\s", "", text).casefold()


def _fields_of(tokens: list[Token]) -> list[Token]:
    """Minutes become `n`, the zeros of a fraction of a second one code, and punctuation text."""
    letters = [(n, c.strip("[")[0]) for n, (c, _) in enumerate(tokens) if _DATE_CODE.fullmatch(c)]
    before = {n: letter for (_, letter), (n, _) in itertools.pairwise(letters)}
    after = {n: letter for (n, _), (_, letter) in itertools.pairwise(letters)}
    fields: list[Token] = []
    for place, (code, text) in enumerate(tokens):
        if code in ("m", "mm") and (before.get(place) == "h" or after.get(place) == "s"):
            fields.append(Token("n" * len(code)))
        elif code == "0" and fields and fields[-1].code.startswith("0"):
            fields[-1] = Token(fields[-1].code + "0")
        elif _DATE_CODE.fullmatch(code) or (code == "0" and fields[-1:] == [Token(text=".")]):
            fields.append(Token(code))
        elif code in ("", ".", ",", "/"):
            fields.append(Token(text=text))
        else:
            raise UnknownFormat(text)
    return fields


def _names(code: str, tag: str) -> Mapping[int, str]:
    """Of months from 1, or weekdays from Monday as 0, in the language that the format names."""
    import babel.dates

    tag = tag.lower()
    if tag in _SYSTEM_LOCALES:
        language = "en"
    elif re.fullmatch("[0-9a-f]+", tag):  # Windows' number, under digits for the calendar
        number = int(tag, 16)
        is_gregorian = not number & 0xFEFE0000
        language = locale.windows_locale.get(number & 0xFFFF, "") if is_gregorian else ""
    else:
        language = tag.replace("-", "_")
    context: Any = "format" if tag in _GENITIVE_LOCALES else "stand-alone"
    try:
        known = babel.Locale.parse(_GENITIVE_LOCALES.get(tag, language).partition("_")[0])
    except (ValueError, babel.UnknownLocaleError):
        raise UnknownFormat(tag) from None
    if code[0] == "m":
        return dict(
            babel.dates.get_month_names(_NAME_WIDTHS.get(len(code), "wide"), context, known)
        )
    return dict(babel.dates.get_day_names(_NAME_WIDTHS[min(len(code), 4)], context, known))
