"""Whether a rule that fits is evidence of anything, by tests that are set by hand.

Some rule spells out almost any examples, given enough stray letters or enough conditions.
"""

import re
from collections.abc import Sequence

from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.rules import Example, Rule
from l3_jax.edits.language.steps.rewrites import Replace
from l3_jax.edits.language.steps.selections import Pick
from l3_jax.edits.search.sampler import Fit

HOPELESS = 0.9  # a doubt


def _is_stray(piece: Extract) -> bool:
    """Whether the piece is one letter from the inside of a word."""
    return any(
        isinstance(step, Pick)
        and step.first == step.last != 1
        and step.unit.kind in ("letter", "character", "small letter")
        for step in piece.steps
    )


def is_grounded(rule: Rule, examples: Sequence[Example]) -> bool:
    """Whether the rule takes from the input, and not by stray letters among constant ones."""
    extracts, (row, output) = rule.extracts, examples[0]
    taken = sum(len(piece.apply(row) or "") for piece in extracts)
    is_soup = len(rule.branches[0].pieces) > 1 and any(map(_is_stray, extracts))
    is_enough = taken > 2 or 2 * taken >= sum(map(str.isalnum, output))
    return bool(extracts) and is_enough and not is_soup


def is_credible(fit: Fit, examples: Sequence[Example]) -> bool:
    """Whether a rule with no condition does more than spell out "Paris" from "France"."""
    if is_grounded(fit.rule, examples):
        return True
    return len(examples) > 1 and fit.doubt < HOPELESS


def _is_spelling(rule: Rule, examples: Sequence[Example]) -> bool:
    """Whether a lone example's letters or digits are merely replaced by those of its output."""
    steps = (step for piece in rule.extracts for step in piece.steps)
    return len(examples) == 1 and any(
        isinstance(step, Replace) and step.unit.text.isalnum() for step in steps
    )


def are_credible(branches: Sequence[tuple[Fit, Sequence[Example]]]) -> bool:
    """Whether each branch is more than a way to spell out one example.

    A lone example may have a constant, such as "N/A", if the other branches have no answer for it.
    A constant with figures in it, other than 0, is just that one row's value.
    """
    grounded = [
        fit.rule
        for fit, group in branches
        if fit.doubt < HOPELESS
        and is_grounded(fit.rule, group)
        and not _is_spelling(fit.rule, group)
    ]
    for fit, group in branches:
        row = group[0].row
        is_constant = not fit.rule.extracts and not re.search("[1-9]", group[0].output)
        is_unanswered = bool(grounded) and all(rule.apply(row) is None for rule in grounded)
        is_fallback = is_constant and (is_unanswered or not all(row))
        if fit.rule not in grounded and len(group) == 1 and not is_fallback:
            return False
    return True
