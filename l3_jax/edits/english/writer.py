"""From a rule to English."""

import itertools
from collections.abc import Sequence

from l3_jax.edits.english.date_samples import FIELD_NAMES, write_layout
from l3_jax.edits.english.names import (
    ONE_COLUMN,
    Columns,
    counted,
    duration,
    ordinal,
    quoted,
    unit_name,
)
from l3_jax.edits.language.construct import Rewriting, Selecting
from l3_jax.edits.language.dates import HOUR, MINUTE, Moment, needs_of
from l3_jax.edits.language.numbers import Number, plain
from l3_jax.edits.language.rewrites import Pad, Replace, Restyle
from l3_jax.edits.language.rules import Condition, Extract, Piece, Rule, Step, finds_its_subject
from l3_jax.edits.language.selections import NEXT, Between, Count, Each, Landmark, Pick, Selection
from l3_jax.edits.language.units import CHARACTER, GATHERED

_SELECTION = Selection | Selecting
_QUALIFIERS = {"every": "", "leading": "leading ", "trailing": "trailing "}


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
        if not steps or not isinstance(steps[0], _SELECTION):
            text = source
            while steps and not isinstance(steps[0], _SELECTION):
                text = ", ".join([text, *_clauses(steps.pop(0), is_named=False)])
    while steps or not text:
        selections = list(itertools.takewhile(lambda step: isinstance(step, _SELECTION), steps))
        steps = steps[len(selections) :]
        rewrites = list(itertools.takewhile(lambda step: not isinstance(step, _SELECTION), steps))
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
    first = rewrites[0] if rewrites else None
    subject = ""
    for selection in reversed(selections):
        phrase = _selection(selection)
        if subject and phrase.startswith(("the text after", "the text before")):
            subject += phrase.removeprefix("the text")
        else:
            subject += f" of {phrase}" if subject else phrase
    if not subject and first and not isinstance(first, Moment) and finds_its_subject(first):
        subject = "the number"
    if not subject and isinstance(first, Moment):
        subject = "the time" if needs_of(first.pattern) == {"time"} else "the date"
    if not subject:
        subject = source
    elif source != "the text":
        subject += f" {'of' if selections and isinstance(selections[0], Pick) else 'in'} {source}"

    is_named = isinstance(first, Moment) and first.pattern in FIELD_NAMES
    if isinstance(first, Moment) and is_named:
        subject = f"the {FIELD_NAMES[first.pattern]} of {subject}"
    clauses = [clause for step in selections if isinstance(step, Each) for clause in _joining(step)]
    for index, step in enumerate(rewrites):
        clauses += _clauses(step, is_named and index == 0)
    if clauses and clauses[0].startswith(("in ", "with ", "without ")):
        subject += f" {clauses.pop(0)}"
    return ", ".join([subject, *clauses])


def _selection(step: Step) -> str:
    if isinstance(step, Selecting):
        return step.words(str)
    if isinstance(step, Pick):
        return _pick(step)
    if isinstance(step, Count):
        return f"the count of {unit_name(step.unit, plural=True)}"
    if isinstance(step, Each):
        if step.inner:
            return f"{_pick(step.inner)} of each {unit_name(step.unit)}"
        return f"all the {unit_name(step.unit, plural=True)}"
    assert isinstance(step, Between)
    start, end = step.start, step.end
    if start and end and not start.included and not end.included:
        return f"the text between {_landmark(start)} and {_landmark(end)}"
    words = ["the text"]
    if start:
        words += ["from" if start.included else "after", _landmark(start)]
    if end:
        exclusive = "up to" if start else "before"
        words += ["up to and including" if end.included else exclusive, _landmark(end)]
    elif start and start.included:
        words.append("to the end")
    return " ".join(words)


def _pick(pick: Pick) -> str:
    first, last, units = pick.first, pick.last, unit_name(pick.unit, plural=True)
    if first == last:
        return f"the {ordinal(first)} {unit_name(pick.unit)}"
    if first == 1 and last > 0:
        return f"the first {last} {units}"
    if last == -1 and first < 0:
        return f"the last {-first} {units}"
    if first > 0 and last > 0:
        return f"{units} {first} to {last}"
    if pick.unit == CHARACTER and (first == 1) != (last == -1):
        end, count = ("last", -last - 1) if first == 1 else ("first", first - 1)
        return f"all but the {end} {'character' if count == 1 else f'{count} characters'}"
    return f"the {units} from the {ordinal(first)} through the {ordinal(last)}"


