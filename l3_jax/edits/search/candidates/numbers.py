"""Pieces that compute with a number of a column, or write it in another style."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from l3_jax.edits.language.number_reading import read_lone_number, read_number
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.steps.numbers import Number, plain
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import DIGITS, NUMBER
from l3_jax.edits.search.candidates.bands import Rounding, add_bands
from l3_jax.edits.search.candidates.pool import Pool, Values
from l3_jax.edits.search.candidates.texts import paddings

Amounts = tuple[Decimal, ...]  # one for each example
_FIGURES = re.compile(r"\.?\d+(?:[.,'’ \u00a0\u202f]\d+)*")
_POWERS = [Decimal(10) ** power for power in (1, 2, 3, 4, 6, 9)]
_FACTORS = [Decimal(factor) for factor in (12, 24, 60, 3600, 1024, 1024**2)]
_ONE, _SIXTY, _HOUR = Decimal(1), Decimal(60), Decimal(3600)
# The hours, minutes and seconds of a count of seconds; the last two of a count of minutes.
CLOCK_PARTS = (
    Number(divisor=_HOUR, multiple=_ONE, direction="down"),
    Number(modulus=_HOUR, divisor=_SIXTY, multiple=_ONE, direction="down"),
    Number(divisor=_SIXTY, multiple=_ONE, direction="down"),
    Number(modulus=_SIXTY),
)
_MULTIPLES = [
    Decimal(multiple)
    for multiples in (
        "0.0001 0.001 0.01 0.02 0.05 0.1 0.2 0.25 0.5 1 2 5 10 15 20 25 30 50",
        "100 200 250 500 1000 5000 10000 100000 1000000",
    )
    for multiple in multiples.split()
]
_STYLE_FIELDS = (
    "significant",
    "decimals",
    "trimmed",
    "fewest_decimals",
    "digits",
    "thousands",
    "point",
    "ordinal",
)
_MOST_FITTED_DIGITS = 10
_SPARE_DIGITS = 3  # that the outputs must have, beyond those of a constant that is fitted to them


def _usual_arithmetic(values: Amounts) -> Iterator[Number]:
    yield Number()
    for factor in (*_POWERS, *_FACTORS):
        yield Number(times=factor)
        yield Number(divisor=factor)
        if factor in _POWERS or factor in (12, 60):
            yield Number(divisor=factor, multiple=Decimal(1), direction="down")
    yield from (Number(modulus=Decimal(modulus)) for modulus in (12, 60))
    yield from (*CLOCK_PARTS, Number(modulus=_ONE, times=_SIXTY))  # the last, of hours
    largest = max(Decimal(1), *(10 * abs(value) for value in values))
    for multiple in itertools.takewhile(lambda size: size <= largest, _MULTIPLES):
        for direction in ("nearest", "down", "up"):
            yield Number(multiple=multiple, direction=direction)
        if min(values) < 0 or multiple in (1, Decimal("0.1"), Decimal("0.01")):
            yield Number(multiple=multiple, direction="toward zero")
        if min(values) < 0:
            yield Number(multiple=multiple, direction="away from zero")


def _band_ends(values: Amounts, written: set[Decimal]) -> Iterator[Number]:
    """A rounding and then a small step, as for either end of 41-50, or a price that ends in .99."""
    for multiple, direction in itertools.product(_MULTIPLES, ("down", "up", "nearest")):
        if not Decimal("0.1") <= multiple <= 10 * max(map(abs, values)):
            continue
        rounding = Number(multiple=multiple, direction=direction)
        rounded = rounding.compute(values[0])
        for target in sorted(written)[:8]:
            plus = (-target if values[0] < 0 else target) - rounded
            inwards = -plus if direction == "up" else plus
            is_usual = direction != "nearest" and multiple - inwards in (0, 1, Decimal("0.01"))
            if direction == "nearest":
                is_borne_out = len(values) > 2 and 2 * abs(plus) == multiple
            else:
                is_borne_out = len(values) > 2 and abs(plus) <= multiple
            if plus and (is_borne_out or (is_usual and multiple >= 1)):
                yield dataclasses.replace(rounding, plus=Decimal(plain(plus)))


def _fitted_arithmetic(
    values: Amounts, written: Sequence[set[Decimal]], output: str
) -> Iterator[Number]:
    """Sums and products with a short constant, which the other examples must bear out."""
    if len(set(values)) < 2:
        return
    value, targets = max(zip(values, written, strict=True), key=lambda pair: abs(pair[0]))
    lengths = ([len(size.normalize().as_tuple().digits) for size in sizes] for sizes in written)
    is_alone = (
        len(_FIGURES.findall(output)) == 1
    )  # among several numbers, the longest may be another one
    spare = sum(map(max, lengths)) - _SPARE_DIGITS if is_alone else 0
    for target in sorted(targets)[:6]:
        if not target or target == abs(value):
            continue
        yield Number(plus=Decimal(plain(target - value)))
        for digits in range(1, min(max(spare, 1), _MOST_FITTED_DIGITS) + 1):
            times, divisor = (
                Decimal(plain(Decimal(f"{abs(ratio):.{digits}g}")))
                for ratio in (target / value, value / target)
            )
            if times.normalize().as_tuple().digits == (1,):
                continue
            for step in (Number(times=times), Number(divisor=divisor)):
                if step.divisor >= 1 and (spare > 0 or abs(step.compute(value)) == target):
                    yield step


@functools.lru_cache(maxsize=256)
def _written_numbers(output: str) -> set[Decimal]:
    """Every size of number that a stretch of the output can be read as."""
    texts = [
        *_FIGURES.findall(output),
        *re.findall(r"\d+(?:\.\d+)?", output),
        *re.findall(r"\d+", output),
    ]
    readings = {read_number(text, comma) for text in texts for comma in (False, True)}
    return {reading for reading in readings if reading is not None and reading.adjusted() < 25}


def _significant_digits(outputs: Sequence[str]) -> list[int]:
    """The most that an output has, if each is one number and their decimals differ in length."""
    numbers = [re.findall(r"(\d[\d,]*)(?:\.(\d+))?", output) for output in outputs]
    if any(len(found) != 1 for found in numbers):
        return []
    parts = [found[0] for found in numbers]
    if len({len(fraction) for _, fraction in parts}) == 1:
        return []
    return [max(len((whole + fraction).replace(",", "").lstrip("0")) for whole, fraction in parts)]


def _has_needless_zeros(texts: Sequence[str]) -> bool:
    return any(re.search(r"[.,]\d*0(?!\d)", text) for text in texts)


@functools.lru_cache(maxsize=16)
def _styles(outputs: Values, has_needless_zeros: bool) -> list[Number]:
    """The ways of writing a number that the outputs suggest."""
    text = "\n".join(outputs)
    decimals = {len(run) for run in re.findall(r"(?<=[.,])\d+", outputs[0])}
    padded = {len(run) for run in re.findall(r"(?<=\.)\d*0(?!\d)", text)}
    widths = {len(run) for run in re.findall(r"(?<![\d.,])0\d+", text)}
    widths |= {0} if re.search(r"(?<![\w.])\.\d", text) else set()
    separators = set(re.findall(r"\d([.,'’ \u00a0\u202f])\d{3}(?!\d)", text))
    widths |= {2} if re.search(r"\d:\d\d", text) else set()
    lengths = {len("".join(re.findall(r"(?<=\d\.)\d+", output)[:1])) for output in outputs}
    at_most = [max(lengths)] if len(lengths) > 1 and not padded else []
    options = itertools.product(
        [
            *(Number(decimals=count) for count in (None, 0, *sorted(decimals)[:3])),
            *(Number(significant=count) for count in _significant_digits(outputs)),
            *([Number(trimmed=True)] if has_needless_zeros else []),
            *(Number(decimals=count, trimmed=True) for count in at_most),
            *(Number(fewest_decimals=count) for count in sorted(padded)[:1]),
            *([Number(ordinal=True)] if re.search(r"\d(st|nd|rd|th)", outputs[0]) else []),
        ],
        [1, *sorted(widths)[:2]],
        ["", *sorted(separators)],
        [".", ","] if re.search(r"\d,\d", text) else ["."],
    )
    return [
        dataclasses.replace(style, digits=digits, thousands=thousands, point=point)
        for style, digits, thousands, point in options
        if thousands != point and not (style.decimals == 0 and point == ",")
    ]


def _sources(column: int, cells: Sequence[str]) -> dict[Amounts, list[tuple[Extract, bool]]]:
    """Where a number may be, and whether it has a decimal comma; by what is read there."""
    places = [(Extract(column), False)]
    if any(re.search(r"\d[,.]\d", cell) for cell in cells):
        places.append((Extract(column), True))
    for unit, index in itertools.product((NUMBER, DIGITS), (1, 2, 3, 4, -1, -2, -3)):
        places.append((Extract(column, (nth(unit, index),)), False))
    sources: dict[Amounts, list[tuple[Extract, bool]]] = {}
    for source, comma in places:
        texts = [source._replace(column=0).apply((cell,)) or "" for cell in cells]
        readings = [read_lone_number(text, comma) for text in texts]
        values = tuple(reading for reading in readings if reading is not None)
        if len(values) == len(cells) and all(abs(value.adjusted()) < 20 for value in values):
            sources.setdefault(values, []).append((source, comma))
    return sources


def add_numbers(pool: Pool, column: int, cells: Sequence[str]) -> None:
    """Adds a column's number pieces."""
    written = [_written_numbers(output) for output in pool.outputs]
    if not all(written):
        return
    styles = _styles(pool.outputs, _has_needless_zeros(cells))
    roundings = []
    sources = _sources(column, cells)
    for place, (values, alike) in enumerate(sources.items()):
        # Among the many numbers of a code or a date, some sum always fits by chance.
        is_main = place < 2 or len(values) > 2
        arithmetic = [*_usual_arithmetic(values)]
        if is_main:
            arithmetic += [
                *_band_ends(values, written[0]),
                *_fitted_arithmetic(values, written, pool.outputs[0]),
            ]
        for sum_ in dict.fromkeys(arithmetic):
            for step, shown in _written_results(sum_, values, written, styles, pool.outputs):
                for source, comma in alike:
                    step = dataclasses.replace(step, decimal_comma=comma)
                    pool.add_exact(shown, [source], (step,))
                    roundings.append(Rounding(source, step, shown))
                    for padding in paddings(shown, pool.outputs, fills=" "):
                        pool.add_exact(tuple(map(padding.apply, shown)), [source], (step, padding))
    add_bands(pool, roundings)


