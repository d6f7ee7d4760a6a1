"""Amounts in another unit: "5 ft 11 in" in centimetres, "1h 30m" in minutes, "$1.2M" in full."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

from l3_jax.edits.language.cells import Cell, moment_of
from l3_jax.edits.language.number_reading import number_spans, read_number
from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots
from l3_jax.edits.language.steps.numbers import exactly, plain, ratio

# For each dimension, its units: the plural and other spellings, and then the size. A size is a
# number or a name in scipy.constants, perhaps times a number. A plural is also read without its s.
UNITS = {
    "count": "ones=1; thousands|k=1e3; millions|m|mm|mn|mil=1e6; billions|b|bn=1e9; "
    "trillions|t|tn=1e12",
    "time": "milliseconds|ms=1e-3; seconds|secs|s=1; minutes|mins|m=minute; hours|hrs|h=hour; "
    "days|d=day; weeks|wks|w=week; years|yrs|y=year",
    "length": "millimetres|millimeters|mm=1e-3; centimetres|centimeters|cm=1e-2; "
    "metres|meters|m=1; kilometres|kilometers|kms=1e3; "
    "inches|inch|in|\"|″|''=inch; feet|foot|ft|'|′=foot; "
    "yards|yds=yard; miles|mi=mile; nautical miles|nmi=nautical_mile",
    "mass": "milligrams|mg=1e-6; grams|g=gram; kilograms|kilos|kgs=1; tonnes|t=metric_ton; "
    "ounces|oz=ounce; pounds|lbs=pound; stones|st=stone; short tons|tons=short_ton",
    "volume": "millilitres|milliliters|ml=1e-6; centilitres|cl=1e-5; litres|liters|l=liter; "
    "cubic metres|cubic meters|m3|m³=1; fluid ounces|fl oz|oz=fluid_ounce; cups=fluid_ounce*8; "
    "pints|pt=gallon*0.125; quarts|qt=gallon*0.25; gallons|gal=gallon; "
    "tablespoons|tbsp=fluid_ounce*0.5; imperial gallons=gallon_imp; barrels|bbl=barrel",
    "area": "square metres|square meters|sq m|sqm|m2|m²=1; hectares|ha=hectare; acres|ac=acre; "
    "square kilometres|square kilometers|sq km|km2|km²=1e6; square miles|sq mi=acre*640; "
    "square feet|sq ft|sqft|ft2|ft²=foot*0.3048",
    "speed": "metres per second|m/s=1; kilometres per hour|km/h|kph|kmh=kmh; "
    "miles per hour|mph=mph; knots|kn=knot",
    "pressure": "pascals|pa=1; kilopascals|kpa=1e3; bars=bar; atmospheres|atm=atm; "
    "psi=psi; mmhg=mmHg",
    "energy": "joules|j=1; kilojoules|kj=1e3; calories|cal=calorie; "
    "kilocalories|kcal=calorie*1000; kilowatt hours|kwh=3.6e6; btu=Btu",
    "power": "watts|w=1; kilowatts|kw=1e3; horsepower|hp=hp",
    "angle": "radians|rad=1; degrees|deg|°=degree; arcminutes|'|′=arcmin; arcseconds|\"|″=arcsec",
    "temperature": "kelvin|k=1; celsius|°c|c=1; fahrenheit|°f|f=degree_Fahrenheit",
    "memory": "bits=0.125; bytes|b=1; kilobytes|kb|k=1e3; megabytes|mb|m=1e6; "
    "gigabytes|gb|g=1e9; terabytes|tb|t=1e12; "
    "kibibytes|kib=kibi; mebibytes|mib=mebi; gibibytes|gib=gibi; tebibytes|tib=tebi",
}
KILOS = (1000, 1024)  # the bytes that a kilobyte may have
_POWERS_OF_A_KILO = {"kilobytes": 1, "megabytes": 2, "gigabytes": 3, "terabytes": 4}
# Read only if the rule names their unit. They may be bits, mega-, a food's calories or tonnes.
TWO_MEANINGS = re.compile(r"[KMGT]b|M[Llgm]|(?i:cal|calories?|tons?)")
_ZEROS = {"celsius": Decimal("273.15"), "fahrenheit": Decimal("459.67")}  # above absolute zero
CLOCK = re.compile(r"(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?")
_SIDE_OF_A_LEDGER = re.compile(r"\b[CD]R\b")  # which of the two is negative depends on the books
_FULL = "ones"
_OF_A_CALENDAR = ("days", "weeks", "years")
_SHORT_UNIT = re.compile(r"\d ?[hs]|T\d", re.IGNORECASE)
_MAY_BE_MONTHS = re.compile(r"^P[^T]*M|\d ?(?i:y[^T]*?\d ?m\b)")
_A_UNIT_FOLLOWS = re.compile(r" ?[^\W\d_]")


def entries(dimension: str) -> Iterator[tuple[list[str], str]]:
    for entry in UNITS[dimension].split("; "):
        spellings, size = entry.split("=")
        yield spellings.split("|"), size


DIMENSIONS = {names[0]: dimension for dimension in UNITS for names, _ in entries(dimension)}
# A description may use a spelling that is no other word and no other unit.
SAID = {
    spelling: names[0]
    for dimension in reversed(UNITS)
    for names, _ in entries(dimension)
    for name in names
    for spelling in (name, name.removesuffix("s") if len(name) == 3 else name)
    if re.fullmatch("[a-z ]{2,}", spelling) and spelling not in ("in", "mm", "st", "ac", _FULL)
}
_UNIT = "|".join(sorted(SAID, key=len, reverse=True))


class _Dimension(NamedTuple):
    names: dict[str, str]  # by spelling
    pattern: re.Pattern[str]  # of a spelling, after a number


@functools.cache
def dimension_of(dimension: str) -> _Dimension:
    names = {
        spelling: spellings[0]
        for spellings, _ in entries(dimension)
        for name in spellings
        for spelling in (name, name.removesuffix("s") if len(name) > 2 else name)
    }
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return _Dimension(names, re.compile(rf"\s*({either})(?![^\W\d_]|/)", re.IGNORECASE))


@functools.cache
def _size(unit: str, kilo: int = 1024) -> Decimal:
    if unit in _POWERS_OF_A_KILO:
        return Decimal(kilo) ** _POWERS_OF_A_KILO[unit]
    size = next(size for names, size in entries(DIMENSIONS[unit]) if names[0] == unit)
    if size[0].isdigit():
        return Decimal(size)
    import scipy.constants  # only when it is needed, for a quick start

    name, _, factor = size.partition("*")
    return Decimal(f"{getattr(scipy.constants, name):.15g}") * Decimal(factor or 1)


def converted(amount: Decimal, source: str, target: str, kilo: int = 1024) -> Decimal:
    with exactly():
        absolute = (amount + _ZEROS.get(source, 0)) * _size(source, kilo)
        result = ratio(absolute, _size(target, kilo)) - _ZEROS.get(target, 0)
        return round(result, 10) if target in _ZEROS else result


def _with_true_number(cell: Cell, dimension: str) -> str:
    """The cell's value, with any unit that its format shows. A format's K or M is in the value."""
    unit = "" if dimension == "count" else re.sub(r"^\D*[\d.,]+\)?", "", cell)
    return f"{cell.number}{unit}" if cell.number else ""


@dataclasses.dataclass(frozen=True)
class InUnit(Rewriting):
    """Sums a text's amounts, each in the unit that follows it, and gives that in `target`."""

    target: str
    source: str = ""  # the unit of a lone number that has none, or of the 1 in 1:30
    kilo: int = 0  # one of KILOS, or 0 if that is not known

    WORDINGS = (
        r"(?<!rounded )(?<!round )(?<!up )(?<!down )(?:convert(?:ed)? (?:it )?)?"
        rf"(?:(?:from )?(?P<source>{_UNIT}) (?:to|into)|in|to|into) (?P<target>{_UNIT})"
        r"(?:(?: ,)? with (?P<kilo>1000|1024) bytes to (?:a|the) kilobyte)?",
        r"(?:written|write) (?:it )?(?:out )?in full",
    )
    SAMPLES = (
        "the text, converted to minutes",
        "the text, converted from miles to kilometres",
        "the text, converted to megabytes, with 1024 bytes to a kilobyte",
        "the text, written out in full",
    )
    LACK = "there is no amount in a unit of that kind, or its unit has two meanings"
    COST = 1.5
    COMPUTES = "number"

    def apply(self, text: str) -> str | None:
        amounts = self._amounts(text)
        if not amounts:
            return None
        is_open = not self.kilo and DIMENSIONS[self.target] == "memory"
        totals = {self._total(amounts, kilo) for kilo in (KILOS if is_open else [self.kilo])}
        return totals.pop() if len(totals) == 1 else None

    def _total(self, amounts: Sequence[tuple[Decimal, str]], kilo: int) -> str:
        (first, unit), *rest = amounts
        sign = -1 if first.is_signed() else 1
        total = converted(first, unit, self.target, kilo)
        total += sum(sign * converted(amount, unit, self.target, kilo) for amount, unit in rest)
        # Sizes have 15 digits, so a result is good to 13. Those of whole numbers are exact.
        return plain(Decimal(f"{total:.{max(13, total.adjusted() + 1)}g}"))

    def _amounts(self, text: str) -> list[tuple[Decimal, str]]:
        dimension = DIMENSIONS[self.target]
        if dimension == "time" and (clock := CLOCK.fullmatch(moment_of(text))):
            has_hours = clock[3] or self.source != "minutes"
            units = ("hours", "minutes", "seconds")[not has_hours :]
            return list(zip(map(Decimal, filter(None, clock.groups())), units, strict=False))
        if isinstance(text, Cell) and text.number is not None:
            text = _with_true_number(text, dimension)
        (names, pattern), spans, amounts = dimension_of(dimension), number_spans(text), []
        reached = 0
        for start, end in spans:
            if start < reached:  # the 2 of m2
                continue
            amount, unit = read_number(text[start:end]), pattern.match(text, end)
            lone = self.source if len(spans) == 1 else ""
            if dimension == "count":
                lone = _FULL if len(spans) == 1 and not text[end : end + 1].isalpha() else ""
            if amount is None or abs(amount.adjusted()) > 30 or not (unit or lone):
                return []
            name = names.get(unit[1].lower(), "") if unit else lone
            if unit and name != self.source and self._has_two_meanings(unit[1], name, text):
                return []
            if not unit and _A_UNIT_FOLLOWS.match(text, end) and dimension != "count":
                return []  # as 3 months has, where a lone number would be in days
            amounts.append((amount, name))
            reached = unit.end() if unit else end
        given = [name for _, name in amounts]
        if "" in given or _SIDE_OF_A_LEDGER.search(text):
            return []
        sizes = list(map(_size, given))
        # Units fall in one amount. Otherwise there are several, as in "2 m x 3 m".
        return amounts if all(map(Decimal.__gt__, sizes, sizes[1:])) else []

    def _has_two_meanings(self, spelling: str, name: str, text: str) -> bool:
        """An m is minutes beside a clock's units. Beside years, or in P1M, it may be months."""
        if name == "minutes" and spelling.lower() == "m":
            is_of_a_clock = _SHORT_UNIT.search(text) or self.target not in _OF_A_CALENDAR
            return bool(_MAY_BE_MONTHS.search(text)) or not is_of_a_clock
        return bool(TWO_MEANINGS.fullmatch(spelling))

    def words(self, name: Naming) -> str:
        if self.target == _FULL:
            return "written out in full"
        kilo = f", with {self.kilo} bytes to a kilobyte" if self.kilo else ""
        return f"converted {f'from {self.source} ' if self.source else ''}to {self.target}{kilo}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        target, source = SAID.get(said["target"], _FULL), SAID.get(said["source"], "")
        if source and DIMENSIONS[source] != DIMENSIONS[target]:
            raise ValueError(f"{source} cannot be converted to {target}")
        return cls(target, source, int(said["kilo"] or 0))

    def cost(self) -> float:
        return self.COST + 0.9 * bool(self.source) + 0.1 * bool(self.kilo)

    def tags(self) -> Iterator[str]:
        yield "unit guessed" if self.source else "unit read"
        if DIMENSIONS[self.target] in ("count", "time"):
            yield f"unit of {DIMENSIONS[self.target]}"
