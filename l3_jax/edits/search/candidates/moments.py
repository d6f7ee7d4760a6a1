"""Pieces that compute with dates, or change a time's zone."""

import itertools
import re
from collections.abc import Iterator
from decimal import Decimal

from l3_jax.edits.language.date_patterns import MINUTE, whole_date
from l3_jax.edits.language.date_reading import ORDERS, TIME
from l3_jax.edits.language.pieces import Extract, across
from l3_jax.edits.language.steps.moments import (
    GAP_UNITS,
    OF_A_COLUMN,
    OWN,
    Gap,
    Later,
    Rezoned,
    time_of,
)
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import Unit, find
from l3_jax.edits.language.zones import own_zone_name, zones_named
from l3_jax.edits.search.candidates.dates import add_layouts
from l3_jax.edits.search.candidates.numbers import CLOCK_PARTS, add_computed
from l3_jax.edits.search.candidates.pool import Pool

# The search tries these.
_USUAL_ZONES = (
    "UTC America/New_York America/Los_Angeles America/Chicago America/Denver Europe/London "
    "Europe/Paris Europe/Athens Asia/Kolkata Asia/Shanghai Asia/Tokyo Australia/Sydney "
    "Pacific/Auckland America/Sao_Paulo Asia/Dubai Europe/Moscow Asia/Hong_Kong Asia/Seoul"
).split()
_MOST_PAIRS = 4  # of zones that fit


def add_gaps(pool: Pool) -> None:
    places = list(_dated(pool))
    dated = {column for column, _ in places}
    for column, cells in pool.columns():
        kind = Unit("date" if column in dated else "time")
        orders = [order for place, order in places if place == column] or [""]
        if all(len(find(kind, cell)) > 1 for cell in cells):
            places += [(column.then(nth(kind, n)), order) for n in (1, -1) for order in orders]
        elif column not in dated and all(TIME.search(cell) for cell in cells):
            places.append((column, ""))
    for (start, order), (end, other_order) in itertools.permutations(places[:12], 2):
        if start == end or order != other_order or bool(start.steps) != bool(end.steps):
            continue
        for unit in GAP_UNITS:
            more = {"days": [Number(plus=Decimal(1))], "minutes": CLOCK_PARTS}.get(unit, ())
            add_computed(pool, across(Gap((start, end), unit, order)), more)


def add_later_dates(pool: Pool) -> None:
    if len(pool.rows[0]) == 1 or not all(find(Unit("date"), text) for text in pool.outputs):
        return
    for (date, order), (count, _), unit in itertools.product(
        _dated(pool), pool.columns(), ("days", "months")
    ):
        add_layouts(pool, across(Later((date, count), unit, order)))


def add_zone_changes(pool: Pool) -> None:
    shown = list(map(time_of, pool.outputs))
    if None in shown or len(pool.rows) < 2:
        return
    dated = list(_dated(pool))
    for moment, cells in pool.columns():
        times = list(map(time_of, cells))
        if None in times or times == shown:
            continue
        for order in [order for column, order in dated if column == moment] or [""]:
            pieces = (across(step) for step in _guesses(pool, moment, order))
            fitting = (piece for piece in pieces if _shows(piece, pool))
            for piece in itertools.islice(fitting, _MOST_PAIRS):
                add_layouts(pool, piece)


def _guesses(pool: Pool, moment: Extract, order: str) -> Iterator[Rezoned]:
    first = moment.apply(pool.rows[0]) or ""
    for column, cells in pool.columns():
        if column != moment and len(cells[0]) < 40 and all(map(zones_named, cells)):
            yield Rezoned((moment, column), "UTC", OF_A_COLUMN, order)
            yield from (Rezoned((moment, column), OF_A_COLUMN, z, order) for z in _USUAL_ZONES)
    if zones_named(own_zone_name(first)):
        yield from (Rezoned((moment,), OWN, zone, order) for zone in _USUAL_ZONES)
    elif whole_date(first, order):
        pairs = sorted(itertools.permutations(_USUAL_ZONES, 2), key=lambda p: "UTC" not in p)
        yield from (Rezoned((moment,), source, target, order) for source, target in pairs)


def _dated(pool: Pool) -> Iterator[tuple[Extract, str]]:
    """Each column in which every example has a whole date, with each order that reads them."""
    for column, cells in pool.columns():
        has_order = any(re.search(r"(?<!\d)\d\d?[-/.]\d\d?[-/.]\d\d", cell) for cell in cells)
        for order in ("", *ORDERS[:2]) if has_order else ("",):
            if all(find(Unit("date"), cell) and whole_date(cell, order) for cell in cells):
                yield column, order


def _shows(piece: Extract, pool: Pool) -> bool:
    """Whether every output has the piece's time, to the minute."""
    for row, output in zip(pool.rows, pool.outputs, strict=True):
        made = time_of(piece.apply(row) or "")
        if made is None or made // MINUTE != (time_of(output) or 0) // MINUTE:
            return False
    return True
