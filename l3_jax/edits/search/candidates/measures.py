"""Pieces that convert between units."""

import functools
import itertools
import math
from decimal import Decimal

from l3_jax.edits.language.number_reading import number_spans, read_number
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.steps.measures import (
    CLOCK,
    DIMENSIONS,
    KILOS,
    SAID,
    TWO_MEANINGS,
    UNITS,
    InUnit,
    converted,
    dimension_of,
    entries,
)
from l3_jax.edits.language.steps.numbers import plain
from l3_jax.edits.search.candidates.numbers import CLOCK_PARTS, add_computed, lone_numbers, may_show
from l3_jax.edits.search.candidates.pool import Pool

_PLAIN_RATIOS = (1, 12, 24, 60, 3600, 1024)  # times a power of ten. They need no unit's name


def add_conversions(pool: Pool) -> None:
    for column, cells in pool.columns():
        if max(map(len, cells)) < 50 and all(map(number_spans, cells)):
            _add_read(pool, column, cells)
            _add_guessed(pool, column, cells)


def _add_read(pool: Pool, column: Extract, cells: tuple[str, ...]) -> None:
    """Where the cells give their units."""
    ends = [(cell, end) for cell in cells for _, end in number_spans(cell)]
    steps = [
        InUnit(names[0])
        for dimension in UNITS
        if any(dimension_of(dimension).pattern.match(*end) for end in ends)
        for names, _ in entries(dimension)
    ]
    in_doubt = (
        found[1]
        for dimension in UNITS
        for end in ends
        if (found := dimension_of(dimension).pattern.match(*end))
        and TWO_MEANINGS.fullmatch(found[1])
    )
    sources = {SAID.get(spelling.lower(), "") for spelling in in_doubt} - {""}
    steps += [
        InUnit(step.target, source)
        for step, source in itertools.product(steps, sorted(sources))
        if DIMENSIONS[source] == DIMENSIONS[step.target]
    ]
    steps += [
        InUnit(step.target, step.source, kilo)
        for step, kilo in itertools.product(steps, KILOS)
        if DIMENSIONS[step.target] == "memory" and not pool.texts_of(column.then(step))
    ]
    if any(map(CLOCK.fullmatch, cells)):
        units = ("hours", "minutes", "seconds")
        steps += [InUnit(target, source) for target in units for source in ("", "minutes")]
    as_given = tuple(plain(read_number(cell) or Decimal(0)) for cell in cells)
    for step in dict.fromkeys(steps):
        if pool.texts_of(column.then(step)) != as_given:
            more = CLOCK_PARTS if step.target in ("minutes", "seconds") else ()
            add_computed(pool, column.then(step), more)


def _add_guessed(pool: Pool, column: Extract, cells: tuple[str, ...]) -> None:
    """Some ratio of units is near any ratio, so the outputs must have enough digits."""
    given, shown = lone_numbers(cells), lone_numbers(pool.outputs)
    if not given or not shown or sum(len(n.as_tuple().digits) for n in set(shown)) < 5:
        return
    if all(abs(before - after) < 1 for before, after in zip(given, shown, strict=True)):
        return
    for source, target, factor, offset in _conversions():
        if all(may_show(pool, float(n) * factor + offset, row) for row, n in enumerate(given)):
            add_computed(pool, column.then(InUnit(target, source)))


@functools.cache
def _conversions() -> list[tuple[str, str, float, float]]:
    """Each pair of units whose ratio is no plain one, with the factor and the offset."""
    found = []
    for source, target in itertools.permutations(DIMENSIONS, 2):
        if DIMENSIONS[source] == DIMENSIONS[target]:
            offset, one = (float(converted(Decimal(n), source, target)) for n in (0, 1))
            powers = [abs(math.log10(one - offset)) - math.log10(each) for each in _PLAIN_RATIOS]
            if offset or all(abs(power - round(power)) > 1e-9 for power in powers):
                found.append((source, target, one - offset, offset))
    return found
