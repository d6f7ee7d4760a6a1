"""Short ways to write a large or a small number: 1.2E+06, and 1.2M."""

import dataclasses
import decimal
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Self

from l3_jax.edits.language.names import counted, listed, quoted
from l3_jax.edits.language.number_reading import read_lone_number
from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots
from l3_jax.edits.language.steps.numbers import Number, exactly, round_to

SCIENTIFIC = re.compile(
    r"\d(?:\.(?P<decimals>\d+))?(?P<mark>[eE]| ?[x×*] ?10\^)(?P<sign>[-+]?)(?P<exponent>\d+)"
)
_WRITE = r"(?:(?:written|write|format|formatted|convert|converted) (?:it )?)?"


class _OfANumber(Rewriting):
    LACK = "there is no number, or more than just one"

    @property
    def subject(self) -> str:
        return "the number"

    def apply(self, text: str) -> str | None:
        number = read_lone_number(text)
        return None if number is None else self.write(number)

    def write(self, number: Decimal) -> str:
        raise NotImplementedError


@dataclasses.dataclass(frozen=True)
class Scientific(_OfANumber):
    """One digit before the point, and a power of ten."""

    decimals: int | None = 2  # None: as many as it takes
    trimmed: bool = False  # of zeros at the end of the decimals
    mark: str = "E"
    plus: bool = True  # whether an exponent that is not negative has a sign
    width: int = 2  # the fewest digits of the exponent

    WORDINGS = (
        rf"{_WRITE}(?:in|as|to) scientific notation(?: like (?P<sample><text>))?"
        r"(?: (?P<trimmed>or shorter)| (?P<whole>with all its digits)"
        r"| (?:with|to) (?P<decimals>\d\d?) decimals?(?: places?)?)?",
    )
    SAMPLES = ('the number, written in scientific notation like "1.23E+04"',)
    COST = 1.6

    def write(self, number: Decimal) -> str:
        if self.decimals is not None:
            number = decimal.Context(self.decimals + 1, decimal.ROUND_HALF_UP).plus(number)
        exponent = number.adjusted() if number else 0
        style = Number(decimals=self.decimals, trimmed=self.trimmed or self.decimals is None)
        sign = "-" if exponent < 0 else "+" * self.plus
        with exactly():
            mantissa = style.write(number.scaleb(-exponent))
        return f"{mantissa}{self.mark}{sign}{abs(exponent):0{self.width}}"

    def words(self, name: Naming) -> str:
        sample = dataclasses.replace(self, decimals=self.decimals or 0, trimmed=False)
        rest = " with all its digits" if self.decimals is None else " or shorter" * self.trimmed
        return f"written in scientific notation like {quoted(sample.write(Decimal(12345)))}{rest}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        sample = SCIENTIFIC.fullmatch(slots.text(said["sample"]) if said["sample"] else "1.23E+04")
        if not sample:
            raise ValueError('give scientific notation by a sample such as "1.23E+04"')
        decimals = None if said["whole"] else int(said["decimals"] or len(sample["decimals"] or ""))
        exponent = sample["sign"] == "+", len(sample["exponent"])
        return cls(decimals, bool(said["trimmed"]), sample["mark"], *exponent)

    def cost(self) -> float:
        return self.COST + 0.3 * self.trimmed

    def tags(self) -> Iterator[str]:
        yield "all digits" if self.decimals is None else f"trimmed {self.trimmed}"


SUFFIXES = [
    tuple(family.split("|"))
    for family in (
        *("|K|M|B|T", "|k|M|B|T", "|k|m|bn|tn", "|k|m|b|t", "|K|M|G|T", "|k|M|G|T"),
        *("B|KB|MB|GB|TB", "B|kB|MB|GB|TB", "bytes|KB|MB|GB|TB", "B|KiB|MiB|GiB|TiB"),
        "|thousand|million|billion|trillion",
    )
]


@dataclasses.dataclass(frozen=True)
class Shortened(_OfANumber):
    """A number in the largest of some units that it fills."""

    suffixes: tuple[str, ...] = SUFFIXES[0]  # for ones, and for each power of the step
    step: int = 1000
    decimals: int = 1
    trimmed: bool = True
    rounds_down: bool = False

    WORDINGS = (
        r"shortened to (?P<suffixes><text>(?: (?:,|or) <text>)+)"
        r"(?: in steps of (?P<step>1000|1024))?"
        r" , (?:rounded (?P<down>down )?)?to (?P<trimmed>at most )?(?P<decimals>\d) decimals?",
        r"(?:shorten|abbreviate)(?: the number| it)$|(?<=number )(?:, )?(?:shortened|abbreviated)",
    )
    SAMPLES = ('the number, shortened to "", "K", "M" or "B", rounded to at most 1 decimal',)
    COST = 1.9

    def write(self, number: Decimal) -> str:
        direction = "toward zero" if self.rounds_down else "nearest"
        for power, suffix in enumerate(self.suffixes):
            with exactly():
                scaled = number / self.step**power
            size = round_to(scaled, Decimal(1).scaleb(-self.decimals), direction)
            if abs(size) < self.step or suffix == self.suffixes[-1]:
                break
        style = Number(decimals=self.decimals, trimmed=self.trimmed or not power)
        return style.write(size) + suffix

    def words(self, name: Naming) -> str:
        suffixes = listed(list(map(quoted, self.suffixes)), "or")
        steps = f" in steps of {self.step}" if self.step != 1000 else ""
        places = "at most " * self.trimmed + counted(self.decimals, "decimal")
        return f"shortened to {suffixes}{steps}, rounded {'down ' * self.rounds_down}to {places}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        if not said["suffixes"]:
            return cls()
        suffixes = tuple(map(slots.text, said["suffixes"].split()[::2]))
        style = int(said["decimals"]), bool(said["trimmed"]), bool(said["down"])
        return cls(suffixes, int(said["step"] or 1000), *style)

    def cost(self) -> float:
        is_memory = "B" in self.suffixes[1]
        is_unusual = (self.step == 1024) != is_memory, self.rounds_down, "G" in self.suffixes
        return self.COST + 0.4 * sum(is_unusual)

    def tags(self) -> Iterator[str]:
        yield from (f"rounds down {self.rounds_down}", f"trimmed {self.trimmed}")
