"""A rule beside its examples, from which the judge's questions about any row are made."""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.confidence import judge_features
from l3_jax.edits.confidence.signs import Comparison, Sign
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example, Rule, texts_of
from l3_jax.edits.search.edge_features import Features

_MOST_COMPARED = 2000  # examples of a branch


class Question(NamedTuple):
    """Is this output right?"""

    output: str
    branch: int  # which one wrote it
    signs: tuple[Sign, ...]


class Evidence:
    """Each branch of the rule is compared with the examples that it reproduces."""

    def __init__(self, rule: Rule, examples: Sequence[Example]) -> None:
        self.rule, self.examples = rule, examples
        self.missed: list[Example] = []
        groups: dict[int, list[Example]] = {}
        for example in examples:
            number = rule.branch_for(example.row)
            if number is not None and rule.apply(example.row) == example.output:
                groups.setdefault(number, []).append(example)
            else:
                self.missed.append(example)
        fitted = len(examples) - len(self.missed)
        self.facts: dict[int, Features] = {}  # by branch
        self._comparisons: dict[int, Comparison] = {}
        for number, group in groups.items():
            branch, compared = rule.branches[number], group[:_MOST_COMPARED]
            self.facts[number] = judge_features.of_branch(rule, branch, compared, fitted)
            self._comparisons[number] = Comparison(branch.pieces, [row for row, _ in compared])

    def question(self, row: Row) -> Question | None:
        """None where the rule does not apply."""
        number = self.rule.branch_for(row)
        if number is None or number not in self._comparisons:
            return None
        texts = texts_of(self.rule.branches[number].pieces, row)
        if texts is None:
            return None
        return Question("".join(texts), number, self._comparisons[number].signs(row, texts))

    def about_miss(self, example: Example) -> tuple[Features, Question] | None:
        """Is the rule right, and this example a typo? None where the rule does not apply to it."""
        question = self.question(example.row)
        if question is None:
            return None
        pieces = self.rule.branches[question.branch].pieces
        slip = judge_features.of_miss(pieces, texts_of(pieces, example.row) or [], example.output)
        return self.facts[question.branch] | slip, question
