"""Kinds of value that are computed with: numbers, dates and times. See `text_fields`."""

import dataclasses
import datetime
from decimal import Decimal

from l3_jax.edits.language.calendar_names import LANGUAGES
from l3_jax.edits.language.date_patterns import HOUR, MINUTE, write_pattern
from l3_jax.edits.language.steps.bands import Band
from l3_jax.edits.language.steps.dates import Moment
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.training.generator.text_fields import Field, Value
from l3_jax.edits.training.generator.words import Writer

_DAY_FIRST = (
    "{DD}/{MM}/{YYYY}",
    "{D}/{M}/{YYYY}",
    "{DD}.{MM}.{YYYY}",
    "{D}.{M}.{YY}",
    "{DD}-{MM}-{YYYY}",
)
_MONTH_FIRST = (
    "{MM}/{DD}/{YYYY}",
    "{M}/{D}/{YYYY}",
    "{M}/{D}/{YY}",
    "{MM}-{DD}-{YYYY}",
    "{MM}{DD}{YYYY}",
)
_PLAIN_DATES = (
    "{YYYY}-{MM}-{DD}",
    "{YYYY}-{MM}-{DD}",
    "{YYYY}/{MM}/{DD}",
    "{YYYY}{MM}{DD}",
    "{D} {MMMM} {YYYY}",
    "{D} {MMM} {YYYY}",
    "{DD}-{MMM}-{YYYY}",
    "{D}-{MMM}-{YY}",
    "{MMMM} {D}, {YYYY}",
    "{MMM} {D} {YYYY}",
    "{MMMM} {Do}, {YYYY}",
    "{ddd}, {DD} {MMM} {YYYY}",
    "{dddd}, {MMMM} {D}, {YYYY}",
)
_DATES = (*_DAY_FIRST, *_MONTH_FIRST, *_PLAIN_DATES)
_DATE_PARTS = (
    *(
        "{YYYY}",
        "{YYYY}",
        "{YY}",
        "{MMMM}",
        "{MMM}",
        "{MM}",
        "{M}",
        "{D}",
        "{DD}",
        "{dddd}",
        "{ddd}",
    ),
    *("{MMMM} {YYYY}", "{MMM} {YY}", "{MMM} {D}", "{D} {MMM}", "{YYYY}-{MM}", "{MM}/{YYYY}"),
    *("Q{Q}", "Q{Q} {YYYY}", "{YYYY}-Q{Q}", "{W}", "{DDD}"),
    *(
        "{M}/{D}",
        "{D}/{M}",
        "{Do}",
        "{ddd} {D} {MMM}",
        "{YYYY} {M} {D}",
        "{MMM} '{YY}",
        "{YY}{MM}{DD}",
    ),
)
_TIMES = ("{HH}:{mm}", "{H}:{mm}", "{HH}:{mm}:{ss}", "{h}:{mm} {A}", "{h}:{mm}{a}", "{hh}:{mm} {A}")
_DASHES = ("-", "-", " - ", " to ")
_TIME_PARTS = ("{H}", "{HH}", "{mm}", "{h}{A}", "{h} {a}", "{HH}{mm}")
_MULTIPLES = (
    "0.01 0.05 0.05 0.1 0.1 0.25 0.5 0.5 1 1 1 1 2 5 5 5 10 10 10 25 50 100 100 1000".split()
)
_FACTORS = ("100", "100", "1000", "10", "2", "1.2", "1.08", "2.54", "60")


def integer(writer: Writer) -> Field:
    fewest = writer.rng.randint(1, 4)
    most = fewest + writer.rng.choice((0, 1, 2, 3))
    width = most + writer.rng.randint(0, 3)
    is_padded = writer.chance(0.15)

    def draw() -> Value:
        digits = writer.digits(fewest, most + writer.odd())
        padded = digits.zfill(width)
        return {"text": padded, "bare": digits} if is_padded else {"text": digits, "padded": padded}

    return draw


