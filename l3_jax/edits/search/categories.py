"""Rules for outputs that are a few labels, chosen by keywords, thresholds, values or one test.

A row with no known keyword or value is left empty, unless a label is plainly for all the rest.
The rules are ranked by costs that are set by hand, and their disagreement marks the rows that the
examples leave open.
"""

import collections
import dataclasses
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from l3_jax.edits.language.number_reading import number_spans, read_number
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Branch, Condition, Example, Rule
from l3_jax.edits.language.steps.numbers import round_to
from l3_jax.edits.language.units import LETTERS, find, literal, whole_word
from l3_jax.edits.search.conditions import condition_cost, splits
from l3_jax.edits.search.sampler import Fit, Rival

_MOST_LABELS, _MOST_BRANCHES, _MOST_RIVALS = 20, 40, 8
_THE_REST = re.compile(r"n|no|none|false|0|others?|misc|no[nt]?[- ].*", re.IGNORECASE)
_MOST_EXAMPLES, _MOST_ROWS = 400, 400  # that are looked at
_COLUMNS_FOR_A_REPEAT = 5
_MOST_SPLIT = 12  # examples of each label from which tests are listed
_COST_OF_GAPS = 2.5  # for a rule that leaves every other row empty
_DEAREST = 3.0  # more than the cheapest, for a rule that still gets a vote


class _Option(NamedTuple):
    cost: float
    cases: list[tuple[Condition | None, str]]  # each condition, with its label


