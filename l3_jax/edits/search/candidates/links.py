"""Pieces that take part of a link, or a key's value."""

import re

from l3_jax.edits.language.steps.links import PARTS, LinkPart, ValueOf
from l3_jax.edits.search.candidates.pool import Pool

_KEY = re.compile(r"""(?<![\w.-])["']?([^\W\d][\w.-]*)["']? ?[=:](?!//)""")


def add_link_parts(pool: Pool) -> None:
    for column, cells in pool.columns():
        if any("://" in cell or cell.startswith("www.") for cell in cells):
            for piece in (column.then(LinkPart(part)) for part in PARTS):
                pool.add(pool.texts_of(piece), [piece])


def add_values_of_keys(pool: Pool) -> None:
    for column, cells in pool.columns():
        for key in dict.fromkeys(_KEY.findall(cells[0])):
            piece = column.then(ValueOf(key))
            pool.add(pool.texts_of(piece), [piece])
