"""The names of months and days, from Unicode's locale data as Babel keeps it."""

import functools
import itertools
import unicodedata
from typing import Literal, get_args

from babel import dates

LANGUAGES = {
    "English": "en",
    "German": "de",
    "French": "fr",
    "Spanish": "es",
    "Italian": "it",
    "Portuguese": "pt",
    "Dutch": "nl",
    "Swedish": "sv",
    "Polish": "pl",
    "Turkish": "tr",
    "Russian": "ru",
    "Ukrainian": "uk",
    "Greek": "el",
}
MONTH_FIELDS = ("MMMM", "LLLL", "MMM")
WEEKDAY_FIELDS = ("dddd", "ddd")
_Width = Literal["wide", "abbreviated"]
_Context = Literal["format", "stand-alone"]


@functools.cache
def names(field: str, language: str) -> tuple[str, ...]:
    """A field's names, from January or from Monday.

    MMMM is a month's name inside a date and LLLL its name alone, which differ in Russian.
    """
    width: _Width = "wide" if len(field) == 4 else "abbreviated"
    context: _Context = "stand-alone" if field == "LLLL" else "format"
    look_up = dates.get_month_names if field in MONTH_FIELDS else dates.get_day_names
    by_number = look_up(width, context, LANGUAGES[language])
    return tuple(by_number[number].rstrip(".") for number in sorted(by_number))


@functools.cache
def meanings() -> dict[str, list[tuple[str, str, int]]]:
    """For each name in lower case, every (language, field, number from 1) that it can be."""
    found: dict[str, list[tuple[str, str, int]]] = {"sept": [("English", "MMM", 9)]}
    for language in LANGUAGES:
        for field in (*MONTH_FIELDS, *WEEKDAY_FIELDS):
            for number, name in enumerate(names(field, language), 1):
                found.setdefault(name.lower(), []).append((language, field, number))
    return found


def _folded(word: str) -> str:
    """A word without case or accents. Capitals come first, to make one letter of Turkish i's."""
    letters = unicodedata.normalize("NFD", word.upper().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@functools.cache
def _months() -> dict[str, int]:
    """Every name of a month and its first three letters, folded, unless two months share it."""
    numbers = {"mrz": {3}}  # as German spreadsheets have it, and Unicode's data does not
    forms = itertools.product(LANGUAGES.values(), get_args(_Width), get_args(_Context))
    for locale, width, context in forms:
        for number, name in dates.get_month_names(width, context, locale).items():
            for form in (name.rstrip("."), name[:3]):
                numbers.setdefault(_folded(form), set()).add(number)
    return {name: min(found) for name, found in numbers.items() if len(found) == 1}


@functools.lru_cache(maxsize=4096)
def month_number(word: str) -> int | None:
    """The month that a word names, in any of the languages, whatever its case and accents."""
    return _months().get(_folded(word))


def is_weekday(word: str) -> bool:
    """Whether a word names a day of the week, in any of the languages."""
    return any(field in WEEKDAY_FIELDS for _, field, _ in meanings().get(word.lower(), ()))
