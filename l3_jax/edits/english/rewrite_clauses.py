"""Reading the clauses that change what was selected: "in capitals", "rounded to 2 decimals"."""

import dataclasses
from decimal import Decimal
from typing import Any

from l3_jax.edits.english.cursor import Cursor, Stuck
from l3_jax.edits.english.selection_phrases import UNSAID, counted_end, without_end
from l3_jax.edits.language.calendar_names import LANGUAGES
from l3_jax.edits.language.date_patterns import FIELD_KINDS, fields_of
from l3_jax.edits.language.date_reading import read_time
from l3_jax.edits.language.date_samples import read_layout, read_order
from l3_jax.edits.language.names import DURATIONS
from l3_jax.edits.language.pieces import Rewriting, Step
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.rewrites import STYLES, Pad, Replace, Restyle
from l3_jax.edits.language.steps.selections import Each, Pick
from l3_jax.edits.language.units import CHARACTER, Unit

_STYLES = {style.replace(" its", ""): style for style in STYLES}
_ARITHMETIC = (
    "modulus",
    "times",
    "divisor",
    "multiple",
    "plus",
    "significant",
    "decimals",
)  # in the order of a Number
_ENDS = {"1": "first", "-1": "last"}
_LAYOUTS = {
    "iso": "{YYYY}-{MM}-{DD}",
    "iso time": "{YYYY}-{MM}-{DD}T{HH}:{mm}:{ss}",
    "12 hour": "{h}:{mm} {A}",
    "24 hour": "{HH}:{mm}",
}
_DIRECTION = "(?: (down|up|towards? zero|away from zero))?"


def take_clause(cursor: Cursor, steps: list[Step]) -> bool:
    """Reads one clause, if one comes next, and adds it to `steps` or to the last of them."""
    before = cursor.at
    cursor.take("[,(]")
    cursor.take("and|but")
    if construct := cursor.take_construct(Rewriting):
        steps.append(construct)
        return True
    readers = (_take_joining, _take_moment, _take_number, _take_text_change, _take_padding)
    if any(reader(cursor, steps) for reader in readers):
        cursor.take("it")
        return True
    cursor.at = before
    return False


def _take_joining(cursor: Cursor, steps: list[Step]) -> bool:
    repeats = [index for index, step in enumerate(steps) if isinstance(step, Each)]
    last = steps[-1] if steps else None
    is_range = isinstance(last, Pick) and last.first != last.last
    if cursor.take("reversed"):
        changes: dict[str, Any] = {"reverse": True}
    elif (repeats or is_range) and (match := cursor.take("joined by <text>|run together")):
        changes = {"joiner": cursor.text(match[1] or "nothing") + cursor.take_space()}
    else:
        return False
    if not repeats:
        unit = last.unit if isinstance(last, Pick) and is_range else CHARACTER
        steps.append(Each(unit, None, UNSAID))
        repeats = [-1]
    each = steps[repeats[-1]]
    assert isinstance(each, Each)
    steps[repeats[-1]] = dataclasses.replace(each, **changes)
    return True


def _take_text_change(cursor: Cursor, steps: list[Step]) -> bool:
    if match := cursor.take(f"({'|'.join(_STYLES)})"):
        steps.append(Restyle(_STYLES[match[1]]))
    elif match := cursor.take("without (leading|trailing) (?:<unit>|zero)"):
        steps.append(Replace(cursor.unit(match[2] or "zero"), "", match[1]))
    elif match := cursor.take("without #(-?1) <text>"):
        steps.append(Replace(cursor.unit(match[2]), "", _ENDS[match[1]]))
    elif match := cursor.take(
        "with (?:#(-?1)|every (leading|trailing)) <unit> replaced by <text>"
    ) or cursor.take("replace (?:#(-?1)|(leading|trailing)) <unit> (?:with|by) <text>"):
        which = match[2] or _ENDS[match[1]]
        steps.append(Replace(cursor.unit(match[3]), cursor.text(match[4]), which))
    elif match := cursor.take("in (snake|kebab) case"):
        joiner = "_" if match[1] == "snake" else "-"
        steps += [Each(Unit("camel-case word"), None, joiner), Restyle("in lower case")]
    elif match := cursor.take("without #(-?1) (?:<count> )?<counted>"):
        steps += without_end(*counted_end(cursor, match))
    elif cursor.take("without(?= <unit>(?: |$))"):
        steps += [Replace(unit, "") for unit in _take_listed_units(cursor)]
    elif match := cursor.take("(?:with )?(?:every |all |each |any )?<unit> replaced by <text>"):
        steps.append(Replace(cursor.unit(match[1]), cursor.text(match[2])))
    elif cursor.take("replace(?: every| all| each| any)?(?= <unit> )"):
        steps += _take_replacements(cursor)
    elif match := cursor.take("with <text> instead of <unit>"):
        steps.append(Replace(cursor.unit(match[2]), cursor.text(match[1])))
    else:
        return False
    return True


