"""The columns that a reader wants of a table."""

import re
import types
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_COLUMN_NUMBER = re.compile("[1-9][0-9]{0,2}")


class Layout(NamedTuple):
    """The columns to read, by their names in lower case, or by their numbers from 1."""

    columns: tuple[str, ...]
    optional: tuple[str, ...] = ()  # their cells are empty if the header lacks them
    aliases: Mapping[str, str] = types.MappingProxyType({})
    prose: bool = False  # cells may hold line breaks and, between tabs, stray quotes
    needs_header: bool = False  # unless all its columns are numbers
    advice: str = ""  # for a file that lacks a column
    quotes: str = "auto"  # one of `delimited.QUOTES`
    quotes_advice: str = 'Write a quote that is part of a cell as "", with quotes around the cell'
    stand_ins: tuple[str, ...] = ()  # optional fields, with which JSON needs no other
    ragged_after: str = ""  # under a header that has this column, a row's last cell is the header's

    @property
    def all(self) -> tuple[str, ...]:
        return self.columns + self.optional

    def names(self, cells: Iterable[str]) -> list[str]:
        """A header's cells as columns. An alias counts only if the true name is absent."""
        given = list(map(as_name, cells))
        return [
            name if self.aliases.get(name, name) in given else self.aliases[name] for name in given
        ]


def is_number(column: str) -> bool:
    """Whether a column is given by its number from 1, and not by its name."""
    return bool(_COLUMN_NUMBER.fullmatch(column))


def as_name(heading: str) -> str:
    """A header's cell, or a name in a flag, as the two are compared."""
    return unicodedata.normalize("NFC", heading).strip().casefold()