def find_categories(examples: Sequence[Example], rows: Sequence[Row]) -> Fit | None:
    """The rules that give every example its label, or None. `rows` are those to be filled in."""
    labels = {output for _, output in examples}
    if not 1 < len(labels) <= _MOST_LABELS:
        return None
    shown, others = examples[:_MOST_EXAMPLES], rows[:: 1 + len(rows) // _MOST_ROWS]
    # With a label for each example any rule fits, and among many columns one may fit a repeat.
    has_repeats = len(examples) - len(labels) > len(examples[0].row) // _COLUMNS_FOR_A_REPEAT
    options = list(_by_one_test(shown)) if has_repeats and len(labels) == 2 else []
    for column in range(len(examples[0].row)):
        options += _by_values(column, shown, others)
        if has_repeats:
            options += [*_by_thresholds(column, shown), *_by_keywords(column, shown, others)]
    priced = []
    for cost, cases in options:
        rule = Rule(tuple(Branch(condition, (label,)) for condition, label in cases))
        if len(cases) <= _MOST_BRANCHES and all(rule.apply(row) == text for row, text in examples):
            gaps = sum(rule.apply(row) is None for row in others) / max(len(others), 1)
            priced.append((cost + _COST_OF_GAPS * gaps, rule))
    if not priced:
        return None
    priced = sorted(priced, key=lambda pair: pair[0])[:_MOST_RIVALS]
    least = priced[0][0]
    weights = {
        rule: math.exp(least - cost) for cost, rule in priced[::-1] if cost < least + _DEAREST
    }
    rivals = [Rival(rule, weight / sum(weights.values())) for rule, weight in weights.items()]
    return Fit(sorted(rivals, key=lambda rival: -rival.weight), 0.0, least)


def _by_one_test(examples: Sequence[Example]) -> Iterator[_Option]:
    """Such as whether a cell has an "@", or is more than another. Keywords are tried apart."""
    by_label = collections.defaultdict(list)
    for example in examples:
        by_label[example.output].append(example)
    examples = [example for own in by_label.values() for example in own[:_MOST_SPLIT]]
    labels = [output for _, output in examples]
    for held, conditions in splits([row for row, _ in examples], compares=True).items():
        sides = dict(zip(held, labels, strict=True))
        if [sides[side] for side in held] != labels:
            continue
        tests = (test for test in conditions if not any(map(str.isalpha, test.unit.text)))
        for test in itertools.islice(tests, _MOST_RIVALS):
            opposite = dataclasses.replace(test, negated=not test.negated)
            # A comparison holds neither way where a number or a date is missing.
            rest = opposite if test.other is not None else None
            cost = condition_cost(test) + (0.0 if rest else 2.0)
            yield _Option(cost, [(test, sides[True]), (rest, sides[False])])


def _by_values(column: int, examples: Sequence[Example], others: Sequence[Row]) -> list[_Option]:
    """For a column of a few values, most of which the examples show."""
    labels = {row[column]: output for row, output in examples}
    known = sum(row[column] in labels for row in others)
    is_sparse = (
        len(examples[0].row) > 1 and len(labels) == len(examples) and known < len(others) * 0.8
    )
    if "" in labels or 2 * known <= len(others) or is_sparse:
        return []
    cases = [(Condition(column, "is", literal(cell)), label) for cell, label in labels.items()]
    return [_Option(0.5 * len(cases), [*cases])]


def _by_thresholds(column: int, examples: Sequence[Example]) -> Iterator[_Option]:
    """Each bound is the roundest number between two labels. Rivals put it at either end."""
    cells = [(row[column], label) for row, label in examples]
    ordered = sorted(
        (number, label)
        for cell, label in cells
        if len(number_spans(cell)) == 1 and (number := read_number(cell)) is not None
    )
    if len(ordered) < len(cells):
        return
    steps = [(low, high) for low, high in itertools.pairwise(ordered) if low[1] != high[1]]
    if len(steps) >= len({label for _, label in ordered}):
        return
    for extra, choose in (0.0, _roundest), (1.2, _just_above), (1.2, _just_below):
        tests = [choose(column, low, high) for (low, _), (high, _) in steps]
        cases: list[tuple[Condition | None, str]] = [
            (test, label) for test, ((_, label), _) in zip(tests, steps, strict=True)
        ]
        cases.append(
            (dataclasses.replace(tests[-1], negated=not tests[-1].negated), ordered[-1][1])
        )
        yield _Option(1.0 + 0.6 * len(steps) + extra, cases)


def _just_above(column: int, low: Decimal, high: Decimal) -> Condition:
    return Condition(column, "more than", negated=True, bound=low)


def _just_below(column: int, low: Decimal, high: Decimal) -> Condition:
    return Condition(column, "less than", bound=high)


def _roundest(column: int, low: Decimal, high: Decimal) -> Condition:
    """A round number that starts the upper label is likelier than one that ends the lower."""
    for exponent in range(max(abs(low), abs(high)).adjusted() + 1, -20, -1):
        for multiple in (Decimal(10).scaleb(exponent), Decimal(5).scaleb(exponent)):
            middle = round_to((low + high) / 2, multiple, "nearest")
            for bound in (middle, round_to(high, multiple, "down")):
                if low < bound <= high:
                    return Condition(column, "less than", bound=bound)
    return _just_below(column, low, high)


def _words(cell: str) -> list[str]:
    words = (cell[start:end].lower() for start, end in find(LETTERS, cell))
    return list(dict.fromkeys(word for word in words if len(word) > 1))


def _label_of_the_rest(keywords: Mapping[str, Sequence[str] | None]) -> str | None:
    """One that says so, or one of two whose examples have nothing in common, unlike the other's."""
    named = [label for label in keywords if _THE_REST.fullmatch(label)]
    if len(named) == 1:
        return named[0]
    by_size = sorted(keywords, key=lambda label: len(keywords[label] or ()))
    sizes = [len(keywords[label] or ()) for label in by_size]
    return by_size[1] if len(sizes) == 2 and sizes[0] == 1 and sizes[1] >= 3 else None


def _by_keywords(
    column: int, examples: Sequence[Example], rows: Sequence[Row]
) -> Iterator[_Option]:
    """A keyword is in one label's examples alone. The best is in most of them and other rows."""
    worded = [(_words(row[column]), label) for row, label in examples]
    labels_of = collections.defaultdict(list)
    for words, label in worded:
        for word in words:
            labels_of[word].append(label)
    elsewhere = collections.Counter(word for row in rows for word in _words(row[column]))

    def keywords(label: str, passed_over: Sequence[str]) -> list[str] | None:
        """Enough to cover the label's examples, if there are."""
        waiting, chosen = [words for words, own in worded if own == label], []
        while waiting:
            counts = collections.Counter(
                word for words in waiting for word in words if set(labels_of[word]) == {label}
            )
            if not counts:
                return None
            # Of equals, `max` takes the first, and a text's first words tend to say what it is.
            chosen.append(
                max(
                    counts,
                    key=lambda w: (counts[w], w not in passed_over, len(w) > 2, elsewhere[w]),
                )
            )
            waiting = [words for words in waiting if chosen[-1] not in words]
        return chosen

    labels = list(dict.fromkeys(label for _, label in worded))
    first_choices: list[str] = []
    for extra in (0.0, 1.5):
        found = {label: keywords(label, first_choices) for label in labels}
        first_choices = [word for words in found.values() for word in words or ()]
        rest = _label_of_the_rest(found)
        if any(words is None for label, words in found.items() if label != rest):
            return
        chosen = [(w, label) for label in labels if label != rest for w in found[label] or ()]
        chosen.sort(key=lambda pair: -len(labels_of[pair[0]]))
        cases: list[tuple[Condition | None, str]] = [
            (Condition(column, "at least", whole_word(word), any_case=True), label)
            for word, label in chosen
        ]
        cost = sum(0.6 if len(labels_of[w]) > 1 or elsewhere[w] else 1.4 for w, _ in chosen)
        yield _Option(extra + cost + bool(rest), [*cases, (None, rest)] if rest else cases)
