"""Numbers and dates that a command worked out, which a workbook stores as such."""

import datetime
import re
from collections.abc import Iterable

from launch.sheets.xlsx import markup
from launch.sheets.xlsx.dates import serial_of
from launch.sheets.xlsx.markup import Cell, Value
from launch.sheets.xlsx.package import Package

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,20})?")
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9]{2}:[0-9]{2})?")
_DATE, _DATE_AND_TIME = 14, 22  # built-in formats, which follow the computer's settings


class Computed(str):
    """The text of a number or a date, with its value."""

    value: float | datetime.datetime


def as_computed(text: str, kind: str) -> str:
    """The text as it is, unless it is a plain "number" or an ISO "date", as `kind` says."""
    computed = Computed(text)
    if kind == "number" and _PLAIN_NUMBER.fullmatch(text):
        computed.value = float(text)
    elif kind == "date" and _ISO_DATE.fullmatch(text):
        try:
            computed.value = datetime.datetime.fromisoformat(text)
        except ValueError:  # as with the year, the day and then the month
            return text
    else:
        return text
    return computed


class DateStyles:
    """Types computed cells, and adds to a workbook the styles that their dates need."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._part = next(iter(package.related(package.main_part, "styles").values()), None)
        self._first, self._formats = len(package.format_codes()), list[int]()
        self._is_1904 = package.is_set("workbookPr", "date1904")

    def stored(self, value: float | datetime.datetime) -> float:
        """The number that stands for a value."""
        return value if isinstance(value, float) else serial_of(value, self._is_1904)

    def typed(self, value: Value, style: int = 0) -> Cell:
        """The cell for a value in a column that has no format."""
        if not isinstance(value, Computed):
            return Cell(value, style)
        if isinstance(value.value, float):
            return Cell(value.value, style)
        if not self._first or self.stored(value.value) < 1:
            return Cell(value, style)  # there are no styles to add to, or the date is too early
        number = _DATE_AND_TIME if ":" in value else _DATE
        if number not in self._formats:
            self._formats.append(number)
        return Cell(self.stored(value.value), self._first + self._formats.index(number))

    def changed_parts(self) -> dict[str, Iterable[str]]:
        """The part that lists the styles, if one was added."""
        if not self._part or not self._formats:
            return {}
        styles = self._package.xml(self._part).decode()
        return {self._part: [markup.with_formats(styles, self._formats)]}
