"""Pieces that shorten a large number."""

import itertools
import re

from l3_jax.edits.language.steps.sizes import SCIENTIFIC, SUFFIXES, Scientific, Shortened
from l3_jax.edits.search.candidates.numbers import lone_numbers
from l3_jax.edits.search.candidates.pool import Pool


def add_scientific(pool: Pool) -> None:
    shown = [found for output in pool.outputs if (found := SCIENTIFIC.search(output))]
    if len(shown) < len(pool.outputs):
        return
    most = max(len(found["decimals"] or "") for found in shown)
    mantissas = (most, False), (most, True), (None, False)
    for (column, cells), mantissa, plus, width in itertools.product(
        pool.columns(), mantissas, (True, False), (1, 2, 3)
    ):
        piece = column.then(Scientific(*mantissa, shown[0]["mark"], plus, width))
        if (texts := pool.texts_of(piece)) != cells and pool.holds_apart(texts):
            pool.add_exact(texts, [piece], ())


def add_shortened(pool: Pool) -> None:
    ends = [re.search(r"\d(?:\.(\d+))?( ?)([A-Za-z]*)\D*$", output) for output in pool.outputs]
    shown = [end for end in ends if end]
    used = {end[3] for end in shown}
    if len(shown) < len(ends) or used == {""}:
        return
    gap = next(end[2] for end in shown if end[3])
    decimals = min(max(len(end[1] or "") for end in shown), 9)
    families = [family for family in SUFFIXES if used <= set(family)][:3]
    columns = [column for column, cells in pool.columns() if lone_numbers(cells)]
    for column, family, step, trimmed, rounds_down in itertools.product(
        columns, families, (1000, 1024), {False, decimals > 0}, (False, True)
    ):
        suffixes = tuple(gap + suffix if suffix else "" for suffix in family)
        piece = column.then(Shortened(suffixes, step, decimals, trimmed, rounds_down))
        if pool.holds_apart(texts := pool.texts_of(piece)):
            pool.add_exact(texts, [piece], ())