def _wanted_number(writer: Writer, places: int, size: int) -> Number:
    """A step that changes numbers of about `size` digits and up to `places` decimals."""
    rng = writer.rng
    thousands, point = rng.choice((("", "."),) * 6 + ((",", "."),) * 2 + ((".", ","), ("", ",")))
    step = Number(
        decimals=rng.choice((None, None, None, 0, 1, 2, 2, 3)),
        digits=rng.choice((1,) * 12 + (2, size + 1)),
        trimmed=writer.chance(0.05),
        fewest_decimals=rng.choice((0,) * 15 + (1, 2)),
        thousands=thousands,
        point=point,
    )
    multiples = (Decimal(multiple) for multiple in _MULTIPLES)
    multiple = rng.choice([m for m in multiples if Decimal(10) ** -places < m < 10**size])
    direction = rng.choice(("nearest",) * 5 + ("down", "down", "up", "up"))
    return rng.choice(
        (
            *(step,) * 5,
            *(dataclasses.replace(step, multiple=multiple, direction=direction),) * 4,
            dataclasses.replace(step, times=Decimal(rng.choice(_FACTORS))),
            dataclasses.replace(
                step, divisor=Decimal(rng.choice((10, 100, 100, 1000, 1000, 10**6, 1024)))
            ),
            Number(multiple=Decimal(1), direction="toward zero"),
            rng.choice(
                (
                    Number(plus=Decimal(rng.choice((1, 1, -1, 10, 100)))),
                    Number(multiple=multiple, direction="down", plus=multiple / 2),
                    Number(multiple=Decimal(1), direction="up", plus=Decimal("-0.01")),
                    Number(multiple=multiple, direction="away from zero"),
                    Number(decimals=0, ordinal=True),
                )
            ),
        )
    )


def _number_band(writer: Writer, size: int) -> Band:
    widths = [
        width for width in (5, 5, 10, 10, 10, 15, 20, 25, 50, 100, 100, 1000) if width < 10**size
    ]
    width = Decimal(writer.rng.choice(widths[-8:]))
    down, up = (Number(multiple=width, direction=direction) for direction in ("down", "up"))
    low, high = writer.rng.choice(
        (
            *[(down, dataclasses.replace(down, plus=width))] * 4,
            *[(down, dataclasses.replace(down, plus=width - 1))] * 2,
            (dataclasses.replace(up, plus=1 - width), up),
        )
    )
    return Band(low, writer.rng.choice(_DASHES), high)


def measurement(writer: Writer) -> Field:
    rng = writer.rng
    units = rng.choice((("g", "kg"), ("ml", "L", "oz"), ("km",), ("K", "M"), ("GB", "MB"), ("%",)))
    gaps = rng.choice((("",), (" ",), ("", " ")))
    fraction_rate, style = rng.choice((0, 0.3, 1)), Number(thousands=rng.choice(("", ",")))

    def draw() -> Value:
        fraction = f".{writer.digits(1)}" if writer.chance(fraction_rate) else ""
        number = style.write(Decimal(writer.digits(1, 4) + fraction))
        unit = rng.choice(units)
        return {"text": number + rng.choice(gaps) + unit, "number": number, "unit": unit}

    return draw


def amount(writer: Writer) -> Field:
    rng = writer.rng
    thousands, point = rng.choice((("", "."),) * 5 + ((",", "."),) * 3 + ((".", ","), (" ", ",")))
    style = Number(thousands=thousands, point=point)
    places = rng.choice(((0,), (0,), (1,), (2,), (2,), (0, 1, 2), (1, 2, 3), (0, 1, 3, 4, 5)))
    fewest = rng.randint(0, 4)
    most = fewest + rng.randint(1, 3)
    negative_rate = rng.choice((0, 0, 0, writer.oddness, 0.4))
    layouts = rng.choice(
        (*(["{}"],) * 6, ["${}"], ["€ {}"], ["{}%"], ["{} kg", "{} g"], ["{}ml", "{}L"], ["USD {}"])
    )
    wanted = [_wanted_number(writer, max(places), most) for _ in range(6)]
    band = _number_band(writer, most)

    def draw() -> Value:
        size, decimals = rng.randint(fewest, most), rng.choice(places)
        whole = writer.digits(size, size) if size else "0"
        sign = "-" if writer.chance(negative_rate) else ""
        number = Decimal(f"{sign}{whole}.{writer.digits(decimals) if decimals else ''}")
        value = {
            f"rewritten {i}": step.write(step.compute(number)) for i, step in enumerate(wanted)
        }
        value |= {"number": style.write(number), "plain": Number().write(number)}
        value["band"] = band.apply(value["plain"]) or ""
        return value | {"text": rng.choice(layouts).format(style.write(number))}

    return draw


def _moment(writer: Writer, first_year: int, years: int) -> datetime.datetime:
    seconds = writer.rng.randrange(years * 365 * 86400)
    return datetime.datetime(first_year, 1, 1) + datetime.timedelta(seconds=seconds)


