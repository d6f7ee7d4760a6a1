"""Arithmetic on several numbers of a row. It is decimal, and exact but for a quotient."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, Self

from l3_jax.edits.language.cells import ERROR_CODES
from l3_jax.edits.language.names import listed
from l3_jax.edits.language.number_reading import number_spans, read_amount
from l3_jax.edits.language.pieces import Across, Extract, Naming, Said, Slots
from l3_jax.edits.language.steps.numbers import exactly, ratio

# The keys are the English. They take floats too, by which the search sifts its candidates.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "plus the percentage in": lambda left, right: left * (100 + right) / 100,
    "minus the percentage in": lambda left, right: left * (100 - right) / 100,
    "plus the share in": lambda left, right: left * (1 + right),
    "minus the share in": lambda left, right: left * (1 - right),
    "plus": lambda left, right: left + right,
    "minus": lambda left, right: left - right,
    "times": lambda left, right: left * right,
    "divided by": lambda left, right: left / right,
}
_OTHER_WORDS = {
    "multiplied by": "times",
    "less": "minus",
    "over": "divided by",
    "per": "divided by",
}
_OPERATOR = "|".join([*OPERATORS, *_OTHER_WORDS])
_COMMAS = " , with decimal commas"


def amount_in(text: str, decimal_comma: bool) -> tuple[Decimal, bool] | None:
    """The number that a whole text is, and whether it is a percentage, given as a share."""
    number = read_amount(text, decimal_comma)
    if number is None:
        return None
    is_share = "%" in text or "％" in text
    return (number.scaleb(-2) if is_share else number), is_share


def _written(value: Decimal) -> str:
    return f"{value + 0 if value.is_zero() else value:f}"  # never "-0"


@dataclasses.dataclass(frozen=True)
class Arithmetic(Across):
    """Reckons from left to right. A cell of 10% is 0.1, and to add it to 50 gives 55."""

    operands: tuple[Extract, ...]
    operators: tuple[str, ...]  # keys of OPERATORS, one between each two operands
    decimal_comma: bool = False

    WORDINGS = (
        # After "the first word of", a column is no operand; nor is it before "in capitals".
        r"(?<!of )(?<!in )(?<!from )(?<!the )"
        rf"(?P<chain><operand>(?:(?: ,)? (?:{_OPERATOR}) <operand>)+)(?P<commas>{_COMMAS})?"
        r"(?! in | without )(?=(?P<next> (?:times|divided by|multiplied by) )?)",
        r"(?:(?P<times>multiply)|divide) (?P<pair><operand> by <operand>)",
        r"(?:the )?(?:(?P<times>product)|ratio) of (?P<pair><operand> (?:and|to) <operand>)",
        r"subtract (?P<reversed><operand> from <operand>)",
    )
    SAMPLES = ("column 1 times column 2, rounded to 2 decimals", "column 1 minus column 2")
    LACK = "a cell is not just one clear number, or a divisor is 0"
    COST = 0.3
    COMPUTES = "number"

    def combine(self, texts: Sequence[str]) -> str | None:
        amounts = [amount for text in texts if (amount := amount_in(text, self.decimal_comma))]
        if len(amounts) < len(texts):
            return None
        (total, is_share), *rest = amounts
        with exactly():
            for operator, (value, is_percentage) in zip(self.operators, rest, strict=True):
                if is_percentage and not is_share and operator.startswith(("plus", "minus")):
                    operator = f"{operator.split()[0]} the share in"
                if operator != "divided by":
                    total = OPERATORS[operator](total, value)
                elif value:
                    total = ratio(total, value)
                else:
                    return None
            return _written(total)

    def words(self, name: Naming) -> str:
        first, *rest = map(name, self.operands)
        steps = ", ".join(f"{word} {each}" for word, each in zip(self.operators, rest, strict=True))
        return f"{first} {steps}" + (", with decimal commas" if self.decimal_comma else "")

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        if said["reversed"]:
            return cls(slots.operands(said["reversed"])[::-1], ("minus",))
        if said["pair"]:
            return cls(slots.operands(said["pair"]), ("times" if said["times"] else "divided by",))
        joints = re.findall(rf"( ,)? ({_OPERATOR}) ", said["chain"] + said["next"])
        operators = [_OTHER_WORDS.get(word, word) for _, word in joints]
        for earlier, later, (comma, _) in zip(operators, operators[1:], joints[1:], strict=False):
            if earlier in ("plus", "minus") and later in ("times", "divided by") and not comma:
                raise ValueError("a rule reckons from left to right: put a comma after each step")
        operands = slots.operands(said["chain"])
        return cls(operands, tuple(operators[: len(operands) - 1]), bool(said["commas"]))

    def cost(self) -> float:
        repeats = len(self.operands) - len(set(self.operands))
        rates = sum(operator.endswith(" in") for operator in self.operators)
        extras = 0.7 * repeats + 0.6 * rates + 0.5 * self.decimal_comma
        return self.COST + 1.4 * len(self.operators) + extras

    def tags(self) -> Iterator[str]:
        yield f"operands {len(self.operands)}"
        yield from (f"operator {operator}" for operator in self.operators)
        yield from ("operand within a cell" for operand in self.operands if operand.steps)


SUMMARIES: dict[str, Callable[[Sequence[Decimal]], Decimal]] = {
    "sum": lambda numbers: sum(numbers, Decimal(0)),
    "average": lambda numbers: ratio(sum(numbers, Decimal(0)), Decimal(len(numbers))),
    "largest": max,
    "smallest": min,
    "range": lambda numbers: max(numbers) - min(numbers),
}
_SUMMARY_WORDS = {
    **{name: name for name in SUMMARIES},
    **{"total": "sum", "mean": "average"},
    **dict.fromkeys(("larger", "highest", "maximum", "max"), "largest"),
    **dict.fromkeys(("smaller", "lowest", "minimum", "min"), "smallest"),
}


@dataclasses.dataclass(frozen=True)
class Summary(Across):
    """One number for all those in some cells. As in a spreadsheet, a blank cell is passed over."""

    operands: tuple[Extract, ...]
    kind: str  # a key of SUMMARIES

    WORDINGS = (
        rf"(?:the )?(?P<kind>{'|'.join(_SUMMARY_WORDS)}) of (?:(?P<listed><operands>)"
        r"|(?:all )?(?:the )?numbers(?: (?:in|of) (?P<one><operand>))?)",
        r"add (?:up )?(?P<listed><operands>)",
    )
    SAMPLES = (
        "the sum of column 1, column 2 and column 3",
        "the average of the numbers in column 1",
    )
    LACK = "a cell has no number, or several that are not clear"
    COST = 1.9
    COMPUTES = "number"
    TAKES_BLANKS = True

    def combine(self, texts: Sequence[str]) -> str | None:
        parts = list(filter(None, texts))
        if len(self.operands) == 1 and read_amount(texts[0]) is None:
            spans = () if texts[0] in ERROR_CODES else number_spans(texts[0])
            parts = [texts[0][start:end] for start, end in spans]
        numbers = [number for part in parts if (number := read_amount(part)) is not None]
        if not numbers or len(numbers) < len(parts):
            return None
        with exactly():
            return _written(SUMMARIES[self.kind](numbers))

    def words(self, name: Naming) -> str:
        names = list(map(name, self.operands))
        return f"the {self.kind} of {listed(names) if names[1:] else f'the numbers in {names[0]}'}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        operands = slots.operands(said["listed"] or said["one"] or "text")
        return cls(operands, _SUMMARY_WORDS[said["kind"] or "sum"])

    def cost(self) -> float:
        return self.COST + 0.4 * (self.kind != "sum") + 0.6 * (len(self.operands) == 1)

    def tags(self) -> Iterator[str]:
        yield from (f"summary {self.kind}", f"operands {min(len(self.operands), 3)}")
