"""Jobs of arithmetic, many of which no rule does, on all their rows or on some. See `lookups`."""

import datetime
import operator
from decimal import Decimal

from l3_jax.edits.language.rules import Example
from l3_jax.edits.language.steps.numbers import Number, plain
from l3_jax.edits.training.generator.lookups import Job
from l3_jax.edits.training.generator.words import Writer

_FACTORS = ("1", "1", "1", "2.54", "0.3048", "1.609344", "0.45359237", "3.28084", "0.001", "1.8")
_SCALES = (
    {"": 1, "K": 10**3, "M": 10**6, "B": 10**9, "k": 10**3},
    {" g": 1, " kg": 1000, " t": 10**6, " lb": 454},
    {"KB": 1, "MB": 1024, "GB": 1024**2},
    {" min": 1, " h": 60, " d": 1440},
    {"mm": 1, "cm": 10, "m": 1000, '"': 25},
    {"": 100, "%": 1},
)
_NEGATIVES = ("-{}", "({})", "{}-", "{} CR", "minus {}", "▼{}")


def amount(writer: Writer, most_digits: int, places: int) -> Decimal:
    """A number with up to so many digits before its point, and so many after it."""
    return Decimal(f"{writer.digits(1, most_digits)}.{writer.digits(places) if places else ''}")


def two_numbers(writer: Writer) -> Job:
    """A sum, product or the like, of two columns or within one. The second often repeats."""
    rng = writer.rng
    mark, combine = rng.choice(
        (
            *(("/", operator.truediv), (" x ", operator.mul)) * 2,
            *(("+", operator.add), (" - ", operator.sub), (", ", max), (" ", min)),
        )
    )
    digits, places = rng.randint(1, 3), rng.choice((0, 0, 2))
    seconds = [amount(writer, rng.randint(1, digits), 0) for _ in range(rng.choice((2, 3, 20)))]
    style = rng.choice((Number(decimals=2), Number(decimals=4, trimmed=True)))
    is_one_cell = writer.chance(0.4)

    def draw() -> Example:
        pair = amount(writer, digits, places), rng.choice(seconds)
        cells = tuple(map(str, pair))
        return Example((mark.join(cells),) if is_one_cell else cells, style.write(combine(*pair)))

    return draw


def conversion(writer: Writer) -> Job:
    """A factor that few rows do not settle, or a result to so many significant digits."""
    rng = writer.rng
    factor = Decimal(rng.choice((*_FACTORS, *[f"{rng.randint(0, 9)}.{writer.digits(6)}"] * 5)))
    digits, places = rng.randint(1, 4), rng.choice((0, 0, 1, 3) if factor != 1 else (3, 4))
    layout = rng.choice((f".{rng.randint(2, 6)}g",) * 4 + (".2e", ".2f", ".2f"))
    before, after = (f" {writer.word()}", f" {writer.word()}") if writer.chance(0.5) else ("", "")

    def draw() -> Example:
        number = amount(writer, digits, places)
        return Example((f"{number}{before}",), f"{float(number * factor):{layout}}{after}")

    return draw


def mixed_units(writer: Writer) -> Job:
    """Amounts to put in one unit. Most are in the same one."""
    rng = writer.rng
    scales = rng.choice(_SCALES)
    units = rng.sample(list(scales), len(scales))
    decay = rng.choice((0.2, 0.5, 1))
    weights = [decay**rank for rank in range(len(units))]
    currency = rng.choice(("", "", "$"))

    def draw() -> Example:
        (unit,), number = rng.choices(units, weights), amount(writer, 3, rng.choice((0, 0, 1)))
        return Example((f"{currency}{number}{unit}",), plain(number * scales[unit]))

    return draw


def shortened(writer: Writer) -> Job:
    """A number in the unit that suits its size, or in another base."""
    rng = writer.rng
    fewest = rng.randint(1, 6)
    most = fewest + rng.randint(1, 4)
    step, units = rng.choice(((1000, " KMBT"), (1024, " KMGT"), (60, "smh")))
    style, base = Number(decimals=rng.choice((0, 1))), rng.choice(("", "", "", "X", "o", "b"))

    def draw() -> Example:
        number = int(writer.digits(fewest, most))
        power = max(power for power in range(len(units)) if step**power <= number)
        short = style.write(Decimal(number) / step**power) + units[power]
        return Example((str(number),), format(number, base) if base else short)

    return draw


def signed(writer: Writer) -> Job:
    """Amounts, a few of which are negative, in a notation of their own."""
    rng = writer.rng
    negative, rate = rng.choice(_NEGATIVES), rng.choice((0.1, 0.25))
    layout, style = rng.choice(("{}", "${}", "{} EUR")), Number(thousands=rng.choice(("", ",")))
    factor, wanted = rng.choice((1, 1, 2, 100)), Number(decimals=rng.choice((0, 1, 2)))

    def draw() -> Example:
        number = amount(writer, 5, 2)
        text = layout.format(style.write(number))
        if writer.chance(rate):
            return Example((negative.format(text),), wanted.write(-factor * number))
        return Example((text,), wanted.write(factor * number))

    return draw


def tiered(writer: Writer) -> Job:
    """A rate that changes with the amount, or a result with a ceiling."""
    rng = writer.rng
    digits, places = rng.randint(2, 4), rng.choice((0, 2))
    bound = max(amount(writer, digits, 0) for _ in range(3))
    rate, other_rate = map(Decimal, rng.sample(("1", "0.9", "1.2", "0.1", "2", "0.5"), 2))
    is_capped, style = writer.chance(0.4), Number(decimals=places or None)

    def draw() -> Example:
        number = amount(writer, digits, places)
        above = bound * rate if is_capped else number * other_rate
        return Example((str(number),), style.write(above if number > bound else number * rate))

    return draw


def two_moments(writer: Writer) -> Job:
    """The days between two dates, or a time that a second value moves."""
    rng = writer.rng
    is_span, is_one_cell = writer.chance(0.4), writer.chance(0.4)
    layout = rng.choice(("%Y-%m-%d", "%d/%m/%Y") if is_span else ("%H:%M", "%Y-%m-%d %H:%M"))
    zones = [
        (rng.choice((writer.letters(3), f"{hours:+03}00", writer.word())), hours)
        for hours in rng.sample(range(-9, 10), 3)
    ]

    def draw() -> Example:
        start = datetime.datetime(2024, 1, 1) + datetime.timedelta(minutes=rng.randrange(500_000))
        if is_span:
            days = rng.randint(1, 20)
            second, output = f"{start + datetime.timedelta(days=days):{layout}}", str(days)
        else:
            ((second, hours),) = rng.choices(zones, (7, 2, 1))
            output = f"{start - datetime.timedelta(hours=hours):{layout}}"
        cells = f"{start:{layout}}", second
        return Example((" ".join(cells),) if is_one_cell else cells, output)

    return draw
