"""How far to trust each filled cell, and which row to fill in next."""

import collections
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from l3_jax.edits.confidence import ambiguity
from l3_jax.edits.confidence.empty_cells import why_not
from l3_jax.edits.confidence.evidence import Evidence
from l3_jax.edits.confidence.judge import Judge
from l3_jax.edits.confidence.signs import Sign
from l3_jax.edits.language.cell_shapes import row_shape
from l3_jax.edits.language.date_reading import is_valid_date, valid_orders
from l3_jax.edits.language.many_rows import ManyRows
from l3_jax.edits.language.names import Columns, counted, quoted
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example, Rule
from l3_jax.edits.search.sampler import Fit, Rival

SURE = 0.9  # a row whose confidence is lower is marked as doubtful
# Generated tasks are tidy, so the judge trusts a conversion that one example shows. On real ones,
# one leaves the rounding open, and may fit by chance.
_MOST_FROM_ONE = 0.85
_ONE_OF_TWO = 0.5  # the chance of a reading that no example shows
_LEAST_WEIGHT = 0.005  # of a rule that gets a vote
_MOST_VOTES = 300_000  # rules times rows; a long table hears only the likeliest rules
_COMPARED = 200  # examples, or other rows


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


class _Ground(NamedTuple):
    """One condition for an output to be right, and what to say if it is the weakest."""

    chance: float
    note: str


_UNANIMOUS = _Ground(1.0, "")


class _Record:
    """What the examples say against any rule's output, whoever chose the rule."""

    def __init__(
        self, rule: Rule, examples: Sequence[Example], missed: int, rows: Sequence[Row]
    ) -> None:
        fitted = [shown for shown in examples[:_COMPARED] if rule.apply(shown.row) == shown.output]
        self._tests = ambiguity.tests_for(rule, fitted, rows[:_COMPARED])
        self._misses: tuple[_Ground, ...] = ()
        if missed:
            # Laplace's rule of succession: the chance that the rule fits one more example.
            chance = (len(examples) - missed + 1) / (len(examples) + 2)
            note = f"the rule misses {missed} of {counted(len(examples), 'example')}"
            self._misses = (_Ground(chance, note),)
        orders = [valid_orders(output) for _, output in examples[:_COMPARED]]
        self._date_orders = frozenset.intersection(*orders) if orders else frozenset()

    def grounds(self, row: Row, output: str) -> tuple[_Ground, ...]:
        if self._date_orders and not self._is_valid_date(output):
            return (_Ground(0.0, "the examples are valid dates, and this is none"),)
        grounds = self._misses
        for test in self._tests:
            if note := test(row, output):
                grounds += (_Ground(_ONE_OF_TWO, note),)
        return grounds

    def _is_valid_date(self, output: str) -> bool:
        return any(map(is_valid_date, itertools.repeat(output), self._date_orders))


@functools.lru_cache(1 << 14)  # a long table has few different ones
def _rating(grounds: tuple[_Ground, ...]) -> tuple[float, str]:
    """A confidence and its note."""
    confidence = math.floor(1000 * math.prod([ground.chance for ground in grounds])) / 1000
    return confidence, min(grounds).note if confidence < SURE else ""


def follow(
    rule: Rule, examples: Sequence[Example], rows: Sequence[Row], columns: Columns
) -> list[Verdict]:
    """Applies a rule that the user gave. Only the examples, if any, can cast doubt on it."""
    missed = sum(rule.apply(row) != output for row, output in examples)
    if 0 < missed == len(examples):
        return [Verdict("", 0.0, "the description fits no example", applies=False)] * len(rows)
    record, verdicts = _Record(rule, examples, missed, rows), {}
    for many in ManyRows.in_parts(list(dict.fromkeys(rows))):
        for row, output in zip(many.rows, many.outputs(rule), strict=True):
            if output is None:
                verdicts[row] = Verdict("", 0.0, why_not(rule, row, columns), applies=False)
            else:
                verdicts[row] = Verdict(output, *_rating(record.grounds(row, output)))
    return [verdicts[row] for row in rows]


