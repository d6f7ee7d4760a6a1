"""Pieces that compute with several columns."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal

from l3_jax.edits.language.number_reading import number_spans
from l3_jax.edits.language.pieces import Extract, across
from l3_jax.edits.language.steps.arithmetic import (
    OPERATORS,
    SUMMARIES,
    Arithmetic,
    Summary,
    amount_in,
)
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import NUMBER
from l3_jax.edits.search.candidates.lookups import in_users_tables
from l3_jax.edits.search.candidates.numbers import add_computed, lone_numbers, may_show
from l3_jax.edits.search.candidates.pool import Pool

_PERCENT = Number(times=Decimal(100)), Number(divisor=Decimal(100))
_TAXED = ("times",), ("plus",), ("minus",)  # the chains that may go on with a constant rate
_DIGITS_FOR_A_RATE = 9  # in all the outputs
_MOST_OPERANDS = 8


def add_arithmetic(pool: Pool) -> None:
    """Chains of three, or within a cell, fit by chance unless an output has no other number."""
    has_one_number = lone_numbers(pool.outputs) is not None
    has_commas = any(re.search(r"\d,\d\d?(?!\d)", cell) for row in pool.rows for cell in row)
    for commas in (False, True) if has_commas else (False,):
        values = _operands(pool, commas, within_cells=has_one_number)
        longest = 3 if has_one_number and len(pool.rows) > 1 else 2
        for operands, operators, result in _chains(values, longest):
            if any(may_show(pool, result * scale) for scale in (1, 100, 0.01)):
                piece = across(Arithmetic(operands, operators, commas))
                add_computed(pool, piece, _PERCENT if len(pool.rows) > 1 else ())
            elif operators in _TAXED and result and (rate := _rate(pool, result)):
                add_computed(pool, across(Arithmetic(operands, operators, commas)), [rate])


def add_summaries(pool: Pool) -> None:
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
        for kind in SUMMARIES:
            piece = across(Summary(operands, kind))
            texts = pool.texts_of(piece)
            if texts and all(texts != pool.texts_of(operand) for operand in operands):
                add_computed(pool, piece)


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
        if all(amount_in(cell, decimal_comma) for cell in cells):
            places.append(column)
        elif counts == {1} and not decimal_comma:  # as in 3 kg
            places.append(column.then(nth(NUMBER, 1)))
        elif within_cells and counts in ({2}, {3}) and len(pool.rows[0]) == 1:
            places += [column.then(nth(NUMBER, index + 1)) for index in range(min(counts))]
    places += in_users_tables(pool)
    values = {}
    for place in places:
        amounts = [amount_in(place.apply(row) or "", decimal_comma) for row in pool.rows]
        if amounts[0] and all(amounts) and abs(amounts[0][0].adjusted()) < 20:
            values[place] = float(amounts[0][0])
    return dict(itertools.islice(values.items(), _MOST_OPERANDS))


def _chains(
    values: dict[Extract, float], longest: int
) -> Iterator[tuple[tuple[Extract, ...], tuple[str, ...], float]]:
    """Operands, operators and their rough result. Of orders that give the same, one is listed."""
    order = {operand: place for place, operand in enumerate(values)}

    def steps(total: float, last: Extract, before: str) -> Iterator[tuple[str, Extract, float]]:
        for operator, (operand, value) in itertools.product(OPERATORS, values.items()):
            commutes = operator in ("plus", "times") and before in ("", operator)
            is_rate = operator.endswith(" in")
            if commutes and order[operand] < order[last]:
                continue
            if is_rate and not 0 <= value <= (1 if "share" in operator else 100):
                continue
            if value or operator != "divided by":
                yield operator, operand, OPERATORS[operator](total, value)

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
