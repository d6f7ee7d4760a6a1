"""Cells that a rule reads in one of two ways, where no example shows which is meant.

These tests are set by hand. The judge sees only classes of characters, and cannot make them.
"""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence

import regex

from l3_jax.edits.language.cells import moment_of
from l3_jax.edits.language.date_patterns import fields_of, whole_date
from l3_jax.edits.language.date_reading import read_date
from l3_jax.edits.language.pieces import Extract, Row, Step
from l3_jax.edits.language.rules import Example, Rule
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.lookups import Lookup
from l3_jax.edits.language.steps.rewrites import CASES, Restyle
from l3_jax.edits.language.steps.selections import Pick

OTHER_CASE = "the table has this key only in another case"
OTHER_CENTURY = "the year has two digits, and the examples suggest another century"
WEEK_OF_OTHER_YEAR = "the week belongs to another year than the date"
OTHER_LENGTH = "the examples' numbers all have another length"
OTHER_UNIT = "the number has another unit than in the examples"
TURKISH_I = "in Turkish, the capital of i is İ, and that of ı is I"
UNSEEN_WORD_END = "the rule counts characters, and no example shows that a word ends there"
NOTES = (
    *(OTHER_CASE, OTHER_CENTURY, WEEK_OF_OTHER_YEAR, OTHER_LENGTH),
    *(OTHER_UNIT, TURKISH_I, UNSEEN_WORD_END),
)
_CENTURY = 100
_EXAMPLES_FOR_A_LENGTH, _DIGITS_OF_A_CODE = 3, 5
_UNIT = re.compile(r"\d ?/?([^\W\d_]+?)s?\b")  # the word after a number, in the singular
_TURKISH_LETTER = re.compile("[İıĞğ]")
_SHARE_OF_A_TURKISH_COLUMN = 0.1  # of its cells, which have such a letter
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}]+")

Test = Callable[[Row, str], str | None]  # from a row and its output to a note, if it is in doubt


def tests_for(rule: Rule, examples: Sequence[Example], others: Sequence[Row]) -> list[Test]:
    """Those that bear on this rule, given the examples that it reproduces and some other rows."""
    rows = [example.row for example in examples]
    tests: list[Test | None] = [_length_test(examples), _unit_test(rule, examples)]
    for stem, step in _steps_of(rule.extracts):
        texts = list(filter(None, map(stem.apply, rows)))
        if isinstance(step, Lookup) and not step.table.is_built_in:
            tests.append(_case_test(stem, step, texts))
        if isinstance(step, Moment) and "YYYY" in fields_of(step.pattern):
            tests.append(_century_test(stem, step.order, texts))
        if isinstance(step, Restyle) and step.style in CASES:
            tests.append(_turkish_test(stem, step, texts, others))
        if isinstance(step, Pick) and step.unit.kind in ("letter", "character"):
            tests.append(_word_end_test(stem, step, texts))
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


def _turkish_test(
    stem: Extract, restyle: Restyle, shown: Sequence[str], others: Sequence[Row]
) -> Test | None:
    """Any example in which an i changes its case settles it."""

    def changes_an_i(text: str) -> bool:
        return text.count("I") != (restyle.apply(text) or text).count("I") - text.count("ı")

    column = [*shown, *filter(None, map(stem.apply, others))]
    turkish = sum(bool(_TURKISH_LETTER.search(text)) for text in column)
    if any(map(changes_an_i, shown)) or turkish <= _SHARE_OF_A_TURKISH_COLUMN * len(column):
        return None
    return lambda row, _: TURKISH_I if changes_an_i(stem.apply(row) or "") else None


def _word_end_test(stem: Extract, pick: Pick, shown: Sequence[str]) -> Test | None:
    """With no spaces between words, a count may fit only because the examples' are equally long."""

    def beside_cuts(text: str) -> list[set[tuple[int, str]]]:
        """For each end of the part that is inside such a text, the characters on its two sides."""
        part = pick.apply(text) or ""
        start = text.find(part) if pick.first > 0 else text.rfind(part)
        sides = (text[cut - 1 : cut + 1] for cut in (start, start + len(part)) if cut > 0)
        return [set(enumerate(two)) for two in sides if len(two) == 2 and _UNSPACED.fullmatch(two)]

    known = {side for text in shown for cut in beside_cuts(text) for side in cut}

    def test(row: Row, _: str) -> str | None:
        is_unseen = any(map(known.isdisjoint, beside_cuts(stem.apply(row) or "")))
        return UNSEEN_WORD_END if is_unseen else None

    return test if known and pick.first != pick.last else None


def _unit_test(rule: Rule, examples: Sequence[Example]) -> Test | None:
    """A unit that every example has, and that the rule drops, may be part of what is meant."""
    read = {column for piece in rule.extracts for column in piece.columns}

    def dropped(row: Row, output: str) -> frozenset[str]:
        units = _UNIT.findall("\n".join([row[column] for column in read]).lower())
        return frozenset(unit for unit in units if unit not in output.lower())

    shown = {dropped(*example) for example in examples}
    have_figures = all(any(map(str.isdigit, output)) for _, output in examples)
    if len(examples) < 2 or len(shown) > 1 or not all(shown) or not have_figures:
        return None
    (usual,) = shown

    def test(row: Row, output: str) -> str | None:
        units = dropped(row, output)
        return OTHER_UNIT if units - usual and usual - units else None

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
