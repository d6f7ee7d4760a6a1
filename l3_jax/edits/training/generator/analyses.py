"""Jobs that the declared constructs do, each beside near misses that none does. See `lookups`."""

import datetime
import zoneinfo
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

import babel

from l3_jax.edits.language.rules import Example
from l3_jax.edits.language.steps.encodings import Encoding
from l3_jax.edits.language.steps.measures import InUnit
from l3_jax.edits.language.steps.notations import Notation
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.training.generator import text_fields
from l3_jax.edits.training.generator.lookups import Job
from l3_jax.edits.training.generator.sums import amount
from l3_jax.edits.training.generator.words import Writer

# The last five are beyond any rule.
_FORMULAS: tuple[Callable[[Decimal, Decimal, Decimal], Decimal], ...] = (
    *[lambda a, b, c: a * b] * 3,
    *[lambda a, b, c: a + b, lambda a, b, c: a - b, lambda a, b, c: a / b] * 2,
    *[lambda a, b, c: a + b + c] * 2,
    lambda a, b, c: a * b + c,
    lambda a, b, c: a * b * Decimal("1.2"),
    lambda a, b, c: a * b * c,
    lambda a, b, c: (a - b) * c,
    lambda a, b, c: a * (100 - c) / 100,
    lambda a, b, c: a * b * (100 + c) / 100,
    lambda a, b, c: 100 * (b - a) / a,
    lambda a, b, c: 100 * a / b,
    lambda a, b, c: (a + b + c) / 3,
    lambda a, b, c: max(a, b, c),
    lambda a, b, c: abs(a - b),
    lambda a, b, c: max(a - b, Decimal(0)),
    lambda a, b, c: a % b,
    lambda a, b, c: a * b + (c if a < b else 0),
    lambda a, b, c: min(a + b, 2 * a),
    lambda a, b, c: a / (b + c),
)
_CONVERSIONS = (
    *(("miles", "kilometres"), ("kilometres", "miles"), ("inches", "centimetres")),
    *(("pounds", "kilograms"), ("kilograms", "pounds"), ("metres", "feet"), ("gallons", "litres")),
    *(("celsius", "fahrenheit"), ("fahrenheit", "celsius"), ("acres", "hectares")),
)
_NOTATIONS = ("hexadecimal",) * 2 + ("binary", "octal", "Roman numerals", "words", "a character")
_ZONES = ("UTC", "UTC", "America/New_York", "Europe/Paris", "Asia/Tokyo", "America/Los_Angeles")


def formula(writer: Writer) -> Job:
    """A result of three columns of numbers, of which it may need only two, beside a name."""
    rng = writer.rng
    compute, order = rng.choice(_FORMULAS), rng.sample(range(3), 3)
    sizes = [
        (rng.randint(1, 4), rng.choice((0, 2))),
        (rng.randint(1, 3), 0),
        (rng.randint(1, 2), 0),
    ]
    style = rng.choice(
        (Number(decimals=2),) * 3 + (Number(decimals=2, trimmed=True), Number(decimals=1))
    )
    layout = rng.choice(("{}", "{}", "{}", "${}", "{}%"))
    name = text_fields.person(writer) if writer.chance(0.4) else None

    def draw() -> Example:
        numbers = [amount(writer, digits, places) for digits, places in sizes]
        cells = [*([name()["text"]] if name else []), *(str(numbers[place]) for place in order)]
        return Example(tuple(cells), layout.format(style.write(compute(*numbers))))

    return draw


def in_other_unit(writer: Writer) -> Job:
    """A measurement in another unit, or a duration from or into its parts."""
    rng = writer.rng
    source, target = rng.choice(_CONVERSIONS)
    style = rng.choice((*(Number(decimals=n) for n in (1, 2, 2)), Number(significant=6)))
    before, after = rng.choice((("", ""), (f" {source}", f" {target}"), (f" {source}", "")))
    kind = rng.choice(("unit", "unit", "from parts", "into parts"))
    layout = rng.choice(("{}h {}m", "{}:{:02}", "{} hr {} min", "{}h{:02}m"))

    def draw() -> Example:
        number, minutes = amount(writer, 3, rng.choice((0, 1))), rng.randint(5, 600)
        parts = layout.format(*divmod(minutes, 60))
        if kind == "from parts":
            return Example((parts.removeprefix("0h ").removesuffix(" 0m"),), str(minutes))
        if kind == "into parts":
            return Example((str(minutes),), parts)
        converted = style.apply(InUnit(target, source).apply(str(number)) or "")
        return Example((f"{number}{before}",), f"{converted}{after}")

    return draw


def in_other_notation(writer: Writer) -> Job:
    """From or into a base, numerals, words or a fraction."""
    rng = writer.rng
    name, is_read, most = rng.choice(_NOTATIONS), writer.chance(0.5), rng.choice((99, 999, 3999))
    is_fraction = writer.chance(0.2)

    def draw() -> Example:
        number = str(rng.randint(65, 122) if name == "a character" else rng.randint(1, most))
        text = Notation("", name).apply(number) or ""
        if is_fraction:
            fraction = Fraction(rng.randint(1, 30), rng.choice((2, 4, 5, 8, 10)))
            number, text = f"{float(fraction):g}", str(fraction)
        return Example((text,), number) if is_read else Example((number,), text)

    return draw


