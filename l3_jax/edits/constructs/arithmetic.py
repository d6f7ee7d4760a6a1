"""Arithmetic on several numbers of a row. It is decimal, and exact but for a quotient."""

import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, Self

from l3_jax.edits.candidates.numbers import add_computed, lone_numbers, may_show
from l3_jax.edits.candidates.pool import Pool
from l3_jax.edits.constructs.lookups import Lookup
from l3_jax.edits.english.names import listed
from l3_jax.edits.language.cells import ERROR_CODES
from l3_jax.edits.language.construct import Across, Naming, Said, Slots
from l3_jax.edits.language.number_reading import number_spans, read_amount
from l3_jax.edits.language.numbers import Number, exactly, ratio
from l3_jax.edits.language.rules import Extract, across
from l3_jax.edits.language.selections import nth
from l3_jax.edits.language.units import NUMBER

# The keys are the English. They take floats too, by which the search sifts its candidates.
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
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
_OPERATOR = "|".join([*_OPERATORS, *_OTHER_WORDS])
_COMMAS = " , with decimal commas"
_PERCENT = Number(times=Decimal(100)), Number(divisor=Decimal(100))
_TAXED = ("times",), ("plus",), ("minus",)  # the chains that may go on with a constant rate
_DIGITS_FOR_A_RATE = 9  # in all the outputs
_MOST_OPERANDS = 8


def _amount(text: str, decimal_comma: bool) -> tuple[Decimal, bool] | None:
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
    operators: tuple[str, ...]  # keys of _OPERATORS, one between each two operands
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

    def combine(self, texts: Sequence[str]) -> str | None:
        amounts = [amount for text in texts if (amount := _amount(text, self.decimal_comma))]
        if len(amounts) < len(texts):
            return None
        (total, is_share), *rest = amounts
        with exactly():
            for operator, (value, is_percentage) in zip(self.operators, rest, strict=True):
                if is_percentage and not is_share and operator.startswith(("plus", "minus")):
                    operator = f"{operator.split()[0]} the share in"
                if operator != "divided by":
                    total = _OPERATORS[operator](total, value)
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

    @classmethod
    def offer(cls, pool: Pool) -> None:
        """Chains of three, or within a cell, fit by chance unless an output has no other number."""
        has_one_number = lone_numbers(pool.outputs) is not None
        has_commas = any(re.search(r"\d,\d\d?(?!\d)", cell) for row in pool.rows for cell in row)
        for commas in (False, True) if has_commas else (False,):
            values = _operands(pool, commas, within_cells=has_one_number)
            longest = 3 if has_one_number and len(pool.rows) > 1 else 2
            for operands, operators, result in _chains(values, longest):
                if any(may_show(pool, result * scale) for scale in (1, 100, 0.01)):
                    piece = across(cls(operands, operators, commas))
                    add_computed(pool, piece, _PERCENT if len(pool.rows) > 1 else ())
                elif operators in _TAXED and result and (rate := _rate(pool, result)):
                    add_computed(pool, across(cls(operands, operators, commas)), [rate])


def _rate(pool: Pool, result: float) -> Number | None:
    """A constant of three digits, such as 1.08, that leads from a result to the first output."""
    shown = lone_numbers(pool.outputs) or []
    if sum(len(number.as_tuple().digits) for number in set(shown)) < _DIGITS_FOR_A_RATE:
        return None
    rate = Decimal(f"{abs(float(shown[0]) / result):.3g}")
    return (
        Number(times=rate) if 0.01 <= rate < 10 and may_show(pool, result * float(rate)) else None
    )


