"""Accounting for examples: by one rule, by a rule and a typo, or by a rule with conditions."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.conditions import condition_cost, splits, weighed
from l3_jax.edits.credibility import (
    HOPELESS,
    are_credible,
    is_credible,
    is_grounded,
    is_near,
    is_slip,
)
from l3_jax.edits.graph import Graph, build_graph
from l3_jax.edits.language.rules import Branch, Condition, Example, Extract, Row, Rule
from l3_jax.edits.language.units import literal
from l3_jax.edits.learner import Fit, Learner, Rival
from l3_jax.edits.shapes import classes, is_placeholder, varied

_OTHER_ROWS = 20  # that the proposer looks at
_FIRST_EXAMPLES, _ROUNDS = 6, 6
_SCANNED_ROWS, _MOST_TWINS, _MOST_TELLING = 1000, 6, 6
_MOST_BRANCHES, _MOST_PLANS = 4, 4
_MOST_RIVALS = 12
_WORK = 40_000  # characters of examples that graphs may be built from, which bounds the time
_LEAST_WORK = 400  # that one graph counts for
_SUSPECT = 0.5  # a doubt at which a typo or a condition is looked for, though one rule fits
_COST_OF_DOUBT = 8.0
_TRUST_IN_A_CONDITION = 0.85
_CHANCE_OF_FAILING = 0.2  # that the intended rule does not apply to some row


class Account(NamedTuple):
    """Rules, and the example that they take for a typo, if any."""

    fit: Fit
    typo: Example | None = None


def explain(
    learner: Learner, examples: Sequence[Example], rows: Sequence[Row], seed: int
) -> Account | None:
    """The best account of the examples, or None. `rows` are those to be filled in."""
    examples = list(dict.fromkeys(examples))
    # Rules would be bent to make sense of a row that has no value.
    evidence = [row for row in rows if not is_placeholder(row)]
    others = [evidence[index] for index in varied(evidence, _OTHER_ROWS)]
    account = _cover(_Search(learner, others, seed), examples)
    if account is None:
        return _table_of_cases(examples, rows)
    if telling := _telling_rows(account.fit, evidence):
        others = [*others, *telling]
        account = _cover(_Search(learner, others, seed), examples) or account
    # The proposer's doubt is about all the rows, so one that no rule applies to makes it total.
    # That row is left empty anyway, and should not cast doubt on those that are filled in.
    answered = [row for row in others if account.fit.rule.apply(row) is not None]
    if 0 < len(answered) < len(others):
        second = _cover(_Search(learner, answered, seed), examples)
        if second and _act_alike(second.fit.rule, account.fit.rule, answered):
            account = account._replace(fit=account.fit._replace(doubt=second.fit.doubt))
    return account


def _act_alike(first: Rule, second: Rule, rows: Sequence[Row]) -> bool:
    return all(first.apply(row) == second.apply(row) for row in rows)


def _telling_rows(fit: Fit, rows: Sequence[Row]) -> list[Row]:
    """Rows on which wordings part ways that acted alike on all the rows that were looked at."""
    scanned = rows[:: math.ceil(len(rows) / _SCANNED_ROWS) or 1]
    telling: list[Row] = []
    for chosen, *twins in fit.wordings:
        if isinstance(chosen, Extract) and twins:
            texts = list(map(chosen.apply, scanned))
            for twin in twins[:_MOST_TWINS]:
                assert isinstance(twin, Extract)
                pairs = zip(scanned, texts, strict=True)
                telling += itertools.islice(
                    (row for row, text in pairs if twin.apply(row) != text), 1
                )
    return list(dict.fromkeys(telling))[:_MOST_TELLING]


def _cover(search: "_Search", examples: list[Example]) -> Account | None:
    """Of many examples it starts with a few, and adds one that is missed until none is left."""
    chosen = examples
    if len(examples) > _FIRST_EXAMPLES:
        chosen = [
            examples[i] for i in varied([example.row for example in examples], _FIRST_EXAMPLES)
        ]
    for _ in range(_ROUNDS):
        account = search.account(tuple(chosen))
        if account is None:
            break
        missed = [
            example for example in examples if account.fit.rule.apply(example.row) != example.output
        ]
        unexplained = [example for example in missed if example not in chosen]
        if not unexplained:
            return account
        chosen = [*chosen, unexplained[0]]
    return None


def _table_of_cases(examples: Sequence[Example], rows: Sequence[Row]) -> Account | None:
    """A branch for each value, for a column of a few values, most of which the examples show."""
    outputs = dict(examples)
    is_closed = sum(row in outputs for row in rows) > len(rows) / 2
    is_simple = all(len(row) == 1 and row != ("",) for row in outputs)
    if not is_closed or not is_simple or not len(outputs) == len(examples) <= 20:
        return None
    cases = (Branch(Condition(0, "is", literal(cell)), (text,)) for (cell,), text in examples)
    return Account(Fit([Rival(Rule(tuple(cases)), 1.0)], 0.0, 0.0))


class _Plan(NamedTuple):
    """Groups of examples, each with the conditions that single it out from the later ones."""

    cost: float
    groups: list[tuple[list[Condition], tuple[Example, ...]]]


class _Search:
    def __init__(self, learner: Learner, others: Sequence[Row], seed: int) -> None:
        self.learner, self.others, self.seed = learner, tuple(others), seed
        self.graphs: dict[tuple[tuple[Example, ...], tuple[Row, ...]], Graph | None] = {}
        self.known_plans: dict[tuple[tuple[Example, ...], int], list[_Plan]] = {}
        self.work = 0

    def graph(self, examples: tuple[Example, ...], others: tuple[Row, ...]) -> Graph | None:
        if (examples, others) not in self.graphs:
            sizes = (sum(map(len, row)) + 3 * len(output) for row, output in examples)
            self.work += max(sum(sizes), _LEAST_WORK)
            self.graphs[examples, others] = build_graph(examples, others)
        return self.graphs[examples, others]

    def fit(self, examples: tuple[Example, ...], others: tuple[Row, ...]) -> Fit | None:
        graph = self.graph(examples, others)
        return self.learner.fit(graph, self.seed) if graph else None

    def account(self, examples: tuple[Example, ...]) -> Account | None:
        fit = self.fit(examples, self.others)
        plain = Account(fit) if fit and is_credible(fit, examples) else None
        if plain and plain.fit.doubt < _SUSPECT:
            return plain
        typo, branched = self.with_typo(examples), self.with_conditions(examples)
        if typo and branched:
            odd = typo.typo
            if not odd or is_slip(typo.fit.rule, odd, branched.rule, _is_new_format(odd, examples)):
                branched = None
        other = Account(branched) if branched else typo
        if not plain or not other:
            return plain or other
        is_sounder = other.fit.doubt < _SUSPECT / 2 and other.fit.cost < plain.fit.cost
        is_far = other.typo and not is_near(other.fit.rule, other.typo)
        return other if is_sounder and not is_far else plain

    def with_typo(self, examples: tuple[Example, ...]) -> Account | None:
        """The best rule for all examples but one."""
        ranked = []
        for odd in examples if len(examples) > 2 else ():
            rest = tuple(example for example in examples if example != odd)
            fit = self.fit(rest, self.others) if self.work < _WORK / 2 else None
            if fit and fit.doubt < HOPELESS and is_grounded(fit.rule, rest):
                if fit.rule.apply(odd.row) == odd.output:  # a rule that the whole graph lacked
                    return Account(fit)
                ranked.append(((not is_near(fit.rule, odd), fit.cost), Account(fit, odd)))
        return min(ranked, key=lambda pair: pair[0])[1] if ranked else None

    def with_conditions(self, examples: tuple[Example, ...]) -> Fit | None:
        """The likeliest credible rule with the fewest branches."""
        for branches in range(2, min(_MOST_BRANCHES, len(examples)) + 1):
            affordable = (plan for plan in self.plans(examples, branches) if self.work < 2 * _WORK)
            if fits := list(filter(None, map(self.carry_out, affordable))):
                return min(fits, key=lambda fit: fit.cost + _COST_OF_DOUBT * fit.doubt)
        return None

    def plans(self, examples: tuple[Example, ...], branches: int) -> list[_Plan]:
        """The cheapest ways to put the examples in this many groups that each have a rule."""
        if branches == 1:
            is_affordable = self.work < _WORK or (examples, ()) in self.graphs
            graph = self.graph(examples, ()) if is_affordable else None
            return [_Plan(graph.least_cost, [([], examples)])] if graph else []
        if (examples, branches) in self.known_plans:
            return self.known_plans[examples, branches]
        plans = []
        for held, conditions in splits([example.row for example in examples]).items():
            meeting = tuple(itertools.compress(examples, held))
            rest = tuple(example for example in examples if example not in meeting)
            for first in self.plans(meeting, 1):
                for later in self.plans(rest, branches - 1):
                    cost = condition_cost(conditions[0]) + first.cost + later.cost
                    plans.append(_Plan(cost, [(conditions, meeting), *later.groups]))
        plans = sorted(plans, key=lambda plan: plan.cost)[:_MOST_PLANS]
        return self.known_plans.setdefault((examples, branches), plans)

    def carry_out(self, plan: _Plan) -> Fit | None:
        """The proposer's rules for each group, in the light of the rows that go its way."""
        others = self.others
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
            fit = self.fit(group, meeting)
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
        trust = _TRUST_IN_A_CONDITION ** (len(fits) - 1) * min(1 - fit.doubt for fit, _ in fits)
        total = sum(rival.weight for rival in rivals)
        rivals = [rival._replace(weight=rival.weight / total) for rival in rivals]
        return Fit(rivals, 1 - trust, plan.cost)

    def _weighed(self, rule: Rule, weight: float) -> Rival:
        """A condition is less likely if it sends rows to a branch that does not apply to them."""
        failures = sum(rule.apply(row) is None for row in self.others if any(row))
        return Rival(rule, weight * _CHANCE_OF_FAILING ** min(failures, 3))


def _is_new_format(odd: Example, examples: Sequence[Example]) -> bool:
    """Whether no other example's input has the odd one's delimiters, digit counts and unit."""

    def look(row: Row) -> object:
        units = [re.findall(r"\d ?([^\W\d]{1,3})$", cell) for cell in row]  # such as kg
        return [re.sub("[Aa]+", "a", classes(cell)) for cell in row], units

    return all(look(example.row) != look(odd.row) for example in examples if example != odd)
