"""Pieces that write a column's date or time in another way."""

import dataclasses
import datetime
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from l3_jax.edits.language.calendar_names import meanings
from l3_jax.edits.language.date_patterns import (
    DAY,
    FIELD_KINDS,
    HOUR,
    MINUTE,
    fields_of,
    needs_of,
    write_field,
)
from l3_jax.edits.language.date_reading import (
    COUNTS,
    ORDERS,
    TIME,
    Date,
    read_date,
    read_offset,
    read_time,
)
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.selections import Pick, nth
from l3_jax.edits.language.units import DIGITS, LETTER, Unit, find
from l3_jax.edits.search.candidates.bands import Rounding, add_bands
from l3_jax.edits.search.candidates.pool import Pool, Values, fold

_MULTIPLES = [
    minutes * MINUTE for minutes in (1, 5, 10, 15, 20, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720)
]
_WIDEST_MARGIN = 2 * HOUR  # by which a rounded time may be moved
_SEPARATOR = re.compile(r"(?: de | of | at |T(?=\d)|[年月日년월일] ?|[-/.,:' ]{1,3})")
_MOST_PATTERNS = 150  # for one reading of one column
_ONLY_TIME, _WHOLE_DATE = frozenset({"time"}), frozenset(Date._fields)
_NAMED = ("MMMM", "LLLL", "MMM", "dddd", "ddd")
_STAMP = Unit("fixed digits", "8")  # as in report_20210314_v2
_CLOCK = ("hour", "minute", "second", "half")  # the order in which a time is written


def add_dates(pool: Pool, column: int, cells: Sequence[str]) -> None:
    """Adds a column's date and time pieces."""
    sources = [Extract(column)]
    for unit in (Unit("date"), Unit("time")):
        if all(len(find(unit, cell)) > 1 for cell in cells):
            sources.append(Extract(column, (nth(unit, -1),)))
    if all(find(_STAMP, cell) and len(find(DIGITS, cell)) > 1 for cell in cells):
        sources.append(Extract(column, (nth(_STAMP, 1),)))
    roundings = []
    for source in sources:
        if texts := pool.texts_of(source):
            roundings += _add_written(pool, source, texts, _readings(texts, pool.outputs))
    add_bands(pool, roundings)


def add_layouts(pool: Pool, source: Extract) -> None:
    """Adds the layouts of a moment that a construct works out, and writes year first."""
    if texts := pool.texts_of(source):
        pool.add_exact(texts, [source], ())
        _add_written(pool, source, texts, [Moment("")])


def _add_written(
    pool: Pool, source: Extract, texts: Values, readings: Iterable[Moment]
) -> list[Rounding]:
    """Adds each reading in each layout that fits, and lists those that may end a range."""
    roundings = []
    for reading, language in itertools.product(readings, _languages(pool.outputs)):
        fields = _fields(reading, language, texts, pool)
        # An output that repeats itself gives the same pattern at many places.
        patterns = dict(itertools.islice(_patterns(fields, pool), _MOST_PATTERNS))
        for pattern, values in patterns.items():
            step = dataclasses.replace(reading, pattern=pattern, language=language)
            if _is_needless(step) or tuple(map(step.apply, texts)) != values:
                continue
            if step.shift and _lacks_its_half(pattern, patterns):
                continue
            roundings.append(Rounding(source, step, values))
            unmoved = dataclasses.replace(step, multiple=0, shift=0)
            if step == unmoved or tuple(map(unmoved.apply, texts)) != values:
                pool.add(values, [source.then(step)])
        if reading == Moment("", reading.order) and language == "English":
            _add_abbreviations(pool, source, reading, texts)
    return roundings


def _lacks_its_half(pattern: str, patterns: Collection[str]) -> bool:
    """Whether the time also fits with its own AM or PM. Any other would be wrong across noon."""
    return any(pattern + half in patterns for half in ("{A}", "{a}", " {A}", " {a}"))


def _add_abbreviations(pool: Pool, source: Extract, reading: Moment, texts: Sequence[str]) -> None:
    """Shorter names than the calendar has, such as "Mo", or the "P" of "6:30P"."""
    for pattern, length in (("{dddd}", 1), ("{dddd}", 2), ("{A}", 1)):
        steps = dataclasses.replace(reading, pattern=pattern), Pick(LETTER, 1, length)
        values = tuple(Extract(0, steps).apply((text,)) or "" for text in texts)
        words = (re.findall(r"[^\W\d_]+", output) for output in pool.folded)
        if all(fold(value) in found for value, found in zip(values, words, strict=True)):
            pool.add(values, [source.then(*steps)])


