"""Matching phrases, one after another, against a simplified description."""

import functools
import re
from typing import TypeVar

from l3_jax.edits.english.wording import Wording
from l3_jax.edits.language.names import Columns, quoted, unit_name
from l3_jax.edits.language.pieces import Step
from l3_jax.edits.language.units import KINDS, LINE, UNSPACED, Unit, literal, whole_word

Kind = TypeVar("Kind", bound=Step)
UNIT_NAMES = {
    unit_name(Unit(kind), plural).replace("-", " "): Unit(kind)
    for kind in KINDS
    for plural in (False, True)
} | {
    "part": UNSPACED,
    "parts": UNSPACED,
    "line": LINE,
    "lines": LINE,
    "capitals": Unit("capital letter"),
}
_NAMED_UNIT = "|".join(sorted(UNIT_NAMES, key=len, reverse=True))
_COUNTED_UNIT = (
    rf"whole words? Q\d+|(?:Q\d+|spaces?) separated parts?|\d+ digit numbers?|{_NAMED_UNIT}"
)
# A phrase is a regular expression, in which each of these stands for one group.
_SLOTS = {
    "<unit>": rf"({_COUNTED_UNIT}|Q\d+)",
    "<counted>": rf"({_COUNTED_UNIT})",
    "<text>": r"(Q\d+|spaces?|nothing|zero)",
    "<ordinal>": r"#(-?[1-9]\d{0,2})",
    "<count>": r"([1-9]\d{0,2})",
    "<number>": r"(-?\d{1,20}(?:\.\d{1,20})?)",
    "<duration>": r"(?:(\d{1,6}) )?(half hour|quarter hour|weeks?|days?|hours?|minutes?|secs)",
}


def is_plural(words: str) -> bool:
    """Whether a unit is named in the plural."""
    head, _, _ = words.partition(" of ")
    return head.endswith("s") and not head.endswith("ss")


class Stuck(ValueError):
    """No phrase matches what comes next."""


@functools.cache
def _compiled(phrase: str) -> re.Pattern[str]:
    for slot, pattern in _SLOTS.items():
        phrase = phrase.replace(slot, pattern)
    return re.compile(rf"(?:{phrase})(?: |$)")


class Cursor:
    """A place in a description."""

    def __init__(self, wording: Wording, columns: Columns) -> None:
        self.words, self.quotes, self.plurals, self.commas_are_plain, self.constructs = wording
        self.columns = columns
        self.at = 0

    @property
    def rest(self) -> str:
        """What is not yet read."""
        return self.words[self.at :]

    def sees(self, phrase: str) -> re.Match[str] | None:
        """The phrase, if it comes next."""
        return _compiled(phrase).match(self.words, self.at)

    def take(self, phrase: str) -> re.Match[str] | None:
        """As `sees`, and moves past the phrase."""
        match = self.sees(phrase)
        if match:
            self.at = match.end()
        return match

    def text(self, word: str) -> str:
        """What a <text> slot stands for."""
        if word.startswith("Q"):
            return self.quotes[int(word[1:])]
        return {"nothing": "", "zero": "0"}.get(word, " ")

    def constant(self, word: str) -> str:
        """As `text`, for one that is written once. "Add dashes" does not say where, or how many."""
        if word in self.plurals:
            raise ValueError(
                f"say where each {quoted(self.text(word))} goes, as in: "
                f"the first letter of each word, joined by {quoted(self.text(word))}"
            )
        return self.text(word)

    def take_space(self) -> str:
        """The space of "a comma and a space", if one comes next, and else nothing."""
        return " " if self.take("(?:and )?space(?! with| by| to| at| replaced)") else ""

    def unit(self, words: str) -> Unit:
        """What a <unit> slot stands for."""
        first, _, rest = words.partition(" ")
        if words in UNIT_NAMES:
            return UNIT_NAMES[words]
        if first == "whole" and self.text(words.split()[-1]):
            return whole_word(self.text(words.split()[-1]))
        if first.isdigit():
            return Unit("fixed digits", first)
        text = "" if first == "whole" else self.text(first)
        if not text:
            raise ValueError("there is nothing to look for between two quotation marks")
        return Unit("part", text) if rest else literal(text)

    def one_unit(self, words: str) -> Unit:
        """As `unit`, where one is meant. "The last digits" does not say how many."""
        unit = self.unit(words)
        if is_plural(words):
            raise ValueError(f'say how many {words}, as in "the last 4 digits"')
        return unit

    def take_construct(self, kind: type[Kind]) -> Kind | None:
        """The declared construct that comes next, if it is of this kind."""
        match = self.sees(r"X(\d+)")
        construct = self.constructs[int(match[1])] if match else None
        if not match or not isinstance(construct, kind):
            return None
        self.at = match.end()
        return construct

    def take_column(self) -> int | None:
        """The column that is named next, if one is."""
        match = self.take(r"column (?:(\d{1,3})|(Q\d+))|(Q\d+) column")
        if not match:
            return None
        names = [name.casefold() for name in self.columns.names]
        wanted = match[1] or self.text(match[2] or match[3])
        if match[1] and int(wanted) in self.columns.numbers:
            return self.columns.numbers.index(int(wanted))
        if not match[1] and wanted.casefold() in names:
            return names.index(wanted.casefold())
        raise ValueError(f"there is no input column {wanted!r}; {self._listing()}")

    def the_column(self, column: int | None) -> int:
        """The column that was named or, if none was, the only one."""
        if column is None and len(self.columns) > 1:
            raise ValueError(
                "say which column each piece comes from, as in: "
                f"the first word of column {self.columns.numbers[0]}; {self._listing()}"
            )
        return column or 0

    def _listing(self) -> str:
        pairs = zip(self.columns.numbers, self.columns.names, strict=True)
        named = [f"{number} {name}".strip() for number, name in pairs]
        return f"the input columns are: {', '.join(named)}"
