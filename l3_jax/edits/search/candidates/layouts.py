"""Pieces that mask, group, cut or reorder a cell."""

import itertools
import re

from l3_jax.edits.language.steps.layouts import REORDERINGS, CutShort, InGroups, Mask, Reordered
from l3_jax.edits.language.steps.selections import Pick
from l3_jax.edits.language.units import DIGIT
from l3_jax.edits.search.candidates.pool import Pool
from l3_jax.edits.search.candidates.spans import delimiters_of


def add_masks(pool: Pool) -> None:
    """The mask is the stretch of the first output that has the digits, with its bracket."""
    for column, cells in pool.columns():
        fewest = min(sum(map(str.isdigit, cell)) for cell in cells)
        digits = re.findall(r"\d", cells[0])[-fewest:]
        if not 6 <= fewest <= 24:
            continue
        found = re.search(r"\(?" + r"[-./() ]{0,2}".join(digits), pool.outputs[0])
        if found and not found[0].isdigit():
            mask = Mask(re.sub(r"\d", "X", found[0]))
            for piece in (column.then(mask), column.then(Pick(DIGIT, -fewest, -1), mask)):
                if (texts := pool.texts_of(piece)) and texts != cells:
                    pool.add_exact(texts, [piece], ())


def add_groupings(pool: Pool) -> None:
    longest = max(pool.outputs, key=len)
    for joiner in (" ", *delimiters_of([longest])[:3]):
        groups = longest.split(joiner)
        size = max(map(len, groups))
        if len(groups) < 3 or not 2 <= size <= 16:
            continue
        for (column, cells), from_right in itertools.product(pool.columns(), (False, True)):
            piece = column.then(InGroups(size, joiner, from_right))
            if (texts := pool.texts_of(piece)) != cells:
                pool.add(texts, [piece])


def add_truncations(pool: Pool) -> None:
    for output in pool.outputs:
        if found := re.fullmatch(r"(.+?)( ?(?:\.{2,3}|…))", output):
            limits = len(found[1]), len(output)
            for (column, cells), limit in itertools.product(pool.columns(), limits):
                piece = column.then(CutShort(len(found[1]), found[2], limit))
                if (texts := pool.texts_of(piece)) != cells:
                    pool.add(texts, [piece])
            return


def add_reorderings(pool: Pool) -> None:
    for column, cells in pool.columns():
        if len(cells) < 2 or not set(pool.outputs[0]) <= {" ", *cells[0]}:
            continue
        delimiters = ("", " ", *delimiters_of(pool.outputs)[:3])
        for how, delimiter in itertools.product(REORDERINGS, delimiters):
            piece = column.then(Reordered(how, delimiter))
            if cells != pool.texts_of(piece) == tuple(pool.outputs):
                pool.add_exact(tuple(pool.outputs), [piece], ())