def date(writer: Writer) -> Field:
    rng = writer.rng
    layouts = (*rng.choice((_DAY_FIRST, _MONTH_FIRST)), *_PLAIN_DATES)
    usual = rng.choice(rng.choice((layouts, _DATES)))
    mixing = rng.choice((0, 0, 0, 0.7)) if usual in layouts else 0
    clock = rng.choice("   T") + rng.choice(_TIMES[:4]) if writer.chance(0.25) else ""
    wanted = [*rng.sample(_DATES, 3), *rng.sample(_DATE_PARTS, 3)]
    if clock:
        wanted += [rng.choice(_TIMES[:2]), f"{rng.choice(_DATES)} {rng.choice(_TIMES[3:])}"]
    language = rng.choice(list(LANGUAGES)) if writer.chance(0.08) else "English"
    first_year, years = rng.choice(((1945, 90), (1945, 90), (2015, 10), (2024, 1)))
    slot, later = _slot(writer), datetime.timedelta(days=rng.choice((1, 7, 14, 30, -1)))
    is_shifted, is_serial = writer.chance(0.1), writer.chance(0.02)

    def draw() -> Value:
        when = _moment(writer, first_year, years)
        layout = rng.choice(layouts) if writer.chance(mixing) else usual
        value = {pattern: write_pattern(pattern, when, language) for pattern in wanted}
        text = write_pattern(layout + clock, when, language)
        if is_serial:
            return value | {"text": str((when - datetime.datetime(1899, 12, 30)).days)}
        if is_shifted:
            value["later"] = write_pattern(usual, when + later, language)
        if clock:
            value["slot"] = slot.apply(text) or ""
        return value | {"text": text}

    return draw


def timestamp(writer: Writer) -> Field:
    """A time with its offset from UTC, which most rows share."""
    rng = writer.rng
    usual = "{YYYY}-{MM}-{DD}" + rng.choice("T ") + "{HH}:{mm}:{ss}"
    offsets, minutes = rng.sample(range(-9, 10), 3), rng.choice((":00", "00"))
    wanted = (usual, usual + "Z", "{HH}:{mm}")

    def draw() -> Value:
        when, (hours,) = _moment(writer, 2015, 10), rng.choices(offsets, (7, 2, 1))
        in_utc = when - datetime.timedelta(hours=hours)
        local = write_pattern(usual, when, "English")
        value = {pattern: write_pattern(pattern, in_utc, "English") for pattern in wanted}
        return value | {"local": local, "text": f"{local}{hours:+03}{minutes}"}

    return draw


def _rounded_down(writer: Writer) -> Moment:
    rng = writer.rng
    multiple = rng.choice((5, 10, 15, 15, 20, 30, 30, 30, 60, 60, 60, 120, 120, 180, 240)) * MINUTE
    origin = (
        multiple // 2 if multiple in (30 * MINUTE, HOUR, 2 * HOUR) and writer.chance(0.25) else 0
    )
    layouts = [*_TIMES, "{h}:{mm}{A}"]
    if multiple % HOUR == origin % HOUR == 0:
        layouts += ["{h}{A}", "{h}{A}", "{h} {a}", "{H}", "{H}", "{HH}"]
    return Moment(rng.choice(layouts), multiple=multiple, direction="down", origin=origin)


def _slot(writer: Writer) -> Band:
    """A range of times: end to end, stopping just short of the next, or with a margin."""
    start = _rounded_down(writer)
    tick = 1 if "ss" in start.pattern else MINUTE if "mm" in start.pattern else HOUR
    before, after = 0, start.multiple
    if writer.chance(0.25) and tick < start.multiple:
        after -= tick
    elif writer.chance(0.15):
        margins = (0, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE) if tick < HOUR else (0, HOUR)
        before, after = -writer.rng.choice(margins), after + writer.rng.choice(margins)
    low, high = (dataclasses.replace(start, shift=shift) for shift in (before, after))
    return Band(low, writer.rng.choice(_DASHES), high)


def time(writer: Writer) -> Field:
    rng = writer.rng
    usual = rng.choice((*_TIMES, "{HH}:{mm}:{ss}", "{H}{mm}"))
    direction = rng.choice(("nearest", "nearest", "down", "down", "up"))
    wanted: dict[str, Moment | Band] = {
        "reworded": Moment(rng.choice(_TIMES)),
        "part": Moment(rng.choice(_TIME_PARTS)),
        "rounded": dataclasses.replace(_rounded_down(writer), direction=direction, origin=0),
        "slot's start": _rounded_down(writer),
        "slot": _slot(writer),
        "another slot": _slot(writer),
    }
    if writer.chance(0.4):
        wanted["elsewhere"] = Moment(usual, shift=rng.choice((-8, -5, -1, 1, 2, 3)) * HOUR)

    def draw() -> Value:
        text = write_pattern(usual, _moment(writer, 2000, 1), "English")
        return {name: step.apply(text) or "" for name, step in wanted.items()} | {"text": text}

    return draw
