"""Applying rules to a long table, a whole column at a time."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar

from l3_jax.edits.language.pieces import Extract, Piece, Row, through
from l3_jax.edits.language.rules import Rule

Key = TypeVar("Key", bound=Hashable)
T = TypeVar("T")
Texts = Sequence[str | None]  # one for each row; None where a piece does not apply
_ROWS_AT_ONCE = 100_000  # bounds the memory for the texts of all the steps


def for_each(function: Callable[[Key], T], keys: Sequence[Key]) -> list[T]:
    """Maps a function, and calls it only once for equal arguments."""
    distinct = dict.fromkeys(keys)
    if len(distinct) == len(keys):
        return list(map(function, keys))
    return list(map(dict(zip(distinct, map(function, distinct), strict=True)).__getitem__, keys))


class ManyRows:
    """Gives what `Rule.apply` would. Pieces that start with the same steps share that work."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self._texts: dict[Extract, Texts] = {}
        self._parts: dict[tuple[int, ...], ManyRows] = {}

    @classmethod
    def in_parts(cls, rows: Sequence[Row]) -> Iterator["ManyRows"]:
        """Of all these rows, in order."""
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        return (cls(rows[start : start + _ROWS_AT_ONCE]) for start in starts)

    def outputs(self, rule: Rule) -> list[str | None]:
        """Each row's, or None where the rule does not apply."""
        outputs: list[str | None] = [None] * len(self.rows)
        for _, indices, texts in self.by_branch(rule):
            for index, output in zip(indices, map("".join, texts), strict=True):
                outputs[index] = output
        return outputs

    def by_branch(self, rule: Rule) -> Iterator[tuple[int, Sequence[int], list[tuple[str, ...]]]]:
        """Each branch's number, the indices of the rows that it writes, and their pieces' texts."""
        branches = list(map(rule.branch_for, self.rows)) if rule.has_conditions else None
        for number, (_, pieces) in enumerate(rule.branches):
            indices: Sequence[int] = range(len(self.rows))
            part = self
            if branches is not None:
                indices = tuple(index for index in indices if branches[index] == number)
                part = self._parts.setdefault(indices, ManyRows([self.rows[n] for n in indices]))
            columns: list[Any] = list(map(part._texts_of, pieces))
            texts: list[Any] = list(zip(*columns, strict=True)) if pieces else [()] * len(indices)
            if any(None in column for column in columns):
                indices = [n for n, row in zip(indices, texts, strict=True) if None not in row]
                texts = [row for row in texts if None not in row]
            yield number, indices, texts

    def _texts_of(self, piece: Piece) -> Texts:
        if isinstance(piece, str):
            return [piece] * len(self.rows)
        if piece not in self._texts:
            self._texts[piece] = self._work_out(piece)
        return self._texts[piece]

    def _work_out(self, piece: Extract) -> Texts:
        if not piece.steps:
            return [row[piece.column] or None for row in self.rows]
        if piece.across and len(piece.steps) == 1:
            operands = zip(*map(self._texts_of, piece.across.operands), strict=True)
            return for_each(piece.across.of_operands, list(operands))
        before = self._texts_of(Extract(piece.column, piece.steps[:-1]))
        return for_each(functools.partial(through, piece.steps[-1]), before)
