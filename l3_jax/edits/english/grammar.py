"""Reading a whole rule: its branches, and their conditions."""

import dataclasses
from decimal import Decimal

from l3_jax.edits.english.cursor import Cursor, Stuck
from l3_jax.edits.english.piece_phrases import take_pieces
from l3_jax.edits.language.rules import Branch, Condition, Rule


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
    return dataclasses.replace(condition, negated=condition.negated != negated)


def _take_test(cursor: Cursor, column: int) -> Condition:
    if match := cursor.take("(?:is )?(not )?blank"):
        return Condition(column, "is blank", negated=bool(match[1]))
    if match := cursor.take("is (longer|shorter) than <count> characters?"):
        is_longer = match[1] == "longer"
        return Condition(column, "at least", count=int(match[2]) + is_longer, negated=not is_longer)
    if match := cursor.take(
        r"is (not )?(more than|less than|at least|at most) <number>(?= ,| then| Q|$)"
    ):
        test = "more than" if match[2] in ("more than", "at most") else "less than"
        negated = bool(match[1]) != match[2].startswith("at")
        return Condition(column, test, negated=negated, bound=Decimal(match[3]))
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