def weigh(
    fit: Fit, evidence: Evidence, judge: Judge, rows: Sequence[Row], columns: Columns
) -> tuple[list[Verdict], int | None]:
    """Applies a rule that was searched for. Also gives the index of the row to fill in next.

    A confidence is the weight of the drawn rules that agree with the output, times the judge's
    chance that such a rule is right on such a row, and less if the rule misses examples.
    """
    distinct = list(dict.fromkeys(rows))
    best, *rivals = fit.rivals[: max(3, _MOST_VOTES // max(len(distinct), 1))]
    rivals = [rival for rival in rivals if rival.weight >= _LEAST_WEIGHT]
    record = _Record(evidence.rule, evidence.examples, len(evidence.missed), rows)
    shown = set(evidence.examples)
    chances = {branch: judge.chances(facts) for branch, facts in evidence.facts.items()}
    rests_on_one = len(evidence.examples) == 1 and _has_a_rare_step(evidence.rule)

    @functools.lru_cache(1 << 14)
    def judged(branch: int, signs: tuple[Sign, ...]) -> _Ground:
        chance, sign = chances[branch].of(signs)
        if rests_on_one and chance > _MOST_FROM_ONE:
            chance, sign = _MOST_FROM_ONE, None
        if sign:
            return _Ground(chance, f"the row is unlike the examples in {sign.view}")
        return _Ground(chance, "the examples are too few to be sure")

    verdicts = {}
    # Rows on which the same rules dissent, or of one shape, are settled by one more example.
    disputes: dict[object, list[Row]] = collections.defaultdict(list)
    for row, question, *others in _answers(distinct, evidence, rivals):
        if question is None:
            verdicts[row] = Verdict("", 0.0, why_not(evidence.rule, row, columns), applies=False)
            if any(row):
                disputes[row_shape(row)].append(row)
            continue
        output, branch, signs = question
        grounds = record.grounds(row, output)
        if (row, output) not in shown:
            grounds += _vote(output, best.weight, others, rivals), judged(branch, signs)
        confidence, note = _rating(grounds)
        verdicts[row] = Verdict(output, confidence, note)
        if confidence < SURE:
            disputes[tuple([other == output for other in others])].append(row)
    weighed = [verdicts[row] for row in rows]
    if not disputes:
        return weighed, None
    settled = max(
        disputes.values(), key=lambda group: sum(1 - verdicts[row].confidence for row in group)
    )
    return weighed, rows.index(min(settled, key=lambda row: verdicts[row].confidence))


def _answers(rows: Sequence[Row], evidence: Evidence, rivals: Sequence[Rival]) -> Iterator[Any]:
    """Each row, the judge's question about it, and then each rival's output."""
    for many in ManyRows.in_parts(rows):
        others = (many.outputs(rival.rule) for rival in rivals)
        yield from zip(many.rows, evidence.questions(many), *others, strict=True)


def _has_a_rare_step(rule: Rule) -> bool:
    """Steps with wordings of their own do one narrow job each, and may fit an example by chance."""
    return any(step.WORDINGS for piece in rule.extracts for step in piece.steps)


def _vote(
    output: str, weight: float, others: Sequence[str | None], rivals: Sequence[Rival]
) -> _Ground:
    """The share of the weight that agrees with the output, among the rules that apply."""
    if others.count(output) + others.count(None) == len(others):
        return _UNANIMOUS
    dissent: dict[str, float] = {}
    for other, rival in zip(others, rivals, strict=True):
        if other == output:
            weight += rival.weight
        elif other is not None:
            dissent[other] = dissent.get(other, 0.0) + rival.weight
    note = f"another rule that fits gives {quoted(max(dissent, key=dissent.__getitem__))}"
    return _Ground(weight / (weight + sum(dissent.values())), note)