def lone_numbers(texts: Sequence[str]) -> list[Decimal] | None:
    """Each text's number, if each has just one."""
    runs = [_FIGURES.findall(text) for text in texts]
    numbers = [read_number(text) or read_number(text, True) or Decimal(0) for text in texts]
    are_sane = all(abs(number.adjusted()) < 25 for number in numbers)
    return numbers if are_sane and all(len(found) == 1 for found in runs) else None


@functools.lru_cache(maxsize=256)
def _tolerances(output: str) -> list[tuple[float, float]]:
    """The numbers that an output may show, each with its last place."""
    numbers = _written_numbers(output)
    return [(float(number), 10.0 ** min(int(number.as_tuple().exponent), 0)) for number in numbers]


def may_show(pool: Pool, result: float, example: int = 0) -> bool:
    """A quick test of whether an example's output has a result, rounded in some way."""
    size, shown = abs(result), _tolerances(pool.outputs[example])
    return any(abs(size - number) < place + 1e-12 * number for number, place in shown)


def add_computed(pool: Pool, source: Extract, more: Sequence[Number] = ()) -> None:
    """Adds a number that a construct works out, as it is and after each of `more`, in any style."""
    written = [_written_numbers(output) for output in pool.outputs]
    texts = pool.texts_of(source) if all(written) else ()
    values = tuple(value for text in texts if (value := read_lone_number(text)) is not None)
    if not texts or len(values) < len(texts) or any(abs(v.adjusted()) > 24 for v in values):
        return
    styles = _styles(pool.outputs, _has_needless_zeros(texts))
    to_whole = [Number(multiple=_ONE, direction=way) for way in ("down", "up")]
    for arithmetic in (Number(), *more, *(to_whole if len(values) > 1 else ())):
        for step, shown in _written_results(arithmetic, values, written, styles, pool.outputs):
            if arithmetic == Number() or set(shown) - {"0", "00"}:
                pool.add_exact(
                    shown, [source], () if step == Number() and shown == texts else (step,)
                )


