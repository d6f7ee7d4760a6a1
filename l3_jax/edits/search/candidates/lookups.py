"""Pieces that look a cell up in a table."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from l3_jax.edits.language.lookup_tables import ANY_COLUMN, LookupTable
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.steps.lookups import Lookup, built_in
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import LETTERS, Unit, find, whole_word
from l3_jax.edits.search.candidates.numbers import add_computed
from l3_jax.edits.search.candidates.pool import Pool, fold

_LONGEST_NAME = 60
_PARTS = [nth(unit, index) for unit in (Unit("part", ","), LETTERS) for index in (1, 2, -1)]


def in_users_tables(pool: Pool) -> list[Extract]:
    """The pieces that find something for every example."""
    pieces = []
    for table, stem in itertools.product(pool.tables, _stems(pool)):
        texts = pool.texts_of(stem)
        for key in range(len(table.header)):
            if all(table.rows_for(text, key) for text in texts):
                values = (value for value in range(len(table.header)) if value != key)
                pieces += [stem.then(Lookup(table, key, value)) for value in values]
    return [piece for piece in pieces if pool.texts_of(piece)]


def add_lookups(pool: Pool) -> None:
    for piece in in_users_tables(pool):
        pool.add(pool.texts_of(piece), [piece])
        add_computed(pool, piece)
    for stem in _stems(pool):
        texts = pool.texts_of(stem)
        if any(len(text) > _LONGEST_NAME or any(map(str.isdigit, text)) for text in texts):
            continue
        for table in _tables_with(texts[0], pool):
            for value in range(len(table.header)):
                piece = stem.then(Lookup(table, ANY_COLUMN, value))
                found = pool.texts_of(piece)
                if pool.holds_apart(found) and not _are_in_rows(found, pool):
                    pool.add(found, [piece])


@functools.cache
def _countries_by_region() -> LookupTable:
    import pycountry

    entries: Any = pycountry.subdivisions
    rows = [[entry.name, entry.country_code] for entry in entries]
    return LookupTable("", ("region", "country"), rows, is_built_in=True)


def _are_in_rows(texts: Sequence[str], pool: Pool) -> bool:
    """Whether each example's row has its text as a word already, so that nothing need be known."""
    pairs = zip(texts, pool.rows, strict=True)
    return all(find(whole_word(fold(text)), fold("\n".join(row))) for text, row in pairs)


def _stems(pool: Pool) -> list[Extract]:
    """Cells and their parts, each of which gives other texts than those before it."""
    stems: dict[tuple[str, ...], Extract] = {}
    for column, _ in pool.columns():
        for stem in (column, *map(column.then, _PARTS)):
            stems.setdefault(pool.texts_of(stem), stem)
    return [stem for texts, stem in stems.items() if texts]


def _tables_with(text: str, pool: Pool) -> Iterator[LookupTable]:
    """Many countries have a region with any one code, so for a code the output tells which."""
    names = [text]
    if len(text) <= 3:
        names = [pool.outputs[0], *(part.apply(pool.outputs[0]) or "" for part in _PARTS)]
    countries = {row[1] for name in names for row in _countries_by_region().rows_for(name, 0)}
    regions = [built_in("region", country) for country in sorted(countries)]
    for table in (*map(built_in, ("country", "language", "currency")), *regions):
        if table.rows_for(text, ANY_COLUMN):
            yield table
