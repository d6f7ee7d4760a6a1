"""Cells that a rule reads in one of two ways, where no example shows which is meant.

These tests are set by hand. The judge sees only classes of characters, and cannot make them.
"""

import datetime
from collections.abc import Callable, Iterator, Sequence

from l3_jax.edits.constructs.lookups import Lookup
from l3_jax.edits.language.cells import moment_of
from l3_jax.edits.language.date_reading import read_date
from l3_jax.edits.language.dates import Moment, fields_of, whole_date
from l3_jax.edits.language.rules import Example, Extract, Row, Rule, Step

OTHER_CASE = "the table has this key only in another case"
OTHER_CENTURY = "the year has two digits, and the examples suggest another century"
WEEK_OF_OTHER_YEAR = "the week belongs to another year than the date"
OTHER_LENGTH = "the examples' numbers all have another length"
NOTES = (OTHER_CASE, OTHER_CENTURY, WEEK_OF_OTHER_YEAR, OTHER_LENGTH)
_CENTURY = 100
_EXAMPLES_FOR_A_LENGTH, _DIGITS_OF_A_CODE = 3, 5

Test = Callable[[Row, str], str | None]  # from a row and its output to a note, if it is in doubt


def tests_for(rule: Rule, examples: Sequence[Example]) -> list[Test]:
    """Those that bear on this rule, given the examples that it reproduces."""
    rows = [example.row for example in examples]
    tests: list[Test | None] = [_length_test(examples)]
    for stem, step in _steps_of(rule.extracts):
        texts = list(filter(None, map(stem.apply, rows)))
        if isinstance(step, Lookup) and not step.table.is_built_in:
            tests.append(_case_test(stem, step, texts))
        if isinstance(step, Moment) and "YYYY" in fields_of(step.pattern):
            tests.append(_century_test(stem, step.order, texts))
        # Within one pattern, the year is the week's own.
        if isinstance(step, Moment) and fields_of(step.pattern) == ["W"]:
            tests.append(_week_test(stem, step.order) if len(rule.extracts) > 1 else None)
    return list(filter(None, tests))


def _steps_of(pieces: Sequence[Extract]) -> Iterator[tuple[Extract, Step]]:
    """Each step, operands' too, with the piece that gives it its text."""
    for piece in pieces:
        yield from _steps_of(piece.across.operands if piece.across else ())
        for count, step in enumerate(piece.steps):
            yield Extract(piece.column, piece.steps[:count]), step


def _case_test(stem: Extract, lookup: Lookup, shown: Sequence[str]) -> Test | None:
    if any(map(lookup.ignores_case_for, shown)):
        return None
    return lambda row, _: OTHER_CASE if lookup.ignores_case_for(stem.apply(row) or "") else None


def _century_test(stem: Extract, order: str, shown: Sequence[str]) -> Test | None:
    years = {date.year for text in shown if (date := read_date(text, order)) and date.year}

    def distance(year: int) -> int:
        return min(abs(year - known) for known in years)

    def test(row: Row, _: str) -> str | None:
        text = moment_of(stem.apply(row) or "")
        date = read_date(text, order)
        if not date or not date.year or str(date.year) in text:
            return None
        nearest_other = min(distance(date.year - _CENTURY), distance(date.year + _CENTURY))
        return OTHER_CENTURY if nearest_other < distance(date.year) else None

    return test if years else None


def _week_test(stem: Extract, order: str) -> Test:
    def test(row: Row, _: str) -> str | None:
        date: datetime.date | None = whole_date(stem.apply(row) or "", order)
        return WEEK_OF_OTHER_YEAR if date and date.isocalendar().year != date.year else None

    return test


def _length_test(examples: Sequence[Example]) -> Test | None:
    """Codes that are copied out of a text have one length, and another number there has not."""
    lengths = {len(output) for _, output in examples}
    are_codes = all(
        output.isdigit() and any(output in cell for cell in row) for row, output in examples
    )
    if not are_codes or len(examples) < _EXAMPLES_FOR_A_LENGTH or len(lengths) > 1:
        return None
    (length,) = lengths
    if length < _DIGITS_OF_A_CODE:
        return None
    return lambda _, output: OTHER_LENGTH if len(output) != length else None
