"""The pieces found so far, by what they make of the examples."""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Extract, Row, Step, piece_cost, step_cost
from l3_jax.edits.language.rules import Example
from l3_jax.edits.language.steps.rewrites import CASES, Restyle
from l3_jax.edits.language.units import find, whole_word

Values = tuple[str, ...]  # a text for each example
_CASE_STEPS = [Restyle(case) for case in CASES]
# These may change other rows where they leave the examples as they are. They get few wordings.
_LIKELY_CASES = ("in capitals", "in lower case", "in title case")
_MOST_IDLE = 3


def fold(text: str) -> str:
    """The text in a form that no change of case alters."""
    return text.lower() if text.isascii() else text.replace("İ", "i").upper().casefold()


class Family(NamedTuple):
    """Pieces that end in the same steps. Most are never needed, so they are made on demand."""

    stems: Sequence[Extract]  # the cheapest first
    ending: tuple[Step, ...]

    def least_cost(self) -> float:
        """The cost of the cheapest piece."""
        return piece_cost(self.stems[0]) + sum(map(step_cost, self.ending))

    def priced(self, limit: float) -> list[tuple[float, Extract]]:
        """The pieces that cost at most `limit`, with their costs."""
        extra = sum(map(step_cost, self.ending))
        pieces = []
        for stem in self.stems:
            cost = piece_cost(stem) + extra
            if cost > limit:
                break
            pieces.append((cost, stem.then(*self.ending)))
        return pieces


class Pool:
    """Keeps a piece if its text, in some case, occurs in every output.

    Attributes:
      rows, outputs: of the examples.
      others: rows that are not filled in.
      tables: the user's, to look cells up in.
    """

    def __init__(
        self, examples: Sequence[Example], others: Sequence[Row], tables: Sequence[LookupTable]
    ) -> None:
        self.rows, self.outputs = zip(*examples, strict=True)
        self.others, self.tables = others, tables
        self.folded = [fold(output) for output in self.outputs]
        self.families: dict[Values, list[Family]] = {}

    def columns(self) -> list[tuple[Extract, Values]]:
        """The columns that no example leaves blank, with their cells."""
        columns = enumerate(zip(*self.rows, strict=True))
        return [(Extract(column), cells) for column, cells in columns if all(cells)]

    def texts_of(self, piece: Extract) -> Values:
        """What a piece makes of each example. Nothing, unless it makes something of all."""
        texts = []
        for row in self.rows:
            if not (text := piece.apply(row)):
                return ()
            texts.append(text)
        return tuple(texts)

    def holds_apart(self, values: Values) -> bool:
        """As `may_hold`, where no letter or digit stands beside the texts."""
        words = (whole_word(fold(value)) for value in values)
        return self.may_hold(values) and all(map(find, words, self.folded))

    def may_hold(self, values: Values) -> bool:
        """Whether the texts occur in the outputs, case apart."""
        is_whole = bool(values) and all(values)
        return is_whole and all(map(str.__contains__, self.folded, map(fold, values)))

    def add(self, values: Values, stems: Sequence[Extract], ending: tuple[Step, ...] = ()) -> None:
        """Adds a family that gives these texts: as they are, and in each case that fits."""
        if not stems or not self.may_hold(values):
            return
        self.add_exact(values, stems, ending)
        text = "".join(values)
        if text.lower() == text.upper():
            return
        for step in _CASE_STEPS:
            if step.apply(values[0]) not in self.outputs[0]:
                continue
            cased = tuple(map(step.apply, values))
            if cased != values:
                self.add_exact(cased, stems, (*ending, step))
            elif step.style in _LIKELY_CASES:
                self.add_exact(cased, stems[:_MOST_IDLE], (*ending, step))

    def add_exact(self, values: Values, stems: Sequence[Extract], ending: tuple[Step, ...]) -> None:
        """As `add`, with no change of case."""
        if all(map(str.__contains__, self.outputs, values)):
            self.families.setdefault(values, []).append(Family(stems, ending))
