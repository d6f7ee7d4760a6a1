"""Laying a text out anew: in a mask, in groups, cut short, or with its items in order."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Self

from l3_jax.edits.language.names import counted, quoted
from l3_jax.edits.language.number_reading import read_number
from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots

_PLACE = re.compile("[Xx#]")


@dataclasses.dataclass(frozen=True)
class Mask(Rewriting):
    """Puts a text's digits, or else its letters and digits, in a mask with just so many places."""

    mask: str  # each X, x or # is a place

    WORDINGS = (
        r"(?:(?:format|formatted|written|write) (?:it |the text |the number )?)?"
        r"(?:as|like|(?:in|with) the (?:mask|format)) (?P<mask><text>)",
    )
    SAMPLES = ('the text, in the mask "(XXX) XXX-XXXX"',)
    LACK = "it has more or fewer digits than the mask has places"
    COST = 3.2

    def apply(self, text: str) -> str | None:
        places = len(_PLACE.findall(self.mask))
        for is_kept in (str.isdigit, str.isalnum):
            kept = list(filter(is_kept, text))
            if len(kept) == places:
                return "".join(kept.pop(0) if _PLACE.match(mark) else mark for mark in self.mask)
        return None

    def words(self, name: Naming) -> str:
        return f"in the mask {quoted(self.mask)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self | None:
        """With other letters it is the layout of a date."""
        mask = slots.text(said["mask"])
        rest, places = _PLACE.subn("", mask)
        return cls(mask) if places > 1 and not any(map(str.isalpha, rest)) else None


@dataclasses.dataclass(frozen=True)
class InGroups(Rewriting):
    """A text with no spaces, in groups of one size."""

    size: int
    joiner: str
    from_right: bool = False

    WORDINGS = (
        r"(?:(?:split|written) (?:it )?)?(?:in|into) (?:groups|blocks|chunks) of (?P<size>[1-9]\d?)"
        r"(?P<right> from the right)?(?:(?: ,)? (?:joined|separated) by (?P<joiner><text>))?",
    )
    SAMPLES = ('the text, in groups of 4, joined by " "',)
    LACK = "the text is blank"
    COST = 2.4

    def apply(self, text: str) -> str | None:
        text = "".join(text.split())
        start = -(-len(text) % self.size) if self.from_right else 0
        starts = range(start, len(text), self.size)
        return self.joiner.join(text[max(at, 0) : at + self.size] for at in starts) or None

    def words(self, name: Naming) -> str:
        side = " from the right" if self.from_right else ""
        return f"in groups of {self.size}{side}, joined by {quoted(self.joiner)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        joiner = slots.text(said["joiner"]) if said["joiner"] else " "
        return cls(int(said["size"]), joiner, bool(said["right"]))

    def cost(self) -> float:
        return self.COST + 0.5 * self.from_right


@dataclasses.dataclass(frozen=True)
class CutShort(Rewriting):
    """A longer text's first characters, and an ending. One of up to `limit` is left whole."""

    kept: int
    ending: str
    limit: int

    WORDINGS = (
        r"(?:cut|truncated?|shorten(?:ed)?) (?:it )?to (?P<kept>[1-9]\d{0,2}) characters? "
        r"(?:and|with) (?P<ending><text>)(?: if longer than (?P<limit>[1-9]\d{0,2}))?",
    )
    SAMPLES = ('the text, cut to 15 characters and "..."',)
    LACK = "the text is blank"
    COST = 2.0

    def apply(self, text: str) -> str:
        return text[: self.kept] + self.ending if len(text) > self.limit else text

    def words(self, name: Naming) -> str:
        limit = f" if longer than {self.limit}" if self.limit != self.kept else ""
        return f"cut to {counted(self.kept, 'character')} and {quoted(self.ending)}{limit}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(
            int(said["kept"]), slots.text(said["ending"]), int(said["limit"] or said["kept"])
        )

    def cost(self) -> float:
        return self.COST + 0.5 * (self.limit != self.kept)


REORDERINGS = ("sorted", "sorted downwards", "without repeats", "sorted without repeats")


@dataclasses.dataclass(frozen=True)
class Reordered(Rewriting):
    """A list's items, sorted or each only once. Numbers sort by size, and words in any case."""

    how: str  # one of REORDERINGS
    delimiter: str  # spaces around it do not count. With none, the items are characters

    WORDINGS = (
        rf"with its (?:(?P<delimiter><text>) separated parts|characters) "
        rf"(?P<how>{'|'.join(sorted(REORDERINGS, key=len, reverse=True))})",
    )
    SAMPLES = ('the text, with its ", "-separated parts sorted without repeats',)
    LACK = "the text is blank"
    COST = 2.6

    def apply(self, text: str) -> str | None:
        items = list(text)
        if self.delimiter:
            parts = text.split(self.delimiter.strip() or None)
            items = list(filter(None, map(str.strip, parts)))
        if "repeats" in self.how:
            items = list(dict.fromkeys(items))
        if "sorted" in self.how:
            are_numbers = all(re.fullmatch(r"-?\d+(?:\.\d+)?", item) for item in items)
            items.sort(
                key=lambda item: read_number(item) or 0 if are_numbers else item.casefold(),
                reverse="downwards" in self.how,
            )
        return self.delimiter.join(items) or None

    def words(self, name: Naming) -> str:
        items = f"{quoted(self.delimiter)}-separated parts" if self.delimiter else "characters"
        return f"with its {items} {self.how}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(said["how"], slots.text(said["delimiter"]) if said["delimiter"] else "")

    def cost(self) -> float:
        return self.COST + 0.5 * (self.how.count(" ") + (not self.delimiter))

    def tags(self) -> Iterator[str]:
        yield self.how
