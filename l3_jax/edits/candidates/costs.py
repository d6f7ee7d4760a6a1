"""How involved a piece is, by costs that are set by hand.

They bound the search, choose the plainest wording among pieces that act alike, and are the prior
of the baseline that learns nothing.
"""

from l3_jax.edits.language.construct import Across, Construct
from l3_jax.edits.language.dates import Moment, fields_of
from l3_jax.edits.language.numbers import Number, plain
from l3_jax.edits.language.rewrites import Pad, Replace, Restyle
from l3_jax.edits.language.rules import Band, Piece, Step
from l3_jax.edits.language.selections import Between, Count, Each, Landmark, Pick
from l3_jax.edits.language.units import Unit

_PIECE = 2.0
_UNITS = {
    **dict.fromkeys(("word", "letter", "e-mail address", "link"), 1.0),
    **dict.fromkeys(("name", "phone number", "bracketed note", "tag"), 1.4),
    "whole word": 1.3,
    **dict.fromkeys(("number", "space", "date", "time"), 1.1),
    **dict.fromkeys(("character", "digit", "part"), 1.3),
    **dict.fromkeys(("run of digits", "run of letters", "fixed digits"), 1.5),
    **dict.fromkeys(("run of letters and digits", "all-capitals word"), 1.9),
}
_RARE_UNIT = 2.2
_STYLES = {"in capitals": 0.6, "in lower case": 0.6, "in title case": 0.7, "in sentence case": 0.9}
_RARE_STYLE = 1.2
# A slot that ends at the time rounded up is empty for a time on its boundary.
_TIME_DIRECTIONS = {"down": 0.0, "nearest": 0.2, "up": 1.0}
_ORDERS = {"": 0.0, "day/month/year": 0.1, "month/day/year": 0.1, "year/month/day": 0.4}


def unit_cost(unit: Unit) -> float:
    """The cost of naming a unit."""
    if unit.kind == "literal":
        return 1.4 if unit.text[0].isalnum() else 0.9 + 0.05 * len(unit.text)
    return _UNITS.get(unit.kind, _RARE_UNIT)


def _index_cost(index: int) -> float:
    if abs(index) <= 1:
        return 0.1 if index < 0 else 0.0
    return min(0.25 * abs(index), 2.0) + (0.3 if index < 0 else 0.0)


def landmark_cost(landmark: Landmark | None) -> float:
    """The cost of one end of a stretch."""
    if landmark is None:
        return 0.0
    extras = 0.3 * landmark.included + 0.7 * landmark.optional
    return 0.1 + unit_cost(landmark.unit) + _index_cost(landmark.index) + extras


def step_cost(step: Step) -> float:
    """The cost of a step."""
    match step:
        case Pick(unit, first, last) if first == last:
            is_mid_word = abs(first) > 1 and unit.kind in ("character", "letter", "digit")
            is_partial = unit.kind in (
                "character",
                "digit",
            )  # 7 is more often a number than a digit
            return unit_cost(unit) + _index_cost(first) + 1.0 * is_mid_word + 0.4 * is_partial
        case Pick(unit, first, last):
            is_inside = first != 1 and last != -1
            reach = _index_cost(max(abs(first), abs(last))) + 0.1 * (last == -1)
            return unit_cost(unit) + 0.6 + 0.6 * reach + is_inside * (0.6 + 0.6 * (last < 0))
        case Between(start, end):
            return 0.2 + landmark_cost(start) + landmark_cost(end)
        case Each(unit, None, "", False) if unit.kind == "capital letter":  # initials
            return 2.5
        case Each(unit, inner, joiner, reverse):
            return unit_cost(unit) + 0.6 + 1.0 * bool(inner) + 0.4 * bool(joiner) + 2.0 * reverse
        case Count(unit):
            return unit_cost(unit) + 1.0
        case Restyle(style):
            return _STYLES.get(style, _RARE_STYLE)
        case Replace(unit, new):
            is_text = unit.kind in ("literal", "whole word") and any(map(str.isalnum, unit.text))
            return unit_cost(unit) + 0.3 + 0.4 * bool(new) + is_text * min(0.4 * len(unit.text), 3)
        case Pad(_, fill, side):
            return 1.5 + 0.5 * (fill != "0") + 1.0 * (side == "right")
        case Number():
            return _number_cost(step)
        case Moment():
            return _moment_cost(step)
        case Across():
            return step.cost() + sum(piece_cost(part) - _PIECE for part in step.operands) / 2
        case Construct():
            return step.cost()
        case Band(low, _, high):
            # Rounded down and then up, 45 would fall in "45-45".
            return step_cost(low) + 1.0 + 0.5 * (low.direction != high.direction)


def _number_cost(step: Number) -> float:
    scale = (step.times * step.divisor).normalize()
    cost = 1.3 + 0.5 * step.decimal_comma
    if scale != 1:
        digits = scale.as_tuple().digits
        cost += 1.2 if digits == (1,) else 3.0 + 0.2 * max(len(digits) - 3, 0)
    if step.multiple is not None:
        cost += {"1": 0.8, "5": 1.3}.get(plain(step.multiple).strip("0."), 1.7)
        cost += 0.4 * (step.direction != "nearest")
    if step.plus:
        size = step.multiple or 0
        cost += 1.0 if abs(step.plus) in (1, size, size - 1) else 2.5
    styles = (step.decimals is not None, step.digits != 1, bool(step.thousands), step.point != ".")
    return (
        cost
        + 0.4 * sum(styles)
        + 0.9 * bool(step.fewest_decimals or step.trimmed or step.significant)
        + 2.0 * bool(step.modulus)
    )


def _moment_cost(step: Moment) -> float:
    fields = fields_of(step.pattern)
    rare = sum(field in ("W", "DDD", "LLLL", "m", "s", "hh") for field in fields)
    cost = (1.5 if len(fields) > 1 else 2.0) + 0.7 * rare + 0.5 * (step.language != "English")
    cost += _ORDERS.get(step.order, 1.5) + 0.4 * step.in_utc
    if step.multiple:
        cost += 1.2 + _TIME_DIRECTIONS[step.direction] + 0.8 * bool(step.origin)
    if step.shift:
        is_slot_end = step.multiple and step.multiple - step.shift in (0, 1, 60, 3600)
        # Where cells give their offsets, a shift is more likely from UTC than from their own time.
        cost += 0.8 if is_slot_end else 1.2 if step.in_utc else 2.0
    return cost


def piece_cost(piece: Piece) -> float:
    """The cost of a piece. Constant letters and digits are dear: most come from the input."""
    if isinstance(piece, str):
        return 0.6 + 0.2 * len(piece) + 1.4 * sum(map(str.isalnum, piece))
    return _PIECE + sum(map(step_cost, piece.steps))
