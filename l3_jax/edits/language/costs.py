"""How involved it is to name a unit, and what the networks are told of one.

All costs are set by hand. They bound the search, choose the plainest wording among pieces that act
alike, and are the prior of the baseline that learns nothing.
"""

from l3_jax.edits.language.units import Unit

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
_BRACKETS = frozenset('()[]<>{}"')


def unit_cost(unit: Unit) -> float:
    """The cost of naming a unit."""
    if unit.kind == "literal":
        return 1.4 if unit.text[0].isalnum() else 0.9 + 0.05 * len(unit.text)
    return _UNITS.get(unit.kind, _RARE_UNIT)


def index_cost(index: int) -> float:
    """The cost of counting that far from an end."""
    if abs(index) <= 1:
        return 0.1 if index < 0 else 0.0
    return min(0.25 * abs(index), 2.0) + (0.3 if index < 0 else 0.0)


def unit_tag(unit: Unit) -> str:
    """A unit's kind, with none of the table's letters or digits."""
    if unit.kind not in ("literal", "part"):
        return unit.kind
    if unit.text == " " or unit.text in _BRACKETS:
        return f"{unit.kind} {'space' if unit.text == ' ' else 'bracket'}"
    return f"{unit.kind} {'word' if unit.text[0].isalnum() else 'mark'}"
