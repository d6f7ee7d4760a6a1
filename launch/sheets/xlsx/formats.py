"""What a cell shows under its number format, and which number shows as a given text.

The decimal mark is a point, and a comma groups thousands: a workbook does not say what its user's
computer shows for them.
"""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal

from launch.sheets.xlsx import dates, numbers
from launch.sheets.xlsx.format_codes import Section, UnknownFormat, sections_of

_LONGEST_FORMAT = 255  # Excel's
_MOST_DIGITS = 15  # that a spreadsheet keeps
_AMOUNT = re.compile(r"([1-9]\d{0,2}(,\d{3})+|0|[1-9]\d*)(\.\d+)?(E[+-]\d\d?\b)?", re.ASCII)
_MINUS = re.compile(r"([^\w-]*)-(?=[^\w-]*\d)")
_IN_THOUSANDS = re.compile(r"[0#?],+(?![0#?,])")  # under #,##0,"K", 5K is not 5


class NumberFormat:
    """A format such as `000-00-0000` or `d mmm yyyy`.

    Args:
      code: As the workbook spells it.
      is_1904: Whether the workbook counts its days from 1904.

    Raises:
      UnknownFormat: for other calendars and numerals, and for what is no format.
    """

    def __init__(self, code: str, is_1904: bool = False) -> None:
        if len(code) > _LONGEST_FORMAT:
            raise UnknownFormat(code)
        self.code, sections = code, sections_of(code)
        self.is_general = code.lower() in ("general", "@")  # it says nothing of numbers
        self._text = sections.pop() if len(sections) > 3 or "@" in sections[-1].codes else None
        self._sections = sections or sections_of("General")
        self._dates = {
            place: dates.DateFormat(section, is_1904)
            for place, section in enumerate(self._sections)
            if dates.is_date(section)
        }
        self._numbers = {
            place: numbers.compile_number(section)
            for place, section in enumerate(self._sections)
            if place not in self._dates
        }

    def show(self, number: float) -> str:
        """Without the spaces that only align a column."""
        place, has_sign = _section_for(number, self._sections)
        if place in self._dates:
            return self._dates[place].show(number if has_sign else abs(number)).strip()
        show = self._numbers[place]
        text = show(numbers.as_decimal(abs(number)))
        is_negative = has_sign and number < 0 and text != show(Decimal(0))
        return "-" + text.strip() if is_negative else text.strip()

    def value_of(self, number: float) -> object:
        """The number or, under a format for those, the date, time or duration that it is."""
        return next(iter(self._dates.values())).value_of(number) if self._dates else number

    def suits(self, value: object) -> bool:
        """Whether it is a format for a number or for a date, as the value is."""
        return isinstance(value, float) != bool(self._dates)

    def show_text(self, text: str) -> str:
        """Few formats change text, as `"No. "@` does."""
        if not self._text:
            return text
        return "".join(text if code == "@" else part for code, part in self._text.tokens).strip()

    def read(self, text: str, beside: Sequence[str] = ()) -> float | None:
        """The number that is shown as this text, but for commas, last zeros and the sign's place.

        None if there is none, as for 007 under General, or if digits would be lost. The cells
        `beside` it may tell a date's century.
        """
        if self._dates:
            return next(iter(self._dates.values())).read(text, beside)
        digits = re.sub("[^0-9]", "", text)
        if len(digits.lstrip("0")) > _MOST_DIGITS:
            return None
        amount = _AMOUNT.search(text)
        spelt = amount[0].replace(",", "") if amount else "0"  # accountants show 0 as a dash
        # A format such as 000-00-0000 breaks the digits up.
        for number in self._signed(spelt) + self._signed(digits or "0"):
            if self.show(number) == text:
                return number
        if minus := _MINUS.match(text):  # which a format may show elsewhere, or as brackets
            size = self.read(minus[1] + text[minus.end() :])
            return -size if size else None
        if not amount or _IN_THOUSANDS.search(self.code):
            return None
        for number in self._signed(spelt):
            if _AMOUNT.sub("0", self.show(number), 1) == _AMOUNT.sub("0", text, 1):
                return number
        return None

    def _signed(self, digits: str) -> list[float]:
        size = float(Decimal(digits) / (100 if "%" in self._sections[0].codes else 1))
        return [size, -size]


def _section_for(number: float, sections: list[Section]) -> tuple[int, bool]:
    """The section that shows a number, and whether it is shown with its sign."""
    if len(sections) == 1:
        return 0, True
    first, second, *third = sections
    defaults: list[Callable[[float], bool]] = [
        lambda n: n > 0 or (n == 0 and not third),
        lambda n: n < 0 or not third,
    ]
    for place, section in enumerate((first, second)):
        holds = section.condition or defaults[place]
        if holds(number):
            # A section for negative numbers alone marks them in its own way.
            is_rest = section is second and not second.condition and first.condition and not third
            return place, bool(is_rest or (section.condition and holds(abs(number))))
    return len(sections) - 1, True
