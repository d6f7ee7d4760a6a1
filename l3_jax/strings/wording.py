"""English descriptions of a rule, from model-written templates."""

import random

from l3_jax.strings.rules import ANY, CONSONANT, MATCH, VOWEL, Rule

_NOUNS = {ANY: "letter", VOWEL: "vowel", CONSONANT: "consonant"}
_DELETE = ("remove {target}", "delete {target}", "drop {target}", "take out {target}")
_DOUBLE = ("double {target}", "repeat {target}", "write {target} twice")
_APPEND = ("add {new} after {target}", "put {new} after {target}", "follow {target} with {new}")
_PREPEND = (
    "add {new} before {target}",
    "insert {new} before {target}",
    "put {new} in front of {target}",
)
_REPLACE = (
    "replace {target} with {new}",
    "change {target} to {new}",
    "turn {target} into {new}",
    "write {new} in place of {target}",
    "swap {target} for {new}",
)


def describe(rule: Rule, rng: random.Random) -> str:
    """Draws one of many true descriptions of a rule that matches one or two items."""
    condition, target = _target(rule, rng)
    new = " ".join(item for item in rule.replacement if item != MATCH)
    action = rng.choice(_actions(rule.replacement)).format(target=target, new=new)
    if not condition:
        return action
    before = f"if {condition}, {action}", f"when {condition} then {action}"
    return rng.choice((*before, f"{action} if {condition}"))


def _actions(replacement: tuple[str, ...]) -> tuple[str, ...]:
    if not replacement:
        return _DELETE
    if replacement == (MATCH, MATCH):
        return _DOUBLE
    if replacement[0] == MATCH:
        return _APPEND
    return _PREPEND if replacement[-1] == MATCH else _REPLACE


def _target(rule: Rule, rng: random.Random) -> tuple[str, str]:
    """A condition on the word, which may be empty, and the name of what is matched."""
    bare = [_NOUNS.get(item, item) for item in rule.match]
    named = [f"a {_NOUNS[item]}" if item in _NOUNS else item for item in rule.match]
    joint = f" {rng.choice(('followed by', 'and then'))} "
    sequence = joint.join(named)
    if not (rule.at_start or rule.at_end):
        each = rng.choice(("every", "each", "any"))
        if len(bare) == 1:
            return "", rng.choice((f"{each} {bare[0]}", f"{each} {bare[0]} in the word"))
        return "", rng.choice((f"{each} {bare[0]} - {bare[1]} pair", f"{each} pair of {sequence}"))

    ordinal = "first" if rule.at_start else "last"
    verb = rng.choice(("starts", "begins")) if rule.at_start else "ends"
    place = f"the {ordinal} {'letter' if len(bare) == 1 else 'two letters'}"
    if set(rule.match) == {ANY}:
        return "", rng.choice((place, f"{place} of the word"))
    if rng.random() < 0.3:
        return "", f"{sequence} at the {'start' if rule.at_start else 'end'} of the word"
    return f"the word {verb} with {sequence}", place
