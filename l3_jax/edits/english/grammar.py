"""Reading a whole rule: its branches, and their conditions."""

import dataclasses
from decimal import Decimal

from l3_jax.edits.english.cursor import Cursor, Stuck
from l3_jax.edits.english.piece_phrases import take_pieces
from l3_jax.edits.language.date_samples import read_order
from l3_jax.edits.language.rules import COMPARISONS, Branch, Condition, Rule

# Each word's test, and whether it is that test's opposite.
_OTHER_TESTS = {
    "at least": ("less than", True),
    "at most": ("more than", True),
    "after": ("later than", False),
    "before": ("earlier than", False),
    "has": ("at least", False),
}


def take_rule(cursor: Cursor) -> Rule:
    """The rule that the description gives. Raises Stuck at the first words that make no sense."""
    branches: list[Branch] = []
    while True:
        cursor.take("[,;]")
        cursor.take("and|but")
        is_last = bool(cursor.take("otherwise(?: ,)?")) or not branches
        condition = _take_condition(cursor)
        if not condition and not is_last:
            raise Stuck
        if condition and cursor.sees("(?:, <text> )+then <text>"):  # a list of texts to look for
            raise Stuck
        cursor.take("(?:, )?then|,")
        pieces = take_pieces(cursor)
        if not condition and not branches:  # as in: "none" if it is blank, otherwise ...
            condition = _take_condition(cursor)
        branches.append(Branch(condition, pieces))
        if not cursor.rest:
            return Rule(tuple(branches))
        if not condition:
            raise Stuck


def _take_condition(cursor: Cursor) -> Condition | None:
    if not cursor.take("(?:, )?if"):
        return None
    named = cursor.take_column()
    if named is None:
        cursor.take("text|it|name|number|date")
    column = cursor.the_column(named)
    negated = bool(cursor.take("does not"))
    condition = _take_test(cursor, column)
    any_case = bool(cursor.take("in any case|ignoring case"))
    return dataclasses.replace(condition, negated=condition.negated != negated, any_case=any_case)


def _take_comparison(cursor: Cursor, column: int) -> Condition | None:
    """A test against another column."""
    start, sizes = cursor.at, "|".join([*COMPARISONS, "at least", "at most", "after", "before"])
    match = cursor.take(
        f"is (not )?({sizes})|(?:is|equal)( not)?(?: same as)?|(has|starts with|ends with)"
    )
    other = cursor.take_column() if match else None
    if not match or other is None:
        cursor.at = start
        return None
    word, negated = match[2] or match[4] or "is", bool(match[1] or match[3])
    test, is_opposite = _OTHER_TESTS.get(word, (word, False))
    order = cursor.take(r"read as (Q\d+)")
    return Condition(
        column,
        test,
        negated=negated != is_opposite,
        other=other,
        order=read_order(cursor.text(order[1])) if order else "",
    )


def _take_test(cursor: Cursor, column: int) -> Condition:
    if comparison := _take_comparison(cursor, column):
        return comparison
    if match := cursor.take("(?:is )?(not )?blank"):
        return Condition(column, "is blank", negated=bool(match[1]))
    if match := cursor.take("is (longer|shorter) than <count> characters?"):
        is_longer = match[1] == "longer"
        return Condition(column, "at least", count=int(match[2]) + is_longer, negated=not is_longer)
    if match := cursor.take(
        r"is (not )?(more than|less than|at least|at most) <number>(?= ,| then| Q|$)"
    ):
        test, is_opposite = _OTHER_TESTS.get(match[2], (match[2], False))
        return Condition(
            column, test, negated=bool(match[1]) != is_opposite, bound=Decimal(match[3])
        )
    if match := cursor.take("(?:is|equal) (not )?<unit>"):
        return Condition(column, "is", cursor.one_unit(match[2]), negated=bool(match[1]))
    if match := cursor.take("(starts with|ends with) <unit>"):
        return Condition(column, match[1], cursor.unit(match[2]))
    if match := cursor.take("has (no )?(?:any )?<unit>"):
        unit = cursor.unit(match[2])
        return Condition(column, "at least", unit, negated=bool(match[1]))
    bounds = "exactly|at least|at most|more than|fewer than|less than"
    if match := cursor.take(f"(?:has|is) (?:({bounds}) )?<count> <unit>(?: long)?"):
        bound, unit = match[1] or "exactly", cursor.unit(match[3])
        count = int(match[2]) + (bound in ("at most", "more than"))
        is_upper = bound in ("at most", "fewer than", "less than")
        test = "exactly" if bound == "exactly" else "at least"
        return Condition(column, test, unit, count, is_upper)
    raise Stuck