def _is_needless(step: Moment) -> bool:
    """Whether the step says something that has no bearing on its pattern."""
    needs = needs_of(step.pattern)
    if step.language != "English" and not any(f"{{{name}}}" in step.pattern for name in _NAMED):
        return True
    if step.order not in ("", *COUNTS) and needs == _ONLY_TIME:
        return True
    return bool(step.multiple) and "time" not in needs


def _languages(outputs: Sequence[str]) -> list[str]:
    """English, and any language that has a name of a month or a day in every output."""
    spoken = [
        {
            language
            for word in re.findall(r"[^\W\d_]{2,}(?:-feira)?", output.lower())
            for language, _, _ in meanings().get(word, ())
        }
        for output in outputs
    ]
    shared = set.intersection(*spoken)
    return ["English"] if "English" in shared else ["English", *sorted(shared)]


def _readings(texts: Sequence[str], outputs: Sequence[str]) -> Iterator[Moment]:
    """Steps that lack only a pattern."""
    by_order = {order: [read_date(text, order) for text in texts] for order in ORDERS}
    orders = [order for order, dates in by_order.items() if all(dates)]
    if len(orders) == len(ORDERS) and len({tuple(dates) for dates in by_order.values()}) == 1:
        orders = ["", *ORDERS[:2]]
    times = [read_time(text) for text in texts]
    has_times = None not in times and any(TIME.search(text) for text in (*texts, *outputs))
    for order in dict.fromkeys([*orders, *([""] if has_times else []), *_rare_notations(texts)]):
        yield Moment("", order)
    for order in orders:
        before = Moment("", order).read(texts[0], _WHOLE_DATE)
        after = Moment("", order).read(outputs[0], _WHOLE_DATE)
        if len(texts) > 1 and before and after and 0 < abs((after - before).days) <= 366:
            yield Moment("", order, shift=(after - before).days * DAY)
    if has_times:
        shown = [_times_shown(output) for output in outputs]
        moved = list(_moved_times(texts[0], shown[0], len(texts)))
        offsets = [read_offset(text) for text in texts]
        if None not in offsets:
            yield from (Moment("", order, in_utc=True) for order in dict.fromkeys([*orders, ""]))
            # A constant shift that only undoes the examples' offset fails at any other offset.
            moved = [step for step in moved if step.multiple or set(offsets) != {-step.shift}]
            moved += _other_zones(Moment("", in_utc=True), texts[0], shown[0], len(texts))
        for reading in moved:
            moments = (reading.read(text, _ONLY_TIME) for text in texts)
            if all(
                when and _clock(when) in clocks for when, clocks in zip(moments, shown, strict=True)
            ):
                yield reading


def _rare_notations(texts: Sequence[str]) -> Iterator[str]:
    for notation, pattern in (
        ("a serial number", r"[1-6]\d{4}(\.\d+)?"),
        ("Unix time", r"\d{9,10}"),
        ("year/day", r"\d{4}(\D\d{1,3}|\d{3})"),
    ):
        if all(re.fullmatch(pattern, text) for text in texts):
            yield notation


def _clock(when: datetime.datetime) -> int:
    return when.hour % 12 * HOUR + when.minute * MINUTE + when.second


def _times_shown(output: str) -> set[int]:
    """The places on a 12-hour dial that an output may show."""
    times = re.findall(r"(?<![\d:])(\d\d?)(?:[:.h]?(\d\d))?(?::(\d\d))?(?!\d)", output)
    return {
        int(hour) % 12 * HOUR + int(minute or 0) * MINUTE + int(second or 0)
        for hour, minute, second in times[:10]
    }


