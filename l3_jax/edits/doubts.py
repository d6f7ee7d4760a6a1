"""How far to trust each filled cell, why a cell stays empty, and which row to fill in next."""

import collections
import math
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.english.names import Columns, quoted
from l3_jax.edits.english.writer import column_name, write_piece
from l3_jax.edits.language.date_reading import ORDERS, read_date
from l3_jax.edits.language.dates import Moment
from l3_jax.edits.language.numbers import Number, read_number
from l3_jax.edits.language.rules import Example, Extract, Row, Rule
from l3_jax.edits.learner import Fit
from l3_jax.edits.shapes import is_placeholder, outline, row_shape, shape

SURE = 0.9  # a row whose confidence is lower is marked as doubtful
_LEAST_WEIGHT = 0.005  # of a rule that gets a vote
_MOST_VOTES = 500_000  # rules times rows; a long table hears only the likeliest rules
# How much of the proposer's doubt falls on a row, by how many of four signs of strangeness it has.
_DOUBT_SHARES = (0.3, 0.6, 1.0, 1.0, 1.0)
_STRANGENESS = (0.0, 0.01, 0.04, 0.08, 0.15)


class Verdict(NamedTuple):
    """One row's output, and how far to trust it."""

    output: str  # empty where the rule does not apply
    confidence: float
    note: str = ""  # why the cell is empty, or doubtful
    applies: bool = True

    @property
    def doubtful(self) -> bool:
        """Whether a person should check the cell that was filled in."""
        return self.applies and self.confidence < SURE


def follow(rule: Rule, rows: Sequence[Row], columns: Columns) -> list[Verdict]:
    """Applies a rule that is not in doubt."""
    verdicts = {}
    for row in dict.fromkeys(rows):
        output = rule.apply(row)
        if output is None:
            verdicts[row] = Verdict("", 0.0, why_not(rule, row, columns), applies=False)
        else:
            verdicts[row] = Verdict(output, 1.0)
    return [verdicts[row] for row in rows]


def why_not(rule: Rule, row: Row, columns: Columns) -> str:
    """Why a rule does not apply to a row."""
    if not any(row):
        return "the input is blank"
    extracts = [piece for piece in rule.pieces_for(row) or () if isinstance(piece, Extract)]
    piece = next((piece for piece in extracts if piece.apply(row) is None), None)
    if piece is None:
        return "the row meets none of the rule's conditions"
    if not row[piece.column]:
        return f"{column_name(piece.column, columns)} is blank"
    stems = [Extract(piece.column, piece.steps[:count]) for count in range(len(piece.steps) + 1)]
    failed = next(stem for stem in stems if stem.apply(row) is None)
    step, text = failed.steps[-1], stems[len(failed.steps) - 1].apply(row) or ""
    if isinstance(step, Number):
        if read_number(text, not step.decimal_comma) is not None:
            mark = "comma" if step.decimal_comma else "point"
            return f"the number is not written with a decimal {mark}"
        return "there is no number"
    if isinstance(step, Moment):
        if (
            not step.order
            and any(read_date(text, order) for order in ORDERS)
            and not read_date(text, "")
        ):
            return f'the date could have its day or its month first: add "read as {ORDERS[0]}"'
        order = f", read as {step.order}" if step.order else ""
        return f"there is no valid date or time{order}"
    return f"cannot find {write_piece(failed, columns)}"


def weigh(
    fit: Fit, examples: Sequence[Example], rows: Sequence[Row], verdicts: Sequence[Verdict]
) -> tuple[list[Verdict], int | None]:
    """The verdicts with their confidences, and the index of the row most worth filling in.

    A confidence is the weight of the rules that agree with the output, among those that apply,
    less a share of the doubt that any of them is right, which is larger for a strange row.
    """
    distinct = dict(zip(rows, verdicts, strict=True))
    heard = max(3, _MOST_VOTES // max(len(distinct), 1))
    best, *rivals = fit.rivals[:heard]
    rivals = [rival for rival in rivals if rival.weight >= _LEAST_WEIGHT]
    strangeness = _Strangeness(examples)
    disputes: dict[object, list[Row]] = collections.defaultdict(list)
    worth: dict[object, float] = collections.defaultdict(float)
    for row, verdict in distinct.items():
        if not verdict.applies:
            if any(row):
                disputes[row_shape(row)].append(row)
                worth[row_shape(row)] += 1.0
            continue
        outputs = [rival.rule.apply(row) for rival in rivals]
        votes = collections.defaultdict(float, {verdict.output: best.weight})
        for output, rival in zip(outputs, rivals, strict=True):
            if output is not None:
                votes[output] += rival.weight
        agreement = votes[verdict.output] / sum(votes.values())
        signs = strangeness.signs(row, verdict.output)
        trust = (1 - _DOUBT_SHARES[signs] * fit.doubt) * (1 - _STRANGENESS[signs])
        verdict = verdict._replace(confidence=math.floor(1000 * agreement * trust) / 1000)
        if verdict.doubtful:
            del votes[verdict.output]
            if agreement < trust:
                note = f"another rule that fits gives {quoted(max(votes, key=votes.__getitem__))}"
            else:
                note = (
                    "the row is unlike the examples"
                    if signs
                    else "the examples are too few to be sure"
                )
            verdict = verdict._replace(note=note)
            # Rows on which the same rules dissent are settled together, by one more example.
            dispute = tuple(output == verdict.output for output in outputs)
            disputes[dispute].append(row)
            worth[dispute] += 1 - verdict.confidence
        distinct[row] = verdict
    weighed = [distinct[row] for row in rows]
    if not worth:
        return weighed, None
    settled = disputes[max(worth, key=worth.__getitem__)]
    return weighed, rows.index(min(settled, key=lambda row: distinct[row].confidence))


class _Strangeness:
    """Counts the ways in which a row and its output look like none of the examples.

    A placeholder, such as "n/a", has them all unless it is among the examples.
    """

    def __init__(self, examples: Sequence[Example]) -> None:
        looks = [self._looks(row, output) for row, output in examples]
        self.known = [set(seen) for seen in zip(*looks, strict=True)]
        self.shown = {row for row, _ in examples}

    @staticmethod
    def _looks(row: Row, output: str) -> tuple[object, ...]:
        return row_shape(row), tuple(map(outline, row)), shape(output), outline(output)

    def signs(self, row: Row, output: str) -> int:
        looks = self._looks(row, output)
        if is_placeholder(row) and row not in self.shown:
            return len(looks)
        return sum(look not in known for look, known in zip(looks, self.known, strict=True))
