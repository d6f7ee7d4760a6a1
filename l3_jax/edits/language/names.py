"""The words for columns, numbers, marks and units, which the writer and the reader share."""

import dataclasses
from collections.abc import Sequence

from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.units import LINE, Unit

ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
CARDINALS = "one two three four five six seven eight nine ten eleven twelve".split()
DURATIONS = {"week": 604800, "day": 86400, "hour": 3600, "minute": 60, "second": 1}
_SEPARATORS = {" ": "space", ",": "comma", ";": "semicolon", "\t": "tab"}


@dataclasses.dataclass(frozen=True)
class Columns:
    """What a description may call each input column, and the tables that it may look in."""

    names: Sequence[str]  # "" for one that has none
    numbers: Sequence[int]  # places in the user's table, from 1, where not every column is an input
    tables: Sequence[LookupTable] = ()

    def __post_init__(self) -> None:
        if not len(self.names) == len(self.numbers) == len(set(self.numbers)):
            raise ValueError(
                f"each of the {len(self.names)} input columns needs a number of its own, "
                f"not {list(self.numbers)}"
            )

    def __len__(self) -> int:
        return len(self.names)

    @classmethod
    def in_order(cls, names: Sequence[str]) -> "Columns":
        """Columns that are numbered 1, 2, 3 and so on."""
        return cls(names, range(1, len(names) + 1))


ONE_COLUMN = Columns.in_order([""])


def quoted(text: str) -> str:
    """Text in quotes. A quote inside is doubled, as in a spreadsheet's formula."""
    if '"' in text and "'" not in text:
        return f"'{text}'"
    return '"' + text.replace('"', '""') + '"'


def ordinal(index: int) -> str:
    """An index in words: 2 is "second", -1 "last" and -2 "second-last"."""
    if index < 0:
        return "last" if index == -1 else f"{ordinal(-index)}-last"
    return ORDINALS[index - 1] if index <= len(ORDINALS) else f"{index}{ordinal_suffix(index)}"


def unit_name(unit: Unit, plural: bool = False) -> str:
    """A unit in words."""
    ending = "s" if plural else ""
    if unit.kind == "literal":
        return quoted(unit.text)
    if unit.kind == "whole word":
        return f"whole word{ending} {quoted(unit.text)}"
    if unit == LINE:
        return f"line{ending}"
    if unit.kind == "part":
        return f"{_SEPARATORS.get(unit.text) or quoted(unit.text)}-separated part{ending}"
    if unit.kind == "fixed digits":
        return f"{unit.text}-digit number{ending}"
    if unit.kind.startswith("run of"):
        return unit.kind.replace("run", f"run{ending}", 1)
    return unit.kind + ("es" if plural and unit.kind.endswith("s") else ending)


def listed(names: Sequence[str], last_joint: str = "and") -> str:
    """Two or more names in a row: "a, b and c"."""
    return f"{', '.join(names[:-1])} {last_joint} {names[-1]}"


def counted(count: object, noun: str) -> str:
    """A count and its noun: "1 hour", "2 hours"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def duration(seconds: int) -> str:
    """A length of time, in the largest unit that measures it."""
    name, size = next((name, size) for name, size in DURATIONS.items() if seconds % size == 0)
    return counted(seconds // size, name)


def ordinal_suffix(number: int) -> str:
    """The "nd" of 22nd."""
    if number % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
