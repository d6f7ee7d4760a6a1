"""Pieces in which one cell edits another, or stands in for it."""

import itertools

from l3_jax.edits.language.pieces import Extract, across
from l3_jax.edits.language.steps.arguments import EDITS, Filled, WithArgument
from l3_jax.edits.search.candidates.pool import Pool
from l3_jax.edits.search.candidates.spans import delimiters_of


def add_edits_by_argument(pool: Pool) -> None:
    columns = dict(pool.columns())
    for edit, function in EDITS.items():
        for operands in itertools.permutations(columns, edit.count("{")):
            first = function(*(columns[operand][0] for operand in operands))
            if not first or first.lower() not in pool.outputs[0].lower():
                continue
            piece = across(WithArgument(operands, edit))
            texts = pool.texts_of(piece)
            is_number = edit.startswith(("the count", "the position"))
            if texts in columns.values() or (is_number and texts != tuple(pool.outputs)):
                continue
            if pool.holds_apart(texts):
                pool.add(texts, [piece])


def add_first_filled(pool: Pool) -> None:
    """Where some row has a blank: neighbouring columns, and any two or three in any order."""
    gaps = {place for row in (*pool.rows, *pool.others) for place, c in enumerate(row) if not c}
    width = len(pool.rows[0])
    ends = itertools.combinations(range(width), 2)
    orders = [tuple(range(first, last + 1)) for first, last in ends]
    orders += [order for size in (2, 3) for order in itertools.permutations(range(width), size)]
    joiners = [" ", *delimiters_of(pool.outputs)[:4]]
    for order in dict.fromkeys(order for order in orders if gaps.intersection(order)):
        for joiner in (None, *joiners) if list(order) == sorted(order) else (None,):
            piece = across(Filled(tuple(map(Extract, order)), joiner))
            is_borne_out = not all(row[order[0]] for row in pool.rows)
            if joiner is not None:
                is_borne_out = any(all(row[place] for place in order) for row in pool.rows)
                is_borne_out |= not all(row[place] for row in pool.rows for place in order)
            if is_borne_out and (texts := pool.texts_of(piece)):
                pool.add(texts, [piece])
