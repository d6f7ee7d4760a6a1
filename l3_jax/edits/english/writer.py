"""From a rule to English."""

import itertools
from collections.abc import Sequence

from l3_jax.edits.language.names import (
    ONE_COLUMN,
    Columns,
    quoted,
    unit_name,
)
from l3_jax.edits.language.pieces import Extract, Piece, Rewriting, Selecting, Step
from l3_jax.edits.language.rules import Condition, Rule
from l3_jax.edits.language.steps.numbers import plain
from l3_jax.edits.language.steps.selections import (
    Pick,
)


def write_rule(rule: Rule, columns: Columns = ONE_COLUMN) -> str:
    """A rule in English, which names its columns if there are several."""
    sentences: list[str] = []
    for condition, pieces in rule.branches:
        text = ", then ".join(write_piece(piece, columns) for piece in pieces) or '""'
        if condition:
            text = f"if {write_condition(condition, columns)}: {text}"
        elif sentences:
            text = f"otherwise: {text}"
        sentences.append(text)
    return "; ".join(sentences)


def column_name(column: int, columns: Columns) -> str:
    """A column by its name, or by its number if the name does not single it out."""
    if len(columns) == 1:
        return "the text"
    name = columns.names[column]
    is_distinct = name and list(map(str.casefold, columns.names)).count(name.casefold()) == 1
    return f"column {quoted(name) if is_distinct else columns.numbers[column]}"


def write_condition(condition: Condition, columns: Columns) -> str:
    """A condition, as it follows "if"."""
    name = unit_name(condition.unit)
    one = name if condition.unit.kind == "literal" else f"{'an' if name[0] in 'ae' else 'a'} {name}"
    if condition.unit.kind == "whole word":
        one = f"the {name}"
    bound = plain(condition.bound)
    if condition.other is not None:
        one = bound = column_name(condition.other, columns)
    several = f"{condition.count} {unit_name(condition.unit, condition.count != 1)}"
    match condition.test:
        case "is blank":
            yes, no, rest = "is", "is not", "blank"
        case "is" if condition.other is not None:
            yes, no, rest = "is", "is not", f"the same as {one}"
        case "is":
            yes, no, rest = "is", "is not", one
        case "starts with":
            yes, no, rest = "starts with", "does not start with", one
        case "ends with":
            yes, no, rest = "ends with", "does not end with", one
        case "more than":
            yes, no, rest = "is more than", "is at most", bound
        case "less than":
            yes, no, rest = "is less than", "is at least", bound
        case "later than" | "earlier than":
            order = f" read as {condition.order}" if condition.order else ""
            yes, no, rest = "is", "is not", f"{condition.test} {bound}{order}"
        case "at least" if condition.count == 1:
            yes, no, rest = "contains", "does not contain", one
        case _:
            yes, no, rest = "has", "does not have", f"{condition.test} {several}"
    rest += " in any case" if condition.any_case else ""
    return f"{column_name(condition.column, columns)} {no if condition.negated else yes} {rest}"


def write_piece(piece: Piece, columns: Columns) -> str:
    """A piece: its selections from the last to the first, its column, then its rewrites."""
    if isinstance(piece, str):
        return quoted(piece)
    text = ""
    source = column_name(piece.column, columns)
    steps = list(piece.steps)
    if piece.across:
        source, steps = piece.across.words(lambda part: _operand(part, columns)), steps[1:]
        if not steps or not isinstance(steps[0], Selecting):
            text = source
            while steps and not isinstance(steps[0], Selecting):
                text = f"{text}, {steps.pop(0).words(str)}"
    while steps or not text:
        selections = list(itertools.takewhile(lambda step: isinstance(step, Selecting), steps))
        steps = steps[len(selections) :]
        rewrites = list(itertools.takewhile(lambda step: not isinstance(step, Selecting), steps))
        steps = steps[len(rewrites) :]
        if text:
            text += ", and of that " + _stage(selections, rewrites, "the text")
        else:
            text = _stage(selections, rewrites, source)
    return text


def _operand(piece: Extract, columns: Columns) -> str:
    """A clause with no comma before it belongs to the operand, and not to the result."""
    if piece.steps and isinstance(last := piece.steps[-1], Rewriting):
        return f"{write_piece(piece._replace(steps=piece.steps[:-1]), columns)} {last.words(str)}"
    return write_piece(piece, columns)


def _stage(selections: Sequence[Step], rewrites: Sequence[Step], source: str) -> str:
    """Some selections from a source, and the clauses that change what they select."""
    first = rewrites[0] if rewrites else None
    subject = ""
    for phrase in (selection.words(str) for selection in reversed(selections)):
        if subject and phrase.startswith(("the text after", "the text before")):
            subject += phrase.removeprefix("the text")
        else:
            subject += f" of {phrase}" if subject else phrase
    if not subject and isinstance(first, Rewriting):
        subject = first.subject
    if not subject:
        subject = source
    elif source != "the text":
        subject += f" {'of' if selections and isinstance(selections[0], Pick) else 'in'} {source}"

    clauses = [
        text for step in selections if isinstance(step, Selecting) for text in step.clauses()
    ]
    if isinstance(first, Rewriting):
        subject, clause = first.said_of(subject)
        clauses += [clause] if clause else []
    clauses += [step.words(str) for step in rewrites[1:]]
    if clauses and clauses[0].startswith(("in ", "with ", "without ")):
        subject += f" {clauses.pop(0)}"
    return ", ".join([subject, *clauses])
