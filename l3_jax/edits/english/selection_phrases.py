"""Reading the phrases that select text: "the first letter of the last word"."""

import dataclasses
import re
from typing import NamedTuple

from l3_jax.edits.english.cursor import Cursor, Stuck, is_plural
from l3_jax.edits.language.pieces import Across, Selecting, Step
from l3_jax.edits.language.steps.rewrites import Replace
from l3_jax.edits.language.steps.selections import NEXT, Between, Count, Each, Landmark, Pick, nth
from l3_jax.edits.language.units import CHARACTER, GATHERED, UNSPACED, Unit

UNSAID = "\0"  # the joiner of an Each, until a clause gives one
_WITHIN = "of|from|in(?! capitals)"
_NEARBY = "after|before|between|through|up to"


class Subject(NamedTuple):
    """What a piece is about."""

    column: int | None
    steps: list[Step]  # in the order in which they apply
    is_bare: bool  # "the number" or "the date", which a later clause may read for itself


def take_subject(cursor: Cursor) -> Subject | None:
    """A chain of selections joined by "of", which may end in a column."""
    if cursor.words in ("name", "words"):  # here these mean the whole cell, and would do nothing
        raise Stuck
    start = cursor.at
    outermost_first: list[Step] = []
    column, is_bare = None, False
    while True:
        before = cursor.at
        if before > start and not cursor.sees(_NEARBY) and not cursor.take(_WITHIN):
            break
        if step := cursor.take_construct(Across):
            column = step.operands[0].column
            outermost_first.append(step)
            break
        if (column := cursor.take_column()) is not None:
            if stretch := _take_stretch(cursor, may_start_from=False):
                outermost_first.append(stretch)
            break
        has_text = bool(cursor.take(r"text|it|name(?! \d)"))
        if stretch := _take_stretch(cursor, may_start_from=has_text or before == start):
            outermost_first.append(stretch)
        elif not has_text and (match := cursor.sees("each <counted>|every <counted>")):
            cursor.at = match.end()
            inner = outermost_first.pop() if outermost_first else None
            if not isinstance(inner, Pick | None):
                raise Stuck
            outermost_first.append(Each(cursor.unit(match[1] or match[2]), inner, UNSAID))
        elif not has_text:
            bare = cursor.sees("number|date and time|date|time")
            selection = _take_units(cursor)
            if not selection:
                cursor.at = before
                break
            is_bare = bool(bare) and not outermost_first and isinstance(selection, Pick)
            outermost_first.append(selection)
    if cursor.at == start:
        return None
    return Subject(column, outermost_first[::-1], is_bare and len(outermost_first) == 1)


def settled(step: Step) -> list[Step]:
    """A step, with the usual joiner if none was said. "Each word" alone is the text itself."""
    if not isinstance(step, Each) or step.joiner != UNSAID:
        return [step]
    if step.inner or step.unit.kind in GATHERED or step.unit == CHARACTER:
        return [dataclasses.replace(step, joiner="")]
    if step.unit.kind == "word" and not step.reverse:
        return []
    joiner = step.unit.text if step.unit.kind == "part" else " "
    unit = UNSPACED if step.unit.kind == "word" else step.unit
    return [dataclasses.replace(step, unit=unit, joiner=joiner)]


def _all_but(unit: Unit, end: int, count: int) -> Step:
    """What is left without `count` units at the start (end 1) or at the end (end -1)."""
    if unit == CHARACTER or unit.kind == "part":
        return Pick(unit, count + 1, -1) if end > 0 else Pick(unit, 1, -count - 1)
    landmark = Landmark(unit, end * count)
    return Between(landmark, None) if end > 0 else Between(None, landmark)


def counted_end(cursor: Cursor, match: re.Match[str]) -> tuple[Unit, int, int]:
    """The unit, the end and the count in a match of "#(-?1) (?:<count> )?<counted>"."""
    unit = cursor.unit(match[3]) if match[2] else cursor.one_unit(match[3])
    return unit, int(match[1]), int(match[2] or 1)


