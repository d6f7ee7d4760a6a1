"""Selections of a column whose letters and digits occur in every output."""

import collections
import functools
import itertools
import re
from collections.abc import Iterator, Sequence

import regex

from l3_jax.edits.language.cells import without_accents
from l3_jax.edits.language.pieces import Step
from l3_jax.edits.language.steps.selections import NEXT, Between, Each, Landmark, Pick, nth
from l3_jax.edits.language.units import (
    CHARACTER,
    DIGIT,
    DIGITS,
    KINDS,
    LETTER,
    LETTERS,
    LINE,
    NAME,
    NUMBER,
    SPACE,
    UNSPACED,
    WORD,
    Unit,
    find,
    in_counting_order,
    literal,
)
from l3_jax.edits.search.candidates.pool import Values, fold

Steps = tuple[Step, ...]
_FURTHEST = 8  # how many units are counted from either end
_FURTHEST_CHARACTER = 20
_MOST_DELIMITERS, _MOST_KEYWORDS = 12, 4
_MOST_WORDINGS = 5  # of one end of a stretch, that act differently on the other rows
_DELIMITER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_NARROW = ("character", "letter", "capital letter", "small letter", "digit", "punctuation mark")
_NO_LANDMARKS = ("part", "character", "run of letters and digits", "camel-case word", "measurement")
_TWICE_COUNTED = ("literal", "capital letter", "run of digits", "run of capitals", "date")
_ENDS = [
    *(Pick(LETTER, 1, count) for count in range(1, 6)),
    *(Pick(CHARACTER, 1, count) for count in range(1, 6)),
    *(Pick(CHARACTER, -count, -1) for count in range(1, 5)),
    Pick(CHARACTER, 2, -1),
    Pick(CHARACTER, 1, -2),
]


@functools.lru_cache(maxsize=1 << 14)
def skeleton(text: str) -> str:
    """A text's letters and digits, without case or accents: what no rewrite of it changes."""
    return _DELIMITER.sub("", fold(without_accents(text)))


def delimiters_of(texts: Sequence[str]) -> list[str]:
    """The punctuation marks of the texts, and runs such as " - ", the most widespread first."""
    counts: collections.Counter[str] = collections.Counter()
    for text in texts:
        runs = _DELIMITER.findall(text)
        marks = [mark for mark in "".join(runs) if not mark.isspace()]
        longer = [run for run in runs if len(run) <= 4 and len(run.rstrip()) > 1]
        counts.update(list(dict.fromkeys(marks + longer)))
    return [delimiter for delimiter, _ in counts.most_common(_MOST_DELIMITERS)]


def _keywords(cells: Sequence[str], others: Sequence[str]) -> list[str]:
    """Words that every example has, and most other rows, with any ":" or "=" after them."""
    words = dict.fromkeys(re.findall(r"[^\W\d_]+(?: ?[:=#])?", cells[0]))
    rows = [*cells, *others]
    return [
        word
        for word in words
        if len(rows) > 1
        and all(word in cell for cell in cells)
        and sum(word in row for row in rows) > 0.7 * len(rows)
    ][:_MOST_KEYWORDS]


def _indices(count: int, furthest: int = _FURTHEST) -> list[int]:
    return [sign * index for index in range(1, min(count, furthest) + 1) for sign in (1, -1)]


