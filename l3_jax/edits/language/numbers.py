"""The step that reads a number, perhaps scales or rounds it, and writes it again. No floats."""

import contextlib
import dataclasses
import decimal
from decimal import Decimal

from l3_jax.edits.language.number_reading import read_lone_number

_EXACT = decimal.Context(prec=11_000)  # more digits than any text of a rule can hold
_MOST_DECIMALS = Decimal("1e-12")  # of a quotient that does not end
_ROUNDINGS = {
    "nearest": decimal.ROUND_HALF_UP,
    "down": decimal.ROUND_FLOOR,
    "up": decimal.ROUND_CEILING,
    "toward zero": decimal.ROUND_DOWN,
    "away from zero": decimal.ROUND_UP,
}


def ordinal_suffix(number: int) -> str:
    """The "nd" of 22nd."""
    if number % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")


def _quotient(value: Decimal, divisor: Decimal) -> Decimal:
    """With ample digits to be rounded rightly. All that `_EXACT` allows would be slow."""
    digits = len(f"{value:f}") + 2 * len(f"{divisor:f}") + 30
    return decimal.Context(prec=digits).divide(value, divisor)


def exactly() -> contextlib.AbstractContextManager[decimal.Context]:
    """A context in which sums and products of Decimals are not rounded."""
    return decimal.localcontext(_EXACT)


def ratio(value: Decimal, divisor: Decimal) -> Decimal:
    """To 15 significant digits, as in a spreadsheet, but with every digit before the point."""
    digits = max(15, value.adjusted() - divisor.adjusted() + 3)
    return decimal.Context(digits, decimal.ROUND_HALF_UP).divide(value, divisor)


def round_to(value: Decimal, multiple: Decimal, direction: str) -> Decimal:
    """A multiple next to the value. Halves go away from zero, as in a spreadsheet."""
    count = _quotient(value, multiple).to_integral_value(_ROUNDINGS[direction])
    return _EXACT.multiply(count, multiple)


def plain(value: Decimal) -> str:
    """A number with no exponent and no needless zero."""
    return f"{_EXACT.normalize(value):f}"


@dataclasses.dataclass(frozen=True, slots=True)
class Number:
    """Rewrites the only number of a text. The fields take effect in their order here."""

    decimal_comma: bool = False  # in what is read
    modulus: Decimal | None = None  # to take the remainder by
    times: Decimal = Decimal(1)
    divisor: Decimal = Decimal(1)
    multiple: Decimal | None = None  # to round to
    direction: str = "nearest"  # a key of _ROUNDINGS
    plus: Decimal = Decimal(0)
    significant: int | None = None  # digits to round to; zeros that end its decimals then go
    decimals: int | None = None  # None: as read or, after any arithmetic, as many as needed
    trimmed: bool = False  # of the zeros at the end of its decimals
    fewest_decimals: int = 0
    digits: int = 1  # the fewest before the point; 0 writes ".5"
    thousands: str = ""
    point: str = "."
    ordinal: bool = False  # "22nd"

    def apply(self, text: str) -> str | None:
        value = read_lone_number(text, self.decimal_comma)
        return None if value is None else self.write(self.compute(value))

    def compute(self, value: Decimal) -> Decimal:
        """The value after the arithmetic."""
        if self.modulus:
            value = _EXACT.remainder(value, self.modulus)
        if self.times == self.divisor == 1 and self.multiple is None and not self.plus:
            return value
        value = _EXACT.multiply(value, self.times)
        if self.divisor != 1:
            value = _EXACT.quantize(_quotient(value, self.divisor), _MOST_DECIMALS)
        if self.multiple is not None:
            value = round_to(value, self.multiple, self.direction)
        return _EXACT.normalize(_EXACT.add(value, self.plus))

    def write(self, value: Decimal) -> str:
        """The value in this step's style."""
        if self.significant:
            value = decimal.Context(self.significant, decimal.ROUND_HALF_UP).normalize(value)
        if self.decimals is not None:
            value = value.quantize(Decimal(1).scaleb(-self.decimals), decimal.ROUND_HALF_UP, _EXACT)
        whole, _, fraction = f"{value.copy_abs():f}".partition(".")
        fraction = fraction.rstrip("0") if self.trimmed else fraction
        suffix = ordinal_suffix(int(whole[-2:])) if self.ordinal and not fraction else ""
        fraction = fraction.ljust(self.fewest_decimals, "0")
        whole = (whole.lstrip("0") if fraction else whole).zfill(self.digits)
        if self.thousands:
            groups = [whole[max(end - 3, 0) : end] for end in range(len(whole), 0, -3)]
            whole = self.thousands.join(reversed(groups))
        sign = "-" if value < 0 else ""
        return sign + whole + (self.point + fraction if fraction else suffix)
