"""Pieces that write a number in another notation."""

import re

from l3_jax.edits.language.pieces import Extract, Step
from l3_jax.edits.language.steps.notations import KINDS, LONGEST, Notation
from l3_jax.edits.language.steps.rewrites import Pad, Replace
from l3_jax.edits.language.steps.selections import Pick, nth
from l3_jax.edits.language.units import CHARACTER, DIGITS, Unit, find, literal
from l3_jax.edits.search.candidates.numbers import add_computed
from l3_jax.edits.search.candidates.pool import Pool
from l3_jax.edits.search.candidates.texts import paddings


def add_notations(pool: Pool) -> None:
    readable = [name for name, kind in KINDS.items() if kind.read]
    for column, cells in pool.columns():
        if max(map(len, cells)) > LONGEST:
            continue
        sources = [""] if all(len(find(DIGITS, cell)) in (1, 2) for cell in cells) else []
        for source in readable:
            piece = column.then(Notation(source, ""))
            if pool.texts_of(piece) not in (
                (),
                cells,
                tuple(cell.lstrip("0") for cell in cells),
            ):
                add_computed(pool, piece)
                sources.append(source)
        for source in sources:
            for target in (name for name in KINDS if name != source):
                _offer_written(pool, column.then(Notation(source, target)), cells)
        _add_bytes(pool, column, cells)


def _add_bytes(pool: Pool, column: Extract, cells: tuple[str, ...]) -> None:
    """Colours and addresses: several numbers under 256, or pairs of hexadecimal digits."""
    if len(cells) < 2:
        return
    runs = {len(find(DIGITS, cell)) for cell in cells}
    for index in range(1, min(runs) + 1) if runs in ({3}, {4}) else ():
        for target, width in ("hexadecimal", 2), ("binary", 8):
            piece = column.then(nth(DIGITS, index), Notation("", target), Pad(width, "0"))
            if texts := pool.texts_of(piece):
                pool.add(texts, [piece])
    if all(re.fullmatch(r"#?(?:[\dA-Fa-f]{2}){3,4}", cell) for cell in cells):
        digits = column.then(nth(Unit("run of letters and digits"), 1))
        for start in (1, 3, 5, 7):
            pair = digits.then(Pick(CHARACTER, start, start + 1), Notation("hexadecimal", ""))
            add_computed(pool, pair)


def _offer_written(pool: Pool, piece: Extract, cells: tuple[str, ...]) -> None:
    texts = pool.texts_of(piece)
    if not texts or all(map(str.__contains__, cells, texts)):
        return
    endings: list[tuple[Step, ...]] = [(), *((pad,) for pad in paddings(texts, pool.outputs, "0"))]
    if any("-" in text[1:] for text in texts):
        endings.append((Replace(literal("-"), " "),))
    has_prefix = all(re.match(r"(?i)0[xob]", output) for output in pool.outputs)
    for ending in endings:
        ended = pool.texts_of(piece.then(*ending))
        if pool.holds_apart(ended) or has_prefix:
            pool.add(ended, [piece], ending)