class Spans:
    """Lists one column's selections. `found` holds them by the texts that they give."""

    def __init__(self, cells: Sequence[str], others: Sequence[str], outputs: Sequence[str]) -> None:
        self.cells, self.others, self.outputs = cells, others, outputs
        self.skeletons = [skeleton(output) for output in outputs]
        self.found: dict[Values, list[Steps]] = {}
        delimiters = delimiters_of(cells)
        self.marks = [SPACE, *map(literal, delimiters)]
        self.keywords = [literal(word) for word in _keywords(cells, others)]
        lengths = {end - start for start, end in find(DIGITS, cells[0]) if end - start > 1}
        units = [
            *(
                Unit(kind)
                for kind in KINDS
                if kind not in ("space", "vowel", "bracketed note", "tag")
            ),
            *(Unit("fixed digits", str(length)) for length in sorted(lengths)),
            UNSPACED,
            *([LINE] if "\n" in cells[0] else []),
            *(Unit("part", mark) for mark in delimiters if all(mark in cell for cell in cells)),
        ]
        self.units = [unit for unit in units if self._count(unit) and not self._is_as_words(unit)]

        self._offer((), cells)
        self._offer_picks()
        self._offer_runs()
        self._offer_stretches()
        self._offer_each()

    def _count(self, unit: Unit) -> int:
        return min(len(find(unit, cell)) for cell in self.cells)

    def _is_as_words(self, unit: Unit) -> bool:
        """Whether a special kind of word finds just the words, or is a name in a link."""
        is_special = unit.kind in ("name", "camel-case word", "run of words", "capitalised word")
        rows = (*self.cells, *self.others)
        if unit == NAME and any(re.search(r"[@/\\=_]", cell) for cell in self.cells):
            return True
        return is_special and all(in_counting_order(unit, row) == find(WORD, row) for row in rows)

    def _occurs(self, value: str, example: int) -> bool:
        bare = skeleton(value)
        return bare in self.skeletons[example] if bare else value in self.outputs[example]

    def _offer(self, steps: Steps, texts: Sequence[str]) -> None:
        """Keeps the steps if the last of them makes something useful of each of `texts`."""
        values = []
        for example, text in enumerate(texts):
            value = steps[-1].apply(text) if steps else text
            if not value or not self._occurs(value, example):
                return
            values.append(value)
        self.found.setdefault(tuple(values), []).append(steps)

    def _offer_inside(self, scope: Step, inner: Sequence[Step]) -> None:
        texts = [scope.apply(cell) or "" for cell in self.cells]
        if all(texts):
            for step in inner:
                self._offer((scope, step), texts)

    def _offer_picks(self) -> None:
        """Single units, and the two ends of each."""
        for unit in self.units:
            for index in _indices(self._count(unit), 2 if unit.kind in _NARROW else _FURTHEST):
                pick = nth(unit, index)
                self._offer((pick,), self.cells)
                if unit in (WORD, NAME, LETTERS, DIGITS, UNSPACED):
                    self._offer_inside(pick, _ENDS)
                elif unit.kind == "part":
                    words = [nth(inner, end) for inner in (WORD, NUMBER) for end in (1, -1)]
                    but_an_end = (
                        Between(Landmark(SPACE, 1), None),
                        Between(None, Landmark(SPACE, -1)),
                    )
                    letters = nth(LETTER, 1), Pick(LETTER, 1, 3)
                    self._offer_inside(pick, [*words, *letters, *but_an_end])

    def _offer_runs(self) -> None:
        """Several units in a row. A run is lengthened for as long as it occurs."""
        for unit in self.units:
            if unit not in (WORD, CHARACTER, DIGIT, LETTER) and unit.kind != "part":
                continue
            count = len(find(unit, self.cells[0]))
            reach = min(count, _FURTHEST_CHARACTER if unit in (CHARACTER, DIGIT) else 5)
            for near, sign in itertools.product(range(1, reach + 1), (1, -1)):
                if near > 1 and unit == LETTER:
                    break
                for far in range(near, reach + 1):
                    pick = Pick(unit, near, far) if sign > 0 else Pick(unit, -far, -near)
                    value = pick.apply(self.cells[0])
                    if not value or not self._occurs(value, 0):
                        break
                    if far > near or (near > 2 and unit.kind in _NARROW):
                        self._offer((pick,), self.cells)
            if unit in (CHARACTER, DIGIT):
                for first, last in itertools.product(range(1, 7), range(-1, -6, -1)):
                    if (first, last) != (1, -1):
                        self._offer((Pick(unit, first, last),), self.cells)

    def _landmarks(self) -> Iterator[Landmark]:
        for unit in (*self.marks, *self.keywords, *self.units):
            if unit.kind in _NO_LANDMARKS:
                continue
            is_common = unit in self.marks or unit in (WORD, NUMBER)
            reach = _FURTHEST if is_common else 2 if unit.kind in _TWICE_COUNTED else 1
            for index in _indices(self._count(unit), reach):
                yield Landmark(unit, index)
                if unit != SPACE:
                    yield Landmark(unit, index, included=True)
        for unit in (*self.marks, *map(Unit, _NARROW[2:])):
            present = [bool(find(unit, cell)) for cell in (*self.cells, *self.others)]
            if any(present[: len(self.cells)]) and not all(present):
                yield Landmark(unit, 1, optional=True)
                yield Landmark(unit, -1, optional=True)

    def _ends(
        self, landmarks: Sequence[Landmark], is_start: bool
    ) -> dict[tuple[int, ...], list[Landmark | None]]:
        """Landmarks by their offsets in the examples; of those that act alike, the plainest."""

        def offset(landmark: Landmark | None, cell: str) -> int | None:
            if landmark is None:
                return 0 if is_start else len(cell)
            at = landmark.locate(cell, is_start)
            if at is None:
                return None
            return len(cell) - len(cell[at:].lstrip()) if is_start else len(cell[:at].rstrip())

        ends: dict[tuple[int, ...], dict[tuple[int | None, ...], Landmark | None]] = {}
        for landmark in (None, *landmarks):
            offsets = tuple(offset(landmark, cell) or 0 for cell in self.cells)
            edges = (
                cell[at : at + 1] if is_start else cell[max(at - 1, 0) : at]
                for cell, at in zip(self.cells, offsets, strict=True)
            )
            if all(
                edge and skeleton(edge) in output
                for edge, output in zip(edges, self.skeletons, strict=True)
            ):
                alike = ends.setdefault(offsets, {})
                if len(alike) < _MOST_WORDINGS:
                    alike.setdefault(tuple(offset(landmark, row) for row in self.others), landmark)
        return {offsets: list(alike.values()) for offsets, alike in ends.items()}

    def _offer_stretches(self) -> None:
        """Text between landmarks, and the unit that is next to one."""
        landmarks = sorted(self._landmarks(), key=Landmark.cost)
        starts, ends = self._ends(landmarks, True), self._ends(landmarks, False)
        for lefts, rights in itertools.product(starts, ends):
            values = []
            for example, cell in enumerate(self.cells):
                value = cell[lefts[example] : rights[example]]
                if not value or not self._occurs(value, example):
                    break
                values.append(value)
            else:
                pairs = itertools.product(starts[lefts], ends[rights])
                stretches = [(Between(start, end),) for start, end in pairs if start or end]
                self.found.setdefault(tuple(values), []).extend(stretches)

        closers = [Landmark(unit, NEXT) for unit in (*self.marks, NUMBER) if self._count(unit)]
        for landmark in landmarks:
            is_mark = landmark.unit.kind == "literal" or landmark.unit == NUMBER
            if not is_mark or landmark.included or landmark.optional or abs(landmark.index) > 2:
                continue
            neighbours = (WORD, NUMBER, UNSPACED)
            firsts = [nth(unit, 1) for unit in (*neighbours, LETTER)]
            self._offer_inside(Between(landmark, None), [*firsts, Pick(LETTER, 1, 3)])
            self._offer_inside(Between(None, landmark), [nth(unit, -1) for unit in neighbours])
            for closer in closers:
                self._offer((Between(landmark, closer),), self.cells)

    def _offer_each(self) -> None:
        """A step repeated for each unit, in the whole cell or in all but one end of it."""
        joiners = ["", *dict.fromkeys(run for run in _DELIMITER.findall(self.outputs[0]))][:5]
        first_letter = nth(LETTER, 1)
        for unit in self.units:
            if all(len(find(unit, cell)) < 2 for cell in self.cells):
                continue
            for joiner in filter(None, joiners) if unit == CHARACTER else joiners:
                self._offer((Each(unit, None, joiner),), self.cells)
                if unit == WORD or unit.kind == "part":
                    self._offer((Each(unit, None, joiner, reverse=True),), self.cells)
                if unit in (WORD, NAME, LETTERS, UNSPACED, Unit("capitalised word")):
                    self._offer((Each(unit, first_letter, joiner),), self.cells)
                if unit == WORD:
                    for inner in (Pick(LETTER, 1, 2), Pick(LETTER, 1, 3), nth(LETTER, -1)):
                        self._offer((Each(unit, inner, joiner),), self.cells)
        self._offer((Each(CHARACTER, reverse=True),), self.cells)
        initials = [Each(WORD, first_letter, joiner) for joiner in joiners]
        for mark in (
            Landmark(WORD, -1),
            Landmark(WORD, 1),
            *(Landmark(unit, 1) for unit in self.marks),
        ):
            self._offer_inside(Between(None, mark), [*initials, Each(DIGIT)])
            self._offer_inside(Between(mark, None), [*initials, Each(DIGIT)])
