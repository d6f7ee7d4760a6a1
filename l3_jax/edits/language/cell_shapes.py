"""What a cell looks like, apart from its very letters and digits."""

import functools
import re
from collections.abc import Sequence

import regex

from l3_jax.edits.language.pieces import Row

_REPEATS = re.compile(r"(?<=A)A+|(?<=a)a+|(?<=0)0+|(?<= ) +")
_WORDS = re.compile(r"[Aa]+(?:[ '’-][Aa]+)*")


class _Classes(dict[int, str]):
    """A table for `str.translate` that fills itself in."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdigit():
            self[code] = "0"
        elif character.isupper():
            self[code] = "A"
        elif regex.match(r"[\p{L}\p{M}]", character):
            self[code] = "a"
        else:
            self[code] = " " if character.isspace() else character
        return self[code]


_CLASSES = _Classes()
_APART = "\x01"  # its class is itself, and hardly any text has it


def classes(text: str) -> str:
    """Each character's class: "Ann 42" gives "Aaa 00"."""
    return text.translate(_CLASSES)


def all_classes(texts: Sequence[str]) -> list[str]:
    """The `classes` of many texts. One translation of them all is far quicker than one of each."""
    translated = _APART.join(texts).translate(_CLASSES).split(_APART)
    return translated if len(translated) == len(texts) else list(map(classes, texts))


def shape(text: str) -> str:
    """The classes, with each run cut to one: "Ann Lee, 42" gives "Aa Aa, 0"."""
    return _without_repeats(text.translate(_CLASSES))


@functools.lru_cache(maxsize=1 << 14)  # a long table has far fewer of these than of cells
def _without_repeats(form: str) -> str:
    return _REPEATS.sub("", form)


@functools.lru_cache(maxsize=1 << 14)
def outline(text: str) -> str:
    """The shape, with each phrase cut to one letter: "Ann Lee, 42" gives "a, 0"."""
    return _WORDS.sub("a", shape(text))


def row_shape(row: Row) -> tuple[str, ...]:
    """The shape of each cell."""
    return tuple(map(shape, row))


def varied(rows: Sequence[Row], count: int) -> list[int]:
    """The indices of up to `count` distinct rows, taken in turn from each shape of row.

    Common shapes come first, and within a shape, rows of different lengths.
    """
    groups: dict[tuple[str, ...], dict[Row, int]] = {}
    columns = (map(_without_repeats, all_classes(cells)) for cells in zip(*rows, strict=True))
    for index, (row, of_row) in enumerate(zip(rows, zip(*columns, strict=True), strict=True)):
        groups.setdefault(of_row, {}).setdefault(row, index)
    ranked = []
    for group in groups.values():
        seen: dict[int, int] = {}
        turns = []
        for row, index in group.items():
            length = sum(map(len, row))
            seen[length] = seen.get(length, 0) + 1
            turns.append((seen[length], index))
        ranked += [
            (turn, -len(group), index) for turn, (_, index) in enumerate(sorted(turns)[:count])
        ]
    return sorted(index for _, _, index in sorted(ranked)[:count])