def _take_listed_units(cursor: Cursor) -> list[Unit]:
    """One unit, or a list such as "dashes, dots and spaces"."""
    item = "<unit>(?: signs?| symbols?| characters?)?"
    # A comma may also lead to the next piece, as in "the first word without dots, a space, ...".
    last = f"(?:, )?(?:and|or) {item}(?: |$)"
    goes_on = f"(?={last}|(?:, {item} )+{last}|(?:, {item} )*, {item}$)(?:(?:, )?(?:and|or)|,)"
    units = []
    while match := cursor.take(item):
        units.append(cursor.unit(match[1]))
        if not cursor.take(goes_on):
            break
    return units


def _take_replacements(cursor: Cursor) -> list[Replace]:
    """What follows "replace": "dashes and dots with spaces, and commas with nothing"."""
    steps: list[Replace] = []
    while True:
        units = _take_listed_units(cursor)
        match = cursor.take("(?:with|by|to|for|into) <text>")
        if not match:
            raise Stuck
        if any(unit.text and unit.text in step.new for unit in units for step in steps):
            raise ValueError(
                "replacements are made in turn, so one would change what another wrote"
            )
        new = cursor.text(match[1]) + cursor.take_space()
        steps += [Replace(unit, new) for unit in units]
        more = "(?:, and|and|,)(?: every| all| each| any)?(?= <unit> (?:with|by|to) <text>(?: |$))"
        if not cursor.take(more):
            return steps


def _take_padding(cursor: Cursor, steps: list[Step]) -> bool:
    start = cursor.take("(?:(left|right|zero) )?padded|(?:with|add) (leading) zero")
    if not start:
        return False
    width, fill, side = None, "0", "right" if start[1] == "right" else "left"
    while True:
        if match := cursor.take("(?:on|at|to|from) (left|right)"):
            side = match[1]
        elif match := cursor.take("with (?:(leading|trailing) )?(?:<text>|0)"):
            fill = cursor.text(match[2] or "zero")
            side = "right" if match[1] == "trailing" else side
        elif match := cursor.take(
            "(?:up )?to (?:(?:width|length) (?:of )?)?<count>(?: characters?| digits?)?"
        ):
            width = int(match[1])
        else:
            break
    if width is None or len(fill) != 1:
        raise ValueError('pad with one character to a width: padded with "0" to 5 characters')
    steps.append(Pad(width, fill, side))
    return True


def _take_number(cursor: Cursor, steps: list[Step]) -> bool:
    changes = _number_changes(cursor)
    if changes is None:
        return False
    if 0 in (changes.get("divisor"), changes.get("modulus")) or changes.get("multiple", 1) <= 0:
        raise ValueError("a number cannot be divided by 0, or rounded to a multiple of 0 or less")
    step = steps.pop() if steps and isinstance(steps[-1], Number) else Number()
    assert isinstance(step, Number)
    done = [name for name in _ARITHMETIC if getattr(step, name) != getattr(Number(), name)]
    asked = [name for name in _ARITHMETIC if name in changes]
    if done and asked and _ARITHMETIC.index(asked[0]) <= _ARITHMETIC.index(done[-1]):
        # One step cannot work in this order, so a second one reads the result of the first.
        steps.append(dataclasses.replace(step, digits=1, thousands="", point=".", ordinal=False))
        step = Number(digits=step.digits, thousands=step.thousands, point=step.point)
    steps.append(dataclasses.replace(step, **changes))
    return True


def _number_changes(cursor: Cursor) -> dict[str, Any] | None:
    if cursor.take("read with decimal_comma"):
        return {"decimal_comma": True}
    if cursor.take("written plainly|as (?:plain )?number|without between thousands"):
        return {}
    if cursor.take("without trailing zero"):
        return {"trimmed": True}
    if cursor.take("as ordinal"):
        return {"ordinal": True}
    if cursor.take("without zero before point"):
        return {"digits": 0}
    if match := cursor.take(r"with at least (\d\d?) decimal"):
        return {"fewest_decimals": int(match[1])}
    if match := cursor.take(
        r"(?:rounded |written )?(?:to |with )([1-9]\d?) (?:significant|sig) (?:digit|figure|fig)s?"
    ):
        return {"significant": int(match[1])}
    if match := cursor.take("(times|plus|minus) <number>%"):
        share = Decimal(match[2]) / 100
        return {"times": {"times": share, "plus": 1 + share, "minus": 1 - share}[match[1]]}
    if cursor.sees("(?:plus|minus) <number> (?:times|divided by)"):
        raise ValueError("a rule reckons from left to right: put a comma after each step")
    if cursor.sees(r"plus <number> <text>|rounded(?: up| down)? to \d(?! decimal)"):
        return None  # "add 2 spaces" is no sum, and "round to 2" may mean decimals
    if match := cursor.take("(modulo|times|divided by|plus|minus) <number>"):
        name = {"modulo": "modulus", "times": "times", "divided by": "divisor"}.get(
            match[1], "plus"
        )
        return {name: -Decimal(match[2]) if match[1] == "minus" else Decimal(match[2])}
    if match := cursor.take(rf"(?:rounded{_DIRECTION} |written )?(?:to |with )?(\d\d?|no) decimal"):
        places = 0 if match[2] == "no" else int(match[2])
        rounding = {"multiple": Decimal(1).scaleb(-places), "direction": _direction(match[1])}
        return {"decimals": places} | (rounding if match[1] else {})
    if cursor.take("truncated?|without decimal"):
        return {"multiple": Decimal(1), "direction": "toward zero"}
    sizes = {"whole number": "1", "hundred": "100", "thousand": "1000", "#10": "0.1", None: "1"}
    size = "(?:<number>|(whole number|hundred|thousand|#10))"
    if match := cursor.take(
        f"rounded{_DIRECTION}(?: to (?:nearest |next )?(?:multiple of )?{size})?"
    ):
        return {"multiple": Decimal(match[2] or sizes[match[3]]), "direction": _direction(match[1])}
    if match := cursor.take("with at least <count> digits?(?: before point)?"):
        return {"digits": int(match[1])}
    if match := cursor.take(
        "(?:written )?(?:with |add )?(?:<text> (?:as |for )?)?between thousands"
    ):
        return {"thousands": cursor.text(match[1]) if match[1] else ","}
    if match := cursor.take("with (decimal_comma|decimal point)"):
        return {"point": "," if match[1] == "decimal_comma" else "."}
    return None