def encoded(writer: Writer) -> Job:
    """A phrase into an encoding, or out of it."""
    name = writer.rng.choice(("a URL", "a URL", "a form", "HTML", "base 64", "bytes"))
    is_decoded = writer.chance(0.6)

    def draw() -> Example:
        text = writer.rng.choice((" ", " & ", "/", " <", ": ")).join(writer.phrase(2, 3).split())
        code = Encoding(name, decodes=False).apply(text) or ""
        return Example((code,), text) if is_decoded else Example((text,), code)

    return draw


def known_names(writer: Writer) -> Job:
    """The code of a country, a language or a currency, or the name of such a code."""
    rng, english = writer.rng, babel.Locale("en")
    names = rng.choice(
        (
            [(code, name) for code, name in english.territories.items() if code.isalpha()],
            [(code, name) for code, name in english.languages.items() if len(code) == 2],
            [(c, english.currencies[c]) for c in "USD EUR GBP JPY CHF CAD AUD INR BRL SEK".split()],
        )
    )
    is_named, layout = writer.chance(0.6), rng.choice(("{}", "{}", "{}", "{word}, {}"))

    def draw() -> Example:
        code, name = rng.choice(names)
        word = writer.name()
        given, wanted = (layout.format(text, word=word) for text in (name, code))
        return Example((given,), wanted) if is_named else Example((wanted,), given)

    return draw


def named_parts(writer: Writer) -> Job:
    """A part of a link, or one value of several that have keys, in any order."""
    rng = writer.rng
    keys = [writer.letters(2, 6, "abcdeghiklmnorstu") for _ in range(4)]
    pair, gap = rng.choice((("{}={}", " "), ("{}={}", ";"), ("{}: {}", ", "), ('"{}": "{}"', ", ")))
    wanted = rng.choice(("host", "domain", "path", "parameter", "value", "value"))

    def draw() -> Example:
        values = {key: rng.choice((writer.word(), writer.digits(1, 4))) for key in keys}
        present = [keys[0], *rng.sample(keys[1:], rng.randint(0, 3))]
        rng.shuffle(present)
        if wanted == "value":
            text = gap.join(pair.format(key, values[key]) for key in present)
            return Example((text,), values[keys[0]])
        domain = ".".join(
            [*(writer.letters(3, 7, "abdeilmnor") for _ in range(rng.choice((1, 1, 2)))), "com"]
        )
        host = rng.choice(("", "www.")) + domain
        path = "".join(f"/{writer.word()}" for _ in range(rng.randint(wanted == "path", 2)))
        query = "?" + "&".join(f"{key}={values[key]}" for key in present)
        ending = query if wanted == "parameter" or writer.chance(0.4) else ""
        scheme, port = rng.choice(("http", "https")), rng.choice(("", "", "", ":8080"))
        link = f"{scheme}://{host}{port}{path}{ending}"
        parts = {"host": host, "domain": domain, "path": path, "parameter": values[keys[0]]}
        return Example((link,), parts[wanted])

    return draw


def gaps_and_words(writer: Writer) -> Job:
    """The first of three cells that is filled in, all of those, or a word for its short form."""
    rng = writer.rng
    field = rng.choice((text_fields.phone, text_fields.email, text_fields.place))(writer)
    kind, joiner = rng.choice(("first", "first", "all", "word")), rng.choice((" ", ", "))
    long = writer.word() + writer.word()

    def draw() -> Example:
        if kind == "word":
            words = [writer.word(), rng.choice((long[:2] + writer.word(), writer.word())), long[:2]]
            rng.shuffle(words)
            replaced = (long if word == long[:2] else word for word in words)
            return Example((" ".join(words),), " ".join(replaced))
        cells = tuple(field()["text"] if writer.chance(0.6) else "" for _ in range(3))
        filled = list(filter(None, cells))
        return Example(cells, joiner.join(filled[: 1 if kind == "first" else None]))

    return draw


def two_times(writer: Writer) -> Job:
    """The time between two moments, a date some days on, or a moment in another zone."""
    rng = writer.rng
    kind = rng.choice(("days", "hours", "years", "later", "zone"))
    day = rng.choice(("%Y-%m-%d", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"))
    clock = rng.choice(("%H:%M", "%I:%M %p", f"{day} %H:%M"))
    source, target = map(zoneinfo.ZoneInfo, rng.sample(_ZONES, 2))

    def draw() -> Example:
        start = datetime.datetime(2024, 1, 1) + datetime.timedelta(
            minutes=15 * rng.randrange(35_000)
        )
        count = rng.randint(1, 45)
        if kind == "hours":
            end = start + datetime.timedelta(minutes=15 * count)
            return Example((f"{start:{clock}}", f"{end:{clock}}"), f"{count / 4:g}")
        if kind == "zone":
            moved = start.replace(tzinfo=source).astimezone(target)
            return Example((f"{start:%Y-%m-%d %H:%M}",), f"{moved:%Y-%m-%d %H:%M}")
        if kind == "years":
            born = start - datetime.timedelta(days=365.25 * count + rng.randint(5, 360))
            return Example((f"{born:{day}}", f"{start:{day}}"), str(count))
        first, last = f"{start:{day}}", f"{start + datetime.timedelta(days=count):{day}}"
        return (
            Example((first, last), str(count))
            if kind == "days"
            else Example((first, str(count)), last)
        )

    return draw
