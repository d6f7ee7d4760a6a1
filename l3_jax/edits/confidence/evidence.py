"""A rule beside its examples, from which the judge's questions about any row are made."""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.confidence import judge_features
from l3_jax.edits.confidence.signs import Comparison, Sign
from l3_jax.edits.language.many_rows import ManyRows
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
        return self.questions(ManyRows([row]))[0]

    def questions(self, many: ManyRows) -> list[Question | None]:
        """As `question`, for each of many rows."""
        questions: list[Question | None] = [None] * len(many.rows)
        for number, indices, texts in many.by_branch(self.rule):
            if indices and number in self._comparisons:
                signs = self._comparisons[number].signs([many.rows[n] for n in indices], texts)
                for index, output, of_row in zip(indices, map("".join, texts), signs, strict=True):
                    questions[index] = Question(output, number, of_row)
        return questions

    def about_miss(self, example: Example) -> tuple[Features, Question] | None:
        """Is the rule right, and this example a typo? None where the rule does not apply to it."""
        question = self.question(example.row)
        if question is None:
            return None
        pieces = self.rule.branches[question.branch].pieces
        slip = judge_features.of_miss(pieces, texts_of(pieces, example.row) or [], example.output)
        return self.facts[question.branch] | slip, question