def _direction(word: str | None) -> str:
    return (word or "nearest").replace("towards", "toward")


def _take_moment(cursor: Cursor, steps: list[Step]) -> bool:
    last = steps[-1] if steps else None
    step = last if isinstance(last, Moment) else Moment("")
    case = None
    if match := cursor.take(r"read (?:as|like) (Q\d+)|(?:read )?(?:with )?(day|month|year) #1"):
        step = dataclasses.replace(step, order=read_order(match[2] or cursor.text(match[1])))
    elif match := cursor.take(
        "read as (?:(unix time(?:stamp)?)|(?:excel )?serial(?: number| date)?)"
    ):
        step = dataclasses.replace(step, order="Unix time" if match[1] else "a serial number")
    elif match := cursor.take("rounded(?: (down|up))? to (?:nearest |multiple of )?<duration>"):
        multiple = _seconds(match[2], match[3])
        if not 0 < multiple <= DURATIONS["day"]:
            raise ValueError("a time is rounded to at most one day")
        if step.shift or step.multiple:
            raise ValueError("a time is rounded once, before anything is added to it")
        origin = cursor.take(r"counted from (\d\d?:\d\d)")
        step = dataclasses.replace(
            step,
            multiple=multiple,
            direction=_direction(match[1]),
            origin=(read_time(origin[1]) or 0) if origin else 0,
        )
    elif cursor.take("(?:written )?(?:in|to|into|as) (?:utc|gmt)(?: time)?"):
        step = dataclasses.replace(step, in_utc=True)
    elif match := cursor.take("(plus|minus) <duration>"):
        sign = 1 if match[1] == "plus" else -1
        step = dataclasses.replace(step, shift=step.shift + sign * _seconds(match[2], match[3]))
    elif match := cursor.take(r"(?:written (?:like |as |in |to )?|like |as )(Q\d+)"):
        sample = cursor.text(match[1])
        named = cursor.sees(f"(?:, )?in ({'|'.join(LANGUAGES).lower()})")
        pattern, language = read_layout(sample, named[1].title() if named else step.language)
        step = dataclasses.replace(step, pattern=pattern, language=language)
        if "MMM" in pattern and "mmm" not in sample.lower() and sample.isupper():
            case = "in capitals"
        elif "MMM" in pattern and language == "English" and any(map(str.isdigit, sample)):
            case = "in lower case" if sample.islower() else None
    elif match := cursor.take(
        r"(?:written )?(?:in|as|to) (iso time|iso|12 hour|24 hour)(?: written| time| clock)?"
    ):
        is_stamp = step.in_utc and match[1].startswith("iso")
        pattern = _LAYOUTS["iso time"] + "Z" if is_stamp else _LAYOUTS[match[1]]
        step = dataclasses.replace(step, pattern=pattern)
    elif match := cursor.take(f"in ({'|'.join(LANGUAGES).lower()})"):
        step = dataclasses.replace(step, language=match[1].title())
    else:
        return False
    if isinstance(last, Moment):
        if last.pattern and _shown(last.pattern) != _shown(step.pattern):
            raise ValueError("the layout shows other parts of the date than those that are named")
        steps.pop()
    steps += [step, Restyle(case)] if case else [step]
    return True


def _shown(pattern: str) -> set[str]:
    return {FIELD_KINDS[field] for field in fields_of(pattern)} - {"half"}


def _seconds(count: str | None, name: str) -> int:
    sizes = {**DURATIONS, "half hour": 1800, "quarter hour": 900, "sec": 1}
    return int(count or 1) * sizes[name.removesuffix("s")]