def without_end(unit: Unit, end: int, count: int) -> list[Step]:
    """As `_all_but`, but what lies among the units stays: 5% without its last digit is %."""
    if unit == CHARACTER or unit.kind == "part":
        return [_all_but(unit, end, count)]
    return [Replace(unit, "", "first" if end > 0 else "last")] * count


def _take_units(cursor: Cursor) -> Step | None:
    if construct := cursor.take_construct(Selecting):
        return construct
    if match := cursor.take("count of <unit>"):
        return Count(cursor.unit(match[1]))
    if match := cursor.take("all but #(-?1) (?:<count> )?<counted>"):
        return _all_but(*counted_end(cursor, match))
    if match := cursor.take("<ordinal> (?:to|through) <ordinal> <counted>"):
        return Pick(cursor.unit(match[3]), int(match[1]), int(match[2]))
    if match := cursor.take("<ordinal> <unit>"):
        return nth(cursor.one_unit(match[2]), int(match[1]))
    if match := cursor.take("#(-?1) <count> <counted>"):
        unit, count = cursor.unit(match[3]), int(match[2])
        return Pick(unit, 1, count) if match[1] == "1" else Pick(unit, -count, -1)
    position = r"(?:position )?#?(-?[1-9]\d{0,2})"
    if match := cursor.take(rf"<counted> (?:from )?{position} (?:to|through) (?:{position}|end)"):
        return Pick(cursor.unit(match[1]), int(match[2]), int(match[3] or -1))
    if match := cursor.take(rf"<count> <counted> from (?:character )?{position}"):
        return Pick(cursor.unit(match[2]), int(match[3]), int(match[3]) + int(match[1]) - 1)
    if match := cursor.take(r"<count> <counted>(?= (after|before) )"):
        unit, count = cursor.unit(match[2]), int(match[1])
        return Pick(unit, 1, count) if match[3] == "after" else Pick(unit, -count, -1)
    if match := cursor.take("<counted> <count>"):
        return nth(cursor.unit(match[1]), int(match[2]))
    if cursor.take("date and time(?= (?:, )?(?:read|written|as|like|in|rounded|plus|minus) )"):
        return nth(Unit("date"), 1)
    if cursor.sees("spaces?(?! separated)"):
        return None
    if match := cursor.take("(all (?:of )?)?<counted>"):
        unit = cursor.unit(match[2])
        if match[1] or is_plural(match[2]):
            return Each(unit, None, UNSAID)
        return nth(unit, -1 if cursor.sees("before") else 1)
    return None


def _take_stretch(cursor: Cursor, may_start_from: bool) -> Between | None:
    before = cursor.at
    start = end = None
    if cursor.take("between"):
        start = _landmark(cursor, 1)
        if cursor.take("and"):
            return Between(start, _landmark(cursor, NEXT))
        return Between(start, dataclasses.replace(start, index=NEXT)) if start else None
    if cursor.take("after"):
        start = _landmark(cursor, 1)
    elif may_start_from and not cursor.sees("from column") and cursor.take("from"):
        start = _landmark(cursor, 1, included=True)
        cursor.take("on|onwards?")
    closing = (
        "(?:and |but )?(before|up to|through|to)"
        if cursor.at > before
        else "(before|up to|through)"
    )
    if match := cursor.take(closing):
        end = _landmark(cursor, NEXT if start else 1)
        is_mark = end and end.unit.kind in ("literal", "space")
        if end and (match[1] == "through" or (match[1] == "to" and not is_mark)):
            end = dataclasses.replace(end, included=True)
    return Between(start, end) if start or end else None


def _landmark(cursor: Cursor, usual_index: int, included: bool = False) -> Landmark | None:
    if cursor.take("start|end"):
        return None
    if match := cursor.take("(?:<ordinal> |(next) )?<unit>(?: sign| symbol| character)?"):
        index = int(match[1]) if match[1] else usual_index
        unit = cursor.unit(match[3])
    elif match := cursor.take("#(-?1) <count> <counted>"):
        index, unit = int(match[1]) * int(match[2]), cursor.unit(match[3])
    else:
        raise Stuck
    if cursor.sees("and space$"):  # which may be part of the landmark, or a text to write
        raise Stuck
    return Landmark(unit, index, included, optional=bool(cursor.take("optional")))
