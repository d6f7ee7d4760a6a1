"""A cell has a look, which edits of text use, and a value, which numbers and dates are read from.

For most cells the two are one, and a plain string stands for both.
"""

import unicodedata
from typing import Self

import regex

# What a spreadsheet shows where a formula failed. The 0 and the 502 in them are no numbers.
ERROR_CODES = frozenset(
    (
        *("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"),
        *(f"Err:{number}" for number in range(501, 550)),
    )
)
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
# Letters that Unicode does not take apart into a plain letter and an accent.
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi") | str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe"})


class Cell(str):
    """A text that does not spell out its value, such as 0.1449 shown as 0.14.

    Any part or change of it is a plain string, and so has only its look.

    Attributes:
      number: the value with a decimal point, as in "0.1449" or "7.55%". It is "" if the text has
        two readings, and None if the cell is no number.
      moment: a date, a time or both, as in "2024-01-03 17:00:00", or None.
    """

    number: str | None
    moment: str | None

    def __new__(cls, look: str, number: str | None = None, moment: str | None = None) -> Self:
        cell = super().__new__(cls, look)
        cell.number, cell.moment = number, moment
        return cell

    # Caches and sets of rows must tell apart cells that only look alike.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and str.__eq__(self, other) and vars(self) == vars(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def with_value_of(cell: str, look: str) -> str:
    """Another look for the same value."""
    return Cell(look, cell.number, cell.moment) if isinstance(cell, Cell) else look


def moment_of(cell: str) -> str:
    """The text to read a date or a time from."""
    return cell.moment if isinstance(cell, Cell) and cell.moment else cell


def without_accents(text: str) -> str:
    """Latin and Greek letters without their accents. Other alphabets need their marks."""
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)
