"""Pieces that encode or decode a cell."""

import itertools

from l3_jax.edits.language.steps.encodings import ENCODINGS, Encoding
from l3_jax.edits.search.candidates.pool import Pool


def add_encodings(pool: Pool) -> None:
    for (column, cells), name, decodes in itertools.product(
        pool.columns(), ENCODINGS, (False, True)
    ):
        piece = column.then(Encoding(name, decodes))
        if (texts := pool.texts_of(piece)) != cells and pool.holds_apart(texts):
            pool.add(texts, [piece])
