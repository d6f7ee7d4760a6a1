"""Pieces that write the range into which a number or a time falls: "40-49", "9AM to 11AM"."""

import dataclasses
import itertools
from collections.abc import Hashable, Iterable
from decimal import Decimal
from typing import NamedTuple

from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.steps.bands import Band
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.search.candidates.pool import Pool, Values

_LONGEST_JOINER = 8


class Rounding(NamedTuple):
    """A piece that may be one end of a range, and what it makes of the examples."""

    stem: Extract
    step: Number | Moment
    values: Values


def _grid(rounding: Rounding) -> Hashable:
    """What the two ends of a range have in common."""
    stem, step, _ = rounding
    if isinstance(step, Number):
        return stem, dataclasses.replace(step, direction="down", plus=Decimal(0))
    # The first end may leave out its "AM".
    pattern = step.pattern.replace("{a}", "{A}").removesuffix("{A}").rstrip()
    return stem, dataclasses.replace(step, pattern=pattern, direction="down", shift=0)


def add_bands(pool: Pool, roundings: Iterable[Rounding]) -> None:
    """Adds each pair of roundings to the same grid that stand side by side in every output."""
    grids: dict[Hashable, list[Rounding]] = {}
    for rounding in roundings:
        if rounding.step.multiple:
            grids.setdefault(_grid(rounding), []).append(rounding)
    for alike in grids.values():
        for low, high in itertools.permutations(alike, 2):
            _, _, rest = pool.outputs[0].partition(low.values[0])
            joiner, found, _ = rest.partition(high.values[0])
            if found and 0 < len(joiner) <= _LONGEST_JOINER and not any(map(str.isdigit, joiner)):
                values = tuple(map(joiner.join, zip(low.values, high.values, strict=True)))
                pool.add_exact(values, [low.stem], (Band(low.step, joiner, high.step),))
