"""The columns `confidence` and `note` of an earlier run, which is given back as input."""

from collections.abc import Sequence

from l3_jax.edits.marks import Mark
from l3_jax.edits.own_marks import has_some_of_ours, is_our_mark
from launch.data import tables
from launch.data.tables import Table
from launch.data.write_back import OwnColumns

OWN_COLUMNS = OwnColumns(("confidence", "note"), "confidence")  # that `--out` adds


def pairs_like_ours(table: Table) -> list[list[int]]:
    """The places of each pair that began as ours. A user may have written in it since."""
    pairs = OWN_COLUMNS.named_alike(table.header, [row.cells for row in table.rows])
    return [pair for pair in pairs if has_some_of_ours(mark for mark, _ in _marks(table, pair))]


def pair_to_replace(table: Table, outputs: Sequence[int]) -> list[int]:
    """The last pair in which we can tell that we wrote every cell, or nothing."""
    outputs = [place for place in outputs if place < len(table.header)]
    names = [table.header[place] for place in outputs]
    for pair in reversed(pairs_like_ours(table)):
        marks = _marks(table, pair)
        if all(is_our_mark(mark, [row[p] for p in outputs], names) for mark, row in marks):
            return pair
    return []


def _marks(table: Table, pair: Sequence[int]) -> list[tuple[Mark, Sequence[str]]]:
    """Each row's mark, with its cells."""
    confidence, note = pair
    rows = (tables.widened(row, len(table.header)).cells for row in table.rows)
    return [(Mark(_as_share(cells[confidence]), cells[note]), cells) for cells in rows]


def _as_share(text: str) -> float | None:
    """A spreadsheet may have saved it with a decimal comma, or as a percentage."""
    try:
        number = float(text.rstrip(" %").replace(",", "."))
    except ValueError:
        return None
    return number / 100 if text.endswith("%") else number