def _origins(multiple: int, examples: int) -> list[int]:
    """The times from which slots of this length may be counted."""
    if multiple > HOUR and multiple % HOUR == 0:
        return list(range(0, multiple, HOUR)) if examples > 2 or multiple == 2 * HOUR else [0]
    return [0, multiple // 2] if multiple % (10 * MINUTE) == 0 else [0]


def _shifts(reading: Moment, text: str, shown: set[int]) -> Iterator[int]:
    """The shortest shifts that lead from a reading of the text to each time that is shown."""
    when = reading.read(text, _ONLY_TIME)
    if when is None:
        return
    for clock in sorted(shown):
        yield (clock - _clock(when) + 6 * HOUR - 1) % (12 * HOUR) - 6 * HOUR + 1


def _other_zones(reading: Moment, text: str, shown: set[int], examples: int) -> Iterator[Moment]:
    """A reading, moved to each time zone in which the first output may be."""
    floor = dataclasses.replace(reading, multiple=MINUTE, direction="down")
    # Seconds may be shown, or left out.
    shifts = {*_shifts(reading, text, shown), *_shifts(floor, text, shown)}
    for shift in sorted(shifts) if examples > 1 else ():
        if shift and shift % (15 * MINUTE) == 0:
            yield dataclasses.replace(reading, shift=shift)
            yield dataclasses.replace(reading, shift=shift - 12 * HOUR * (1 if shift > 0 else -1))


def _moved_times(text: str, shown: set[int], examples: int) -> Iterator[Moment]:
    """Roundings, and the shifts after them that lead to a time which the first output shows."""
    for multiple in _MULTIPLES:
        yield Moment("", multiple=multiple)
        yield Moment("", multiple=multiple, direction="up")
        for origin in _origins(multiple, examples):
            floor = Moment("", multiple=multiple, direction="down", origin=origin)
            for shift in _shifts(floor, text, shown):
                is_usual = shift in (
                    0,
                    multiple,
                    multiple - 1,
                    multiple - MINUTE,
                    max(multiple - HOUR, 0),
                )
                is_margin = abs(shift) <= max(multiple, _WIDEST_MARGIN) and multiple > MINUTE
                if is_usual or (is_margin and examples > 2):
                    yield dataclasses.replace(floor, shift=shift)
    yield from _other_zones(Moment(""), text, shown, examples)


def _fields(reading: Moment, language: str, texts: Sequence[str], pool: Pool) -> dict[str, Values]:
    """The fields that occur in every output, with their texts."""
    fields: dict[str, Values] = {}
    moments: dict[frozenset[str], list[datetime.datetime | None]] = {}
    for field in FIELD_KINDS:
        needs = needs_of(f"{{{field}}}")
        if needs not in moments:
            moments[needs] = [reading.read(text, needs) for text in texts]
        values = tuple(
            write_field(field, when, language) if when else "" for when in moments[needs]
        )
        if pool.may_hold(values) and (field != "LLLL" or values != fields.get("MMMM")):
            fields[field] = values
    if "A" in fields:
        del fields["a" if fields["A"][0] in pool.outputs[0] else "A"]
    return fields


def _may_follow(pattern: str, field: str) -> bool:
    """A time's fields keep their order, and "PM" goes with a 12-hour clock."""
    kind = FIELD_KINDS[field]
    if kind not in _CLOCK:
        return True
    earlier = fields_of(pattern)
    if kind == "half" and {"H", "HH"} & set(earlier):
        return False
    return not any(FIELD_KINDS[other] in _CLOCK[_CLOCK.index(kind) :] for other in earlier)


def _patterns(fields: dict[str, Values], pool: Pool) -> Iterator[tuple[str, Values]]:
    """Fields with separators between them, that spell a stretch of every output."""
    output = pool.outputs[0]

    def is_boundary(at: int) -> bool:
        pair = output[max(at - 1, 0) : at + 1]
        return len(pair) < 2 or not (pair.isdigit() or pair.isalpha())

    def extend(
        pattern: str, values: Values, at: int, used: frozenset[str]
    ) -> Iterator[tuple[str, Values]]:
        for field, texts in fields.items():
            end = at + len(texts[0])
            if FIELD_KINDS[field] in used or fold(output[at:end]) != fold(texts[0]):
                continue
            if not _may_follow(pattern, field):
                continue
            is_run_on = pattern.endswith("}") and not is_boundary(at)
            is_padded = field in ("YYYY", "YY", "MM", "DD", "HH", "mm", "ss")
            is_named = field in _NAMED or FIELD_KINDS[field] == "half"
            if not is_padded and not is_named and (is_run_on or not is_boundary(end)):
                continue
            longer = tuple(value + text for value, text in zip(values, texts, strict=True))
            if not pool.may_hold(longer):
                continue
            written, kinds = f"{pattern}{{{field}}}", used | {FIELD_KINDS[field]}
            if field in ("Q", "W", "DDD"):  # these stand alone
                if not pattern:
                    yield written, longer
                continue
            yield from extend(written, longer, end, kinds)
            if separator := _SEPARATOR.match(output, end):
                spaced = tuple(value + separator[0] for value in longer)
                yield from extend(written + separator[0], spaced, separator.end(), kinds)
            if is_boundary(end):
                yield written, longer

    if fields:
        for start in filter(is_boundary, range(len(output))):
            yield from extend("", ("",) * len(pool.outputs), start, frozenset())
