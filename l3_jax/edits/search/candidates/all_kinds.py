"""The candidates of every kind of step, in one pool."""

from collections.abc import Sequence

from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example
from l3_jax.edits.search.candidates import (
    arguments,
    arithmetic,
    dates,
    encodings,
    layouts,
    links,
    lookups,
    measures,
    moments,
    notations,
    numbers,
    sizes,
    texts,
)
from l3_jax.edits.search.candidates.pool import Pool

# Of pieces that cost the same and act alike, the one that was added first is shown.
_FINDERS = (
    moments.add_gaps,
    moments.add_later_dates,
    moments.add_zone_changes,
    encodings.add_encodings,
    lookups.add_lookups,
    measures.add_conversions,
    notations.add_notations,
    sizes.add_scientific,
    sizes.add_shortened,
    layouts.add_masks,
    layouts.add_groupings,
    layouts.add_truncations,
    layouts.add_reorderings,
    links.add_link_parts,
    links.add_values_of_keys,
    arguments.add_edits_by_argument,
    arguments.add_first_filled,
    arithmetic.add_summaries,
    arithmetic.add_arithmetic,
)


def find_pieces(
    examples: Sequence[Example], others: Sequence[Row], tables: Sequence[LookupTable]
) -> Pool:
    """The pieces that may be part of the examples' outputs. `others` are rows to fill in."""
    pool = Pool(examples, others, tables)
    for column, cells in enumerate(zip(*pool.rows, strict=True)):
        if all(cells):
            texts.add_texts(pool, column, cells, [row[column] for row in others if row[column]])
            numbers.add_numbers(pool, column, cells)
            dates.add_dates(pool, column, cells)
    for add_pieces in _FINDERS:
        add_pieces(pool)
    return pool
