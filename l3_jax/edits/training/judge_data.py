"""The judge's training data: rules found from a few rows, and which further rows they got right.

The rules are drawn by the costs alone, so that the judge can learn while the proposer does.
"""

import collections
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from l3_jax.edits.confidence.evidence import Evidence
from l3_jax.edits.confidence.judge import Cases, as_vector
from l3_jax.edits.confidence.signs import Sign
from l3_jax.edits.language.rules import Example
from l3_jax.edits.search.categories import find_categories
from l3_jax.edits.search.credibility import is_grounded
from l3_jax.edits.search.edge_features import Features
from l3_jax.edits.search.proposer import Proposer
from l3_jax.edits.search.rule_search import Search
from l3_jax.edits.search.sampler import Fit, RuleSampler
from l3_jax.edits.tasks import Task
from l3_jax.edits.training.generator.blemishes import mistyped

_BY_COSTS = RuleSampler(Proposer(width=0, learned=False), params={}, features=(), hypotheses=32)
_EXAMPLE_COUNTS = (1, 2, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, 6, 8)
_MOST_ROWS = 20
# The share of tasks with a typo. They are drawn more often than they occur, and so weigh less.
_TYPOS_DRAWN, _TYPOS_IN_LIFE = 0.15, 0.05
_WEIGHT_OF_A_MISS = 15.0  # a trial has many rows, and at most one miss for each rule
_DEAR = 14.0  # a cost at which other rules are tried too
# Of a wrong row that a rival gets right, since the rivals' vote answers for most of that doubt.
_WEIGHT_IF_CONTESTED = 0.3
_LEAST_TASKS_FOR_A_FACT = 5


class Case(NamedTuple):
    """One output of a rule, as the judge is asked about it, with the answer."""

    facts: Features
    signs: tuple[Sign, ...]
    right: bool
    weight: float


def trial(task: Task, rng: Random) -> list[Case]:
    """Shows a task's first rows, perhaps with a typo, and tries what is found on the others."""
    count = min(rng.choice(_EXAMPLE_COUNTS), len(task.examples) - 1)
    shown, hidden = list(task.examples[:count]), task.examples[count : count + _MOST_ROWS]
    weight = 1.0
    if count > 2 and rng.random() < _TYPOS_DRAWN:
        index, weight = rng.randrange(count), _TYPOS_IN_LIFE / _TYPOS_DRAWN
        row, output = shown[index]
        shown[index] = Example(row, mistyped(output or " ", rng) or output)
    search = Search(_BY_COSTS, [row for row, _ in hidden], seed=0)
    fits = [search.plain(tuple(shown))]
    if not fits[0] or fits[0].cost > _DEAR or not is_grounded(fits[0].rule, shown):
        fits += [*search.for_all_but_one(tuple(shown)), search.with_conditions(tuple(shown))]
        fits.append(find_categories(shown, [row for row, _ in hidden]))
    truths = dict(task.examples)
    return [
        case._replace(weight=weight * case.weight)
        for fit in filter(None, fits)
        for case in _cases(fit, shown, hidden, [truths[row] for row, _ in shown])
    ]


def _cases(
    fit: Fit, shown: Sequence[Example], hidden: Sequence[Example], meant: Sequence[str]
) -> Iterator[Case]:
    """`meant` has the outputs of the rows that are shown, without any typo."""
    evidence = Evidence(fit.rule, shown)
    for example in evidence.missed:
        if about := evidence.about_miss(example):
            facts, (output, _, signs) = about
            is_typo = output == meant[shown.index(example)]
            yield Case(facts, signs, is_typo, _WEIGHT_OF_A_MISS)
    for row, truth in () if evidence.missed else hidden:
        if question := evidence.question(row):
            is_right = question.output == truth
            is_contested = not is_right and truth in (rival.rule.apply(row) for rival in fit.rivals)
            weight = _WEIGHT_IF_CONTESTED if is_contested else 1.0
            yield Case(evidence.facts[question.branch], question.signs, is_right, weight)


class JudgeData:
    """A trial of each task. As with `ProposerData`, it is held when it is first drawn, and kept."""

    def __init__(self, tasks: Sequence[Task], facts: Sequence[str], signs: Sequence[Sign]) -> None:
        self._tasks = tasks
        self.facts, self.signs = list(facts), signs  # the judge's inputs
        self._held: dict[int, list[Case]] = {}

    def survey(self, numbers: Iterable[int]) -> None:
        """Holds these judge_data, and takes up the facts that are not rare in them."""
        counts = collections.Counter(
            name
            for number in numbers
            for name in {name for case in self._cases(number) for name in case.facts}
        )
        usual = {name for name, count in counts.items() if count >= _LEAST_TASKS_FOR_A_FACT}
        self.facts += sorted(usual - set(self.facts))

    def batch(self, rng: np.random.Generator, size: int, cases_each: int) -> Cases:
        """Cases from random judge_data, in arrays whose shapes start with `[size, cases_each]`."""
        cases: list[Case] = []
        while len(cases) < size * cases_each:
            cases += self._cases(int(rng.integers(len(self._tasks))))
        cases = cases[: size * cases_each]
        arrays: list[Any] = [
            [as_vector(case.facts, self.facts) for case in cases],
            [[sign in case.signs for sign in self.signs] for case in cases],
            [case.right for case in cases],
            [case.weight for case in cases],
        ]
        arrays = [np.array(values, np.float32) for values in arrays]
        return Cases(*(array.reshape(size, cases_each, *array.shape[1:]) for array in arrays))

    def _cases(self, number: int) -> list[Case]:
        if number not in self._held:
            self._held[number] = trial(self._tasks[number], Random(number))
        return self._held[number]
