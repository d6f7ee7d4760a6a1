"""A trained model, and how it explains examples: by one rule, with typos, or with conditions."""

import collections
import dataclasses
import itertools
import math
from collections.abc import Sequence

from jaxtyping import PyTree

from l3_jax import display
from l3_jax.edits.confidence.evidence import Evidence
from l3_jax.edits.confidence.judge import Judge
from l3_jax.edits.language.cell_shapes import varied
from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Extract, Row
from l3_jax.edits.language.rules import Example
from l3_jax.edits.search.categories import find_categories
from l3_jax.edits.search.credibility import is_grounded
from l3_jax.edits.search.rule_search import Search
from l3_jax.edits.search.sampler import Fit, RuleSampler

_OTHER_ROWS = 20  # that the proposer looks at
_FIRST_EXAMPLES, _ROUNDS = 6, 6
_SCANNED_ROWS, _MOST_TWINS, _MOST_TELLING = 1000, 6, 6
_SUSPECT = 0.5  # a doubt at which a typo or a condition is looked for, though one rule fits
_FEW_EXAMPLES, _MANY_EXAMPLES, _ODDS_OF_A_TYPO = 3, 16, 0.75
_SOLID = 0.97
_MOST_TYPOS = 200  # more misses than this are no slips, and would be slow to judge
_EXAMPLES_FOR_A_MISS = 5  # so many outweigh one that is missed, though it looks like no typo


@dataclasses.dataclass(frozen=True)
class Learner:
    """What `load_model` gives for an L³ model of edits."""

    sampler: RuleSampler
    judge: Judge

    def __repr__(self) -> str:
        return display.model_summary("edits model, method l3", self.params, "l3_jax.edits.infer")

    @property
    def params(self) -> PyTree:
        """The proposer's arrays, and under "judge" the judge's."""
        return {**self.sampler.params, "judge": self.judge.params}


def explain(
    learner: Learner,
    examples: Sequence[Example],
    rows: Sequence[Row],
    seed: int,
    tables: Sequence[LookupTable] = (),
) -> Fit | None:
    """The rules that best account for the examples, or None. `rows` are those to be filled in."""
    examples, unfilled = list(dict.fromkeys(examples)), list(filter(any, rows))
    others = [unfilled[index] for index in varied(unfilled, _OTHER_ROWS)]
    fit = _cover(Search(learner.sampler, others, seed, tables), learner.judge, examples)
    labels = find_categories(examples, unfilled)
    if fit is None or (labels and _is_beaten(fit, labels, examples)):
        return labels
    if telling := _telling_rows(fit, unfilled):
        search = Search(learner.sampler, [*others, *telling], seed, tables)
        return _cover(search, learner.judge, examples) or fit
    return fit


def likely_typos(judge: Judge, evidence: Evidence) -> list[Example]:
    """Those of the missed examples on which the rule is about as likely right as the user."""
    # The judge has seen only short tasks, and the more that a user types, the likelier is a slip.
    exposure = max(1.0, len(evidence.examples) / _MANY_EXAMPLES)
    # Of few examples, only two bear the rule out, so a typo must be likelier than not.
    odds = 1.0 if len(evidence.examples) <= _FEW_EXAMPLES else _ODDS_OF_A_TYPO
    typos = []
    for example in evidence.missed if len(evidence.missed) <= _MOST_TYPOS else ():
        if about := evidence.about_miss(example):
            facts, question = about
            chance, _ = judge.chances(facts).of(question.signs)
            if exposure * chance > odds * (1 - chance):
                typos.append(example)
    return typos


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


def _cover(search: Search, judge: Judge, examples: list[Example]) -> Fit | None:
    """Of many examples it starts with a few, and adds one that is missed until none is left.

    Failing that, it settles for the rule that missed the fewest, if they are few or it is solid.
    """
    chosen = examples
    if len(examples) > _FIRST_EXAMPLES:
        rows = [example.row for example in examples]
        chosen = [examples[index] for index in varied(rows, _FIRST_EXAMPLES)]
    nearly: list[tuple[int, Fit]] = []
    for _ in range(_ROUNDS):
        fit = _account(search, judge, tuple(chosen))
        if fit is None:
            break
        missed = [example for example in examples if fit.rule.apply(example.row) != example.output]
        is_few = _EXAMPLES_FOR_A_MISS * len(missed) <= len(examples)
        if not missed:
            return fit
        typos = []
        if is_few or len(missed) == 1:
            evidence = Evidence(fit.rule, examples)
            typos = likely_typos(judge, evidence)
            if typos == missed:
                return fit
            if is_few or _is_solid(judge, evidence):
                nearly.append((len(missed), fit))
        unexplained = [example for example in missed if example not in (*chosen, *typos)]
        if not unexplained:
            break
        chosen = [*(example for example in chosen if example not in typos), unexplained[0]]
    return min(nearly, key=lambda pair: pair[0])[1] if nearly else None


def _is_solid(judge: Judge, evidence: Evidence) -> bool:
    """Whether the examples that the rule fits leave next to no doubt of it, whatever the others."""
    chances = [judge.chances(facts).holds for facts in evidence.facts.values()]
    return min(chances, default=0.0) > _SOLID


def _account(search: Search, judge: Judge, examples: tuple[Example, ...]) -> Fit | None:
    """As a last resort, the rule misses an example that does not look like a typo."""
    plain = search.plain(examples)
    if plain and plain.doubt < _SUSPECT:
        return plain
    excused, refuted = [], []
    for fit in sorted(search.for_all_but_one(examples), key=lambda fit: fit.cost):
        evidence = Evidence(fit.rule, examples)
        if likely_typos(judge, evidence) == evidence.missed:
            excused.append(fit)
        else:
            refuted.append(fit)
    other = excused[0] if excused else search.with_conditions(examples)
    if plain and other:
        is_sounder = other.doubt < _SUSPECT / 2 and other.cost < plain.cost
        return other if is_sounder else plain
    return plain or other or next(iter(refuted), None)


def _is_beaten(fit: Fit, labels: Fit, examples: Sequence[Example]) -> bool:
    """Whether a rule that gives a few labels is a better account than this one."""
    if any(fit.rule.apply(row) != output for row, output in examples):
        return True
    if all(output in "\n".join(row) for row, output in examples):  # they are copied, not chosen
        return False
    if len(fit.rule.branches) == 1:
        return fit.doubt > _SUSPECT and labels.cost < fit.cost
    counts = collections.Counter(output for _, output in examples)
    return min(counts.values()) > 1 or not is_grounded(fit.rule, examples)