def _written_results(
    arithmetic: Number,
    values: Amounts,
    written: Sequence[set[Decimal]],
    styles: Sequence[Number],
    outputs: Sequence[str],
) -> Iterator[tuple[Number, Values]]:
    """The arithmetic in each style in which every output shows its result; and those texts."""
    results = []
    for value, targets in zip(values, written, strict=True):
        results.append(arithmetic.compute(value))
        if not _is_near(results[-1], targets, arithmetic):
            return
    if arithmetic != Number() and tuple(results) == values:
        return
    for style in styles:
        if style.write(results[0]) not in outputs[0] or _is_needless(arithmetic, style):
            continue
        shown = tuple(map(style.write, results))
        if all(map(_stands_alone, shown, outputs)):
            only_rounds = style.significant or (style.trimmed and style.decimals is not None)
            rounding = Number(significant=style.significant, decimals=style.decimals)
            if only_rounds and all(Decimal(rounding.write(value)) == value for value in results):
                continue  # no example needs it
            look = {name: getattr(style, name) for name in _STYLE_FIELDS}
            yield dataclasses.replace(arithmetic, **look), shown


def _is_near(result: Decimal, written: set[Decimal], arithmetic: Number) -> bool:
    """Whether the output may show the result, once its style has rounded it."""
    size = abs(result)
    if size in written or arithmetic.multiple is not None:
        return size in written
    is_plain = arithmetic == Number()
    return any((target or is_plain) and 2 * abs(size - target) <= 1 for target in written)


def _is_needless(arithmetic: Number, style: Number) -> bool:
    """Whether the style does again what the arithmetic has done."""
    if style.significant:
        return arithmetic.multiple is not None
    if style.trimmed:
        return arithmetic != Number() and (
            style.decimals is None or arithmetic.multiple is not None
        )
    if style.decimals is None or arithmetic.direction != "nearest" or arithmetic.plus:
        return False
    return arithmetic.multiple == Decimal(1).scaleb(-style.decimals)


def _stands_alone(number: str, output: str) -> bool:
    """Whether the number occurs in the output, other than inside a longer run of digits."""
    start = output.find(number)
    while start >= 0:
        end = start + len(number)
        if not output[max(start - 1, 0) : start].isdigit() and not output[end : end + 1].isdigit():
            return True
        start = output.find(number, start + 1)
    return False