def _operands(pool: Pool, decimal_comma: bool, within_cells: bool) -> dict[Extract, float]:
    """Where every example has a number; and its value in the first."""
    places = []
    for column, cells in pool.columns():
        counts = {len(re.findall(r"\d[\d.,]*", cell)) for cell in cells}
        if all(_amount(cell, decimal_comma) for cell in cells):
            places.append(column)
        elif counts == {1} and not decimal_comma:  # as in 3 kg
            places.append(column.then(nth(NUMBER, 1)))
        elif within_cells and counts in ({2}, {3}) and len(pool.rows[0]) == 1:
            places += [column.then(nth(NUMBER, index + 1)) for index in range(min(counts))]
    places += Lookup.in_users_tables(pool)
    values = {}
    for place in places:
        amounts = [_amount(place.apply(row) or "", decimal_comma) for row in pool.rows]
        if amounts[0] and all(amounts) and abs(amounts[0][0].adjusted()) < 20:
            values[place] = float(amounts[0][0])
    return dict(itertools.islice(values.items(), _MOST_OPERANDS))


def _chains(
    values: dict[Extract, float], longest: int
) -> Iterator[tuple[tuple[Extract, ...], tuple[str, ...], float]]:
    """Operands, operators and their rough result. Of orders that give the same, one is listed."""
    order = {operand: place for place, operand in enumerate(values)}

    def steps(total: float, last: Extract, before: str) -> Iterator[tuple[str, Extract, float]]:
        for operator, (operand, value) in itertools.product(_OPERATORS, values.items()):
            commutes = operator in ("plus", "times") and before in ("", operator)
            is_rate = operator.endswith(" in")
            if commutes and order[operand] < order[last]:
                continue
            if is_rate and not 0 <= value <= (1 if "share" in operator else 100):
                continue
            if value or operator != "divided by":
                yield operator, operand, _OPERATORS[operator](total, value)

    for first, start in values.items():
        for operator, second, total in steps(start, first, ""):
            if second == first:
                continue
            yield (first, second), (operator,), total
            for later, third, result in steps(total, second, operator) if longest > 2 else ():
                # A divisor may be used twice, as in (new - old) / old, or weight / height / height.
                may_repeat = later == "divided by" and operator in ("minus", "divided by")
                if third not in (first, second) or may_repeat:
                    yield (first, second, third), (operator, later), result


_SUMMARIES: dict[str, Callable[[Sequence[Decimal]], Decimal]] = {
    "sum": lambda numbers: sum(numbers, Decimal(0)),
    "average": lambda numbers: ratio(sum(numbers, Decimal(0)), Decimal(len(numbers))),
    "largest": max,
    "smallest": min,
    "range": lambda numbers: max(numbers) - min(numbers),
}
_SUMMARY_WORDS = {
    **{name: name for name in _SUMMARIES},
    **{"total": "sum", "mean": "average"},
    **dict.fromkeys(("larger", "highest", "maximum", "max"), "largest"),
    **dict.fromkeys(("smaller", "lowest", "minimum", "min"), "smallest"),
}


@dataclasses.dataclass(frozen=True)
class Summary(Across):
    """One number for all those in some cells. As in a spreadsheet, a blank cell is passed over."""

    operands: tuple[Extract, ...]
    kind: str  # a key of _SUMMARIES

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
            return _written(_SUMMARIES[self.kind](numbers))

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

    @classmethod
    def offer(cls, pool: Pool) -> None:
        """Of neighbouring columns of numbers, of any two, and of a list in a cell."""
        if len(pool.rows) < 2 or lone_numbers(pool.outputs) is None:
            return
        columns, groups = [], []
        for column, cells in enumerate(zip(*pool.rows, strict=True)):
            counts = {len(number_spans(cell)) for cell in cells if cell}
            if counts == {1}:
                columns.append(Extract(column))
            elif counts and min(counts) > 0:
                groups.append((Extract(column),))
        ends = itertools.combinations(range(len(columns)), 2)
        runs = [tuple(columns[first : last + 1]) for first, last in ends]
        for operands in dict.fromkeys([*groups, *runs, *itertools.combinations(columns, 2)]):
            for kind in _SUMMARIES:
                piece = across(cls(operands, kind))
                texts = pool.texts_of(piece)
                if texts and all(texts != pool.texts_of(operand) for operand in operands):
                    add_computed(pool, piece)
