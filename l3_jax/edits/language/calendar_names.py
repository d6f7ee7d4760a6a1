"""The names of months and days, from Unicode's locale data as Babel keeps it."""

import functools
from typing import Literal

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


@functools.cache
def names(field: str, language: str) -> tuple[str, ...]:
    """A field's names, from January or from Monday.

    MMMM is a month's name inside a date and LLLL its name alone, which differ in Russian.
    """
    width: Literal["wide", "abbreviated"] = "wide" if len(field) == 4 else "abbreviated"
    context: Literal["stand-alone", "format"] = "stand-alone" if field == "LLLL" else "format"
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


def month_number(word: str) -> int | None:
    """The month that a word names, in any of the languages."""
    for _, field, number in meanings().get(word.lower(), ()):
        if field in MONTH_FIELDS:
            return number
    return None
