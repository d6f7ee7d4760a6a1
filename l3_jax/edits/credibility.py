"""Whether a rule that fits is evidence of anything, by tests that are set by hand.

Some rule spells out almost any examples, given enough stray letters or enough conditions.
"""

import difflib
from collections.abc import Sequence

from l3_jax.edits.language.rewrites import Replace
from l3_jax.edits.language.rules import Example, Extract, Rule
from l3_jax.edits.language.selections import Pick
from l3_jax.edits.learner import Fit

HOPELESS = 0.9  # a doubt
_MOST_SLIPS = 2  # keys, in a typo


def _extracts(rule: Rule) -> list[Extract]:
    pieces = (piece for branch in rule.branches for piece in branch.pieces)
    return [piece for piece in pieces if isinstance(piece, Extract)]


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
    extracts, (row, output) = _extracts(rule), examples[0]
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
    steps = (step for piece in _extracts(rule) for step in piece.steps)
    return len(examples) == 1 and any(
        isinstance(step, Replace) and step.unit.text.isalnum() for step in steps
    )


def are_credible(branches: Sequence[tuple[Fit, Sequence[Example]]]) -> bool:
    """Whether each branch is more than a way to spell out one example.

    A lone example may have a constant, such as "N/A", if the other branches have no answer for it.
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
        is_constant = not _extracts(fit.rule)
        is_unanswered = bool(grounded) and all(rule.apply(row) is None for rule in grounded)
        is_fallback = is_constant and (is_unanswered or not all(row))
        if fit.rule not in grounded and len(group) == 1 and not is_fallback:
            return False
    return True


def is_near(rule: Rule, odd: Example) -> bool:
    """Whether an example's output is a slip of a key or two from what the rule gives."""
    made = rule.apply(odd.row) or ""
    matcher = difflib.SequenceMatcher(None, made, odd.output, autojunk=False)
    kept = sum(block.size for block in matcher.get_matching_blocks())
    return kept > 0 and max(len(made), len(odd.output)) - kept <= _MOST_SLIPS


def is_slip(usual: Rule, odd: Example, branched: Rule, is_new_format: bool) -> bool:
    """Whether a typo is likelier than a second format, where either would explain the examples.

    `is_new_format` says that the odd example's input looks unlike all the others.
    """
    if usual.apply(odd.row) is None:
        return False
    if not is_new_format:
        return True
    pieces = branched.pieces_for(odd.row) or ()
    adds_letters = any(
        isinstance(piece, str)
        and piece not in usual.branches[0].pieces
        and any(map(str.isalpha, piece))
        for piece in pieces
    )
    is_contrived = len(branched.branches) > 2 or any(
        condition and condition.unit.kind in ("digit", "character") and condition.count > 1
        for condition, _ in branched.branches
    )
    return is_near(usual, odd) and (adds_letters or is_contrived)
