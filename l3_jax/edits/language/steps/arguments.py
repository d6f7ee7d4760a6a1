"""Texts that several cells make: one says how to edit another, or stands in where it is blank."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from l3_jax.edits.language.names import listed, quoted
from l3_jax.edits.language.pieces import Across, Extract, Naming, Said, Slots
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import UNSPACED


def _counted(edit: Callable[[str, int], str | None]) -> Callable[[str, str], str | None]:
    return lambda text, count: edit(text, int(count)) if re.fullmatch(r"\d{1,3}", count) else None


def _if_found(edit: Callable[[str, str], str]) -> Callable[[str, str], str | None]:
    return lambda text, sought: edit(text, sought) if sought in text else None


# The keys are the English: {0} is the text, and {1} and {2} are its arguments.
EDITS: dict[str, Callable[..., str | None]] = {
    "the text after {1} in {0}": _if_found(lambda text, mark: text.partition(mark)[2].strip()),
    "the text before {1} in {0}": _if_found(lambda text, mark: text.partition(mark)[0].strip()),
    "the position of {1} in {0}": _if_found(lambda text, mark: str(text.index(mark) + 1)),
    "the count of {1} in {0}": lambda text, sought: str(text.count(sought)),
    "the first {1} characters of {0}": _counted(lambda text, count: text[:count]),
    "the last {1} characters of {0}": _counted(lambda text, n: text[max(len(text) - n, 0) :]),
    "word {1} of {0}": _counted(lambda text, n: nth(UNSPACED, n).apply(text) if n else None),
    "{0} with {1} replaced by {2}": str.replace,
    "{0} without {1}": lambda text, sought: text.replace(sought, "").strip(),
    "{0} repeated {1} times": _counted(lambda text, count: text * count),
    "{0} padded with zeros to {1} characters": _counted(lambda text, n: text.rjust(n, "0")),
    "{0} rounded to {1} decimals": _counted(lambda text, n: Number(decimals=n).apply(text)),
}


def _wording(number: int, template: str) -> str:
    pattern = template.replace("the ", "(?:the )?")
    operands = (f"(?P<operand{place}><operand>)" for place in range(3))
    return f"(?P<edit{number}>{pattern.format(*operands)})"


@dataclasses.dataclass(frozen=True)
class WithArgument(Across):
    """Edits the first operand as the others say."""

    operands: tuple[Extract, ...]
    edit: str  # a key of EDITS

    WORDINGS = tuple(itertools.starmap(_wording, enumerate(EDITS)))
    SAMPLES = ("column 1 without column 2", "the first column 2 characters of column 1")
    LACK = "one column is not found in the other, or is no count"
    COST = 2.2

    def combine(self, texts: Sequence[str]) -> str | None:
        return EDITS[self.edit](*texts)

    def words(self, name: Naming) -> str:
        return self.edit.format(*map(name, self.operands))

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        edit = next(edit for number, edit in enumerate(EDITS) if said[f"edit{number}"])
        return cls(slots.operands(" , ".join(said[f"operand{n}"] for n in range(3))), edit)

    def tags(self) -> Iterator[str]:
        yield self.edit


@dataclasses.dataclass(frozen=True)
class Filled(Across):
    """The first of some cells that is not blank or, with a joiner, all of those."""

    operands: tuple[Extract, ...]
    joiner: str | None = None

    WORDINGS = (
        r"(?:the )?first of (?P<listed><operands>) (?:that|which) is not (?:blank|empty)",
        r"(?:(?:the )?first non ?(?:blank|empty)(?: value| cell)? of|coalesce) "
        r"(?P<listed><operands>)",
        r"those of (?P<listed><operands>) that are not blank , joined by (?P<joiner><text>)",
    )
    SAMPLES = ("the first of column 1, column 2 and column 3 that is not blank",)
    LACK = "all those columns are blank"
    COST = 1.2
    TAKES_BLANKS = True

    def combine(self, texts: Sequence[str]) -> str | None:
        filled = list(filter(None, texts))
        if not filled:
            return None
        return filled[0] if self.joiner is None else self.joiner.join(filled)

    def words(self, name: Naming) -> str:
        names = listed(list(map(name, self.operands)))
        if self.joiner is None:
            return f"the first of {names} that is not blank"
        return f"those of {names} that are not blank, joined by {quoted(self.joiner)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        joiner = slots.text(said["joiner"]) if said["joiner"] else None
        return cls(slots.operands(said["listed"]), joiner)

    def cost(self) -> float:
        places = [operand.column for operand in self.operands]
        is_run = places == list(range(places[0], places[0] + len(places)))
        return self.COST + 0.15 * len(places) + 0.8 * (not is_run)

    def tags(self) -> Iterator[str]:
        yield "first filled" if self.joiner is None else "all filled"
