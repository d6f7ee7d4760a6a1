"""The tests that tell some examples from the others. They are ranked by costs, not learned."""

import difflib
import itertools
import math
import re
from collections.abc import Iterator, Sequence

from l3_jax.edits.language.cell_shapes import classes
from l3_jax.edits.language.costs import unit_cost
from l3_jax.edits.language.date_patterns import whole_date
from l3_jax.edits.language.date_reading import ORDERS
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Condition
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import (
    CHARACTER,
    DIGIT,
    LETTER,
    LETTERS,
    NUMBER,
    WORD,
    Unit,
    find,
    literal,
)
from l3_jax.edits.search.candidates.spans import delimiters_of

_TESTS = {
    "is blank": 0.0,
    "at least": 1.0,
    "starts with": 1.2,
    "ends with": 1.4,
    "exactly": 1.6,
    "is": 1.8,
    "more than": 1.2,
    "less than": 1.2,
}
_COST_OF_MISPLACING = 8.0  # every other row, on the side of the examples that it is least like
_COMPARED_LENGTH = 60
_MOST_WORDS = 6
_SOUGHT = ("date", "time", "e-mail address", "link", "phone number", "measurement", "small letter")


def condition_cost(condition: Condition) -> float:
    """How involved a condition is."""
    if condition.test == "is blank":
        return 0.0
    if condition.other is not None:
        return 1.2 + 0.3 * (condition.test.endswith("with") + condition.any_case)
    is_fine = condition.unit in (CHARACTER, DIGIT) and condition.count > 1
    is_word = condition.unit.text[:1].isalnum()
    extras = 0.5 * (condition.count > 1) + 2.0 * is_fine + 0.7 * is_word
    return _TESTS[condition.test] + unit_cost(condition.unit) + extras


def _tests(column: int, cells: Sequence[str]) -> Iterator[Condition]:
    yield Condition(column, "is blank")
    marks = [literal(mark) for mark in (" ", *delimiters_of(cells)) if len(mark) == 1]
    words = [cell[start:end] for cell in cells for start, end in find(WORD, cell)[:_MOST_WORDS]]
    keywords = [literal(word) for word in dict.fromkeys(words) if words.count(word) > 1]
    for unit in (*marks, *keywords, DIGIT, LETTER):
        for test in ("at least", "starts with", "ends with"):
            yield Condition(column, test, unit)
    for kind in _SOUGHT:
        yield Condition(column, "at least", Unit(kind))
    is_code = all(find(DIGIT, cell) for cell in cells)  # the length of a word tells no format
    for unit in (*marks, WORD, NUMBER, DIGIT, *([CHARACTER] if is_code else [])):
        for count in sorted({len(find(unit, cell)) for cell in cells} - {0}):
            yield Condition(column, "exactly", unit, count)
            if count > 1:
                yield Condition(column, "at least", unit, count)
    if any(cell.startswith("0") for cell in cells):
        yield Condition(column, "starts with", literal("0"))
    for cell in dict.fromkeys(cells):
        if cell and cells.count(cell) > 1:
            yield Condition(column, "is", literal(cell))
    for word in dict.fromkeys(filter(None, map(nth(LETTERS, -1).apply, cells))):
        if is_code and len(word) <= 3:  # a unit, such as kg
            yield Condition(column, "ends with", literal(word))


def _comparisons(rows: Sequence[Row]) -> Iterator[Condition]:
    """Tests of one column against another."""
    columns = list(zip(*rows, strict=True))
    numbers = [all(len(find(NUMBER, cell)) == 1 for cell in cells) for cells in columns]
    for column, other in itertools.permutations(range(len(columns)), 2):
        if numbers[column] and numbers[other]:
            yield Condition(column, "more than", other=other)
        cells = (*columns[column], *columns[other])
        if all(find(Unit("date"), cell) for cell in cells):
            orders = [
                order for order in ("", *ORDERS[:2]) if all(whole_date(c, order) for c in cells)
            ]
            yield from (Condition(column, "later than", other=other, order=o) for o in orders)
        for any_case in (False, True):
            if column < other:
                yield Condition(column, "is", other=other, any_case=any_case)
            for test in ("at least", "starts with", "ends with") if all(columns[other]) else ():
                yield Condition(column, test, other=other, any_case=any_case)


def splits(rows: Sequence[Row], compares: bool) -> dict[tuple[bool, ...], list[Condition]]:
    """The conditions that hold for some rows and not all, by those rows; the plainest first.

    Only if it `compares` are columns tested against each other. Among many, some such test fits.
    """
    conditions = [
        condition
        for column, cells in enumerate(zip(*rows, strict=True))
        for condition in _tests(column, cells)
    ]
    conditions += _comparisons(rows) if compares else ()
    found: dict[tuple[bool, ...], list[Condition]] = {}
    for condition in sorted(conditions, key=condition_cost):
        held = tuple(map(condition.holds, rows))
        if any(held) and not all(held) and not any(map(condition.is_unsettled, rows)):
            found.setdefault(held, []).append(condition)
    return found


def weighed(
    conditions: Sequence[Condition], rows: Sequence[Row], others: Sequence[Row]
) -> list[tuple[Condition, float]]:
    """Conditions that split `rows` alike, with probabilities, the likeliest first.

    A likely one sends each other row the way of the example that it looks most like.
    """

    def likeness(row: Row, other: Row) -> float:
        texts = ["\n".join(cells)[:_COMPARED_LENGTH] for cells in (row, other)]
        views = (map(classes, texts), (re.sub(r"[\d.]+", "0", text) for text in texts))
        return sum(difflib.SequenceMatcher(None, one, two, False).ratio() for one, two in views)

    nearest = [max(rows, key=lambda row: likeness(row, other)) for other in others]
    weights: dict[tuple[bool, ...], float] = {}
    plainest: dict[tuple[bool, ...], Condition] = {}
    for condition in conditions:
        held = tuple(map(condition.holds, others))
        misplaced = sum(
            holds != condition.holds(row) for holds, row in zip(held, nearest, strict=True)
        )
        cost = condition_cost(condition) + _COST_OF_MISPLACING * misplaced / max(len(others), 1)
        weights[held] = weights.get(held, 0.0) + math.exp(-2 * cost)
        plainest.setdefault(held, condition)
    total = sum(weights.values())
    ranked = sorted(weights, key=lambda held: -weights[held])
    return [(plainest[held], weights[held] / total) for held in ranked]
