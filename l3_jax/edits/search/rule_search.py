"""The rules that might account for a few examples: plain, with conditions, or for all but one."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Branch, Condition, Example, Rule
from l3_jax.edits.search.conditions import condition_cost, splits, weighed
from l3_jax.edits.search.credibility import HOPELESS, are_credible, is_credible, is_grounded
from l3_jax.edits.search.graph import Graph, build_graph
from l3_jax.edits.search.sampler import Fit, Rival, RuleSampler

_MOST_BRANCHES, _MOST_PLANS = 4, 4
_MOST_RIVALS = 12
_WORK = 40_000  # characters of examples that graphs may be built from, which bounds the time
_LEAST_WORK = 400  # that one graph counts for
_WORK_OF_A_PAIR = 25
_COST_OF_DOUBT = 8.0
_CHANCE_OF_FAILING = 0.2  # that the intended rule does not apply to some row


class _Plan(NamedTuple):
    """Groups of examples, each with the conditions that single it out from the later ones."""

    cost: float
    groups: list[tuple[list[Condition], tuple[Example, ...]]]


class Search:
    """Looks for rules in the light of `others`, which are rows that are not filled in."""

    def __init__(
        self,
        sampler: RuleSampler,
        others: Sequence[Row],
        seed: int,
        tables: Sequence[LookupTable] = (),
    ) -> None:
        self._tables = tables
        self._sampler, self._others, self._seed = sampler, tuple(others), seed
        self._graphs: dict[tuple[tuple[Example, ...], tuple[Row, ...]], Graph | None] = {}
        self._known_plans: dict[tuple[tuple[Example, ...], int], list[_Plan]] = {}
        self._work = 0

    def _graph(self, examples: tuple[Example, ...], others: tuple[Row, ...]) -> Graph | None:
        if (examples, others) not in self._graphs:
            sizes = (sum(map(len, row)) + 3 * len(output) for row, output in examples)
            # Pieces that read several columns grow with the square of their number.
            self._work += max(sum(sizes), _LEAST_WORK, _WORK_OF_A_PAIR * len(examples[0].row) ** 2)
            self._graphs[examples, others] = build_graph(examples, others, self._tables)
        return self._graphs[examples, others]

    def _fit(self, examples: tuple[Example, ...], others: tuple[Row, ...]) -> Fit | None:
        graph = self._graph(examples, others)
        return self._sampler.fit(graph, self._seed) if graph else None

    def plain(self, examples: tuple[Example, ...]) -> Fit | None:
        """Credible rules with no condition."""
        fit = self._fit(examples, self._others)
        return fit if fit and is_credible(fit, examples) else None

    def for_all_but_one(self, examples: tuple[Example, ...]) -> Iterator[Fit]:
        """Rules found with each example left out in turn. One may reproduce it after all."""
        for odd in examples if len(examples) > 2 else ():
            rest = tuple(example for example in examples if example != odd)
            fit = self._fit(rest, self._others) if self._work < _WORK / 2 else None
            if fit and fit.doubt < HOPELESS and is_grounded(fit.rule, rest):
                yield fit

    def with_conditions(self, examples: tuple[Example, ...]) -> Fit | None:
        """The likeliest credible rule with the fewest branches."""
        for branches in range(2, min(_MOST_BRANCHES, len(examples)) + 1):
            affordable = (
                plan for plan in self._plans(examples, branches) if self._work < 2 * _WORK
            )
            if fits := list(filter(None, map(self._carry_out, affordable))):
                return min(fits, key=lambda fit: fit.cost + _COST_OF_DOUBT * fit.doubt)
        return None

    def _plans(self, examples: tuple[Example, ...], branches: int) -> list[_Plan]:
        """The cheapest ways to put the examples in this many groups that each have a rule."""
        if branches == 1:
            is_affordable = self._work < _WORK or (examples, ()) in self._graphs
            graph = self._graph(examples, ()) if is_affordable else None
            return [_Plan(graph.least_cost, [([], examples)])] if graph else []
        if (examples, branches) in self._known_plans:
            return self._known_plans[examples, branches]
        plans = []
        rows = [example.row for example in examples]
        for held, conditions in splits(rows, compares=len(rows[0]) == 2).items():
            meeting = tuple(itertools.compress(examples, held))
            rest = tuple(example for example in examples if example not in meeting)
            for first in self._plans(meeting, 1):
                for later in self._plans(rest, branches - 1):
                    cost = condition_cost(conditions[0]) + first.cost + later.cost
                    plans.append(_Plan(cost, [(conditions, meeting), *later.groups]))
        plans = sorted(plans, key=lambda plan: plan.cost)[:_MOST_PLANS]
        return self._known_plans.setdefault((examples, branches), plans)

    def _carry_out(self, plan: _Plan) -> Fit | None:
        """The proposer's rules for each group, in the light of the rows that go its way."""
        others = self._others
        waiting = [example for _, group in plan.groups for example in group]
        choices: list[tuple[tuple[Branch, ...], float]] = [((), 1.0)]
        fits = []
        for conditions, group in plan.groups:
            tests: Sequence[tuple[Condition | None, float]] = [(None, 1.0)]
            if conditions:
                tests = weighed(conditions, [example.row for example in waiting], others)
            best, _ = tests[0]
            meeting = tuple(row for row in others if best is None or best.holds(row))
            others = tuple(row for row in others if row not in meeting)
            waiting = waiting[len(group) :]
            fit = self._fit(group, meeting)
            if fit is None:
                return None
            fits.append((fit, group))
            choices = [
                (
                    (*branches, Branch(test, rival.rule.branches[0].pieces)),
                    weight * chance * rival.weight,
                )
                for branches, weight in choices
                for test, chance in tests
                for rival in fit.rivals[:_MOST_RIVALS]
            ]
            choices = sorted(choices, key=lambda choice: -choice[1])[:_MOST_RIVALS]
        if not are_credible(fits):
            return None
        rivals = [self._weighed(Rule(branches), weight) for branches, weight in choices]
        rivals.sort(key=lambda rival: -rival.weight)
        total = sum(rival.weight for rival in rivals)
        rivals = [rival._replace(weight=rival.weight / total) for rival in rivals]
        return Fit(rivals, max(fit.doubt for fit, _ in fits), plan.cost)

    def _weighed(self, rule: Rule, weight: float) -> Rival:
        """A condition is less likely if it sends rows to a branch that does not apply to them."""
        failures = sum(rule.apply(row) is None for row in self._others if any(row))
        return Rival(rule, weight * _CHANCE_OF_FAILING ** min(failures, 3))