def _landmark(landmark: Landmark) -> str:
    which = "next" if landmark.index == NEXT else ordinal(landmark.index)
    return f"the {which} {unit_name(landmark.unit)}{' (if any)' if landmark.optional else ''}"


def _joining(each: Each) -> list[str]:
    clauses = ["in reverse order"] if each.reverse else []
    if each.joiner:
        clauses.append(f"joined by {quoted(each.joiner)}")
    elif not each.inner and each.unit.kind not in GATHERED and each.unit != CHARACTER:
        clauses.append("run together")
    return clauses


def _clauses(step: Step, is_named: bool) -> list[str]:
    match step:
        case Restyle(style):
            return [style]
        case Replace(unit, "", "every" | "leading" | "trailing" as which):
            return [f"without any {_QUALIFIERS[which]}{unit_name(unit, plural=True)}"]
        case Replace(unit, new, which):
            chosen = (
                f"the {which} " if which in ("first", "last") else f"every {_QUALIFIERS[which]}"
            )
            return [f"with {chosen}{unit_name(unit)} replaced by {quoted(new)}"]
        case Pad(width, fill, side):
            return [f"padded on the {side} with {quoted(fill)} to {counted(width, 'character')}"]
        case Rewriting():
            return [step.words(str)]
        case Number():
            return _number_clauses(step)
    assert isinstance(step, Moment)
    return _moment_clauses(step, is_named)


def _number_clauses(step: Number) -> list[str]:
    clauses = ["read with a decimal comma"] if step.decimal_comma else []
    if step.modulus:
        clauses.append(f"modulo {plain(step.modulus)}")
    if step.times != 1:
        clauses.append(f"times {plain(step.times)}")
    if step.divisor != 1:
        clauses.append(f"divided by {plain(step.divisor)}")
    if step.multiple is not None:
        size = "whole number" if step.multiple == 1 else plain(step.multiple)
        if step.direction == "nearest":
            clauses.append(f"rounded to the nearest {size}")
        else:
            target = size if step.multiple == 1 else f"multiple of {size}"
            clauses.append(f"rounded {step.direction} to a {target}")
    if step.plus:
        clauses.append(f"{'plus' if step.plus > 0 else 'minus'} {plain(abs(step.plus))}")
    if step.significant:
        clauses.append(f"rounded to {counted(step.significant, 'significant digit')}")
    if step.decimals is not None:
        places = counted(step.decimals, "decimal") if step.decimals else "no decimals"
        is_rounding = step.multiple is None and step.decimals
        clauses.append(f"rounded to {places}" if is_rounding else f"with {places}")
    if step.trimmed:
        clauses.append("without trailing zeros")
    if step.fewest_decimals:
        clauses.append(f"with at least {counted(step.fewest_decimals, 'decimal')}")
    if step.digits == 0:
        clauses.append("with no zero before the point")
    if step.digits > 1:
        clauses.append(f"with at least {step.digits} digits before the point")
    if step.thousands:
        clauses.append(f"with {quoted(step.thousands)} between thousands")
    if step.point == ",":
        clauses.append("with a decimal comma")
    if step.ordinal:
        clauses.append("as an ordinal")
    return clauses or ["written plainly"]


def _moment_clauses(step: Moment, is_named: bool) -> list[str]:
    clauses = [f"read as {step.order}"] if step.order else []
    if step.in_utc:
        clauses.append("in UTC")
    if step.multiple:
        how = "to the nearest" if step.direction == "nearest" else f"{step.direction} to"
        clauses.append(f"rounded {how} {duration(step.multiple)}")
    if step.origin:
        clauses[-1] += f" counted from {step.origin // HOUR}:{step.origin % HOUR // MINUTE:02}"
    if step.shift:
        clauses.append(f"{'plus' if step.shift > 0 else 'minus'} {duration(abs(step.shift))}")
    if not is_named:
        clauses.append(write_layout(step.pattern, step.language))
    if step.language != "English":
        clauses.append(f"in {step.language}")
    return clauses
