"""The step that reads a number, perhaps scales or rounds it, and writes it again. No floats."""

import contextlib
import dataclasses
import decimal
from collections.abc import Iterator
from decimal import Decimal

from l3_jax.edits.language.cells import Cell
from l3_jax.edits.language.names import (
    counted,
    ordinal_suffix,
    quoted,
)
from l3_jax.edits.language.number_reading import read_lone_number, read_number
from l3_jax.edits.language.pieces import Naming, Rewriting

_EXACT = decimal.Context(prec=11_000)  # more digits than any text of a rule can hold
_MOST_DECIMALS = Decimal("1e-12")  # of a quotient that does not end
_ROUNDINGS = {
    "nearest": decimal.ROUND_HALF_UP,
    "down": decimal.ROUND_FLOOR,
    "up": decimal.ROUND_CEILING,
    "toward zero": decimal.ROUND_DOWN,
    "away from zero": decimal.ROUND_UP,
}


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
class Number(Rewriting):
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

    @property
    def subject(self) -> str:
        return "the number"

    def words(self, name: Naming) -> str:
        clauses = ["read with a decimal comma"] if self.decimal_comma else []
        if self.modulus:
            clauses.append(f"modulo {plain(self.modulus)}")
        if self.times != 1:
            clauses.append(f"times {plain(self.times)}")
        if self.divisor != 1:
            clauses.append(f"divided by {plain(self.divisor)}")
        if self.multiple is not None:
            size = "whole number" if self.multiple == 1 else plain(self.multiple)
            if self.direction == "nearest":
                clauses.append(f"rounded to the nearest {size}")
            else:
                target = size if self.multiple == 1 else f"multiple of {size}"
                clauses.append(f"rounded {self.direction} to a {target}")
        if self.plus:
            clauses.append(f"{'plus' if self.plus > 0 else 'minus'} {plain(abs(self.plus))}")
        if self.significant:
            clauses.append(f"rounded to {counted(self.significant, 'significant digit')}")
        if self.decimals is not None:
            places = counted(self.decimals, "decimal") if self.decimals else "no decimals"
            is_rounding = self.multiple is None and self.decimals
            clauses.append(f"rounded to {places}" if is_rounding else f"with {places}")
        if self.trimmed:
            clauses.append("without trailing zeros")
        if self.fewest_decimals:
            clauses.append(f"with at least {counted(self.fewest_decimals, 'decimal')}")
        if self.digits == 0:
            clauses.append("with no zero before the point")
        if self.digits > 1:
            clauses.append(f"with at least {self.digits} digits before the point")
        if self.thousands:
            clauses.append(f"with {quoted(self.thousands)} between thousands")
        if self.point == ",":
            clauses.append("with a decimal comma")
        if self.ordinal:
            clauses.append("as an ordinal")
        return ", ".join(clauses) or "written plainly"

    def cost(self) -> float:
        scale = (self.times * self.divisor).normalize()
        cost = 1.3 + 0.5 * self.decimal_comma
        if scale != 1:
            digits = scale.as_tuple().digits
            cost += 1.2 if digits == (1,) else 3.0 + 0.2 * max(len(digits) - 3, 0)
        if self.multiple is not None:
            cost += {"1": 0.8, "5": 1.3}.get(plain(self.multiple).strip("0."), 1.7)
            cost += 0.4 * (self.direction != "nearest")
        if self.plus:
            size = self.multiple or 0
            cost += 1.0 if abs(self.plus) in (1, size, size - 1) else 2.5
        styles = (
            self.decimals is not None,
            self.digits != 1,
            bool(self.thousands),
            self.point != ".",
        )
        return (
            cost
            + 0.4 * sum(styles)
            + 0.9 * bool(self.fewest_decimals or self.trimmed or self.significant)
            + 2.0 * bool(self.modulus)
        )

    def tags(self) -> Iterator[str]:
        usual = Number()
        for name in (field.name for field in dataclasses.fields(Number)):
            if getattr(self, name) != getattr(usual, name):
                yield f"number {name}"
        digits = (self.times * self.divisor).normalize().as_tuple().digits
        if digits != (1,):
            yield "number odd factor"
        if len(digits) > 4:
            yield "number long factor"
        if self.plus and self.multiple:
            gap = self.multiple - abs(self.plus)
            yield f"number short of a multiple by {gap if gap in (0, 1) else 'more'}"
        if self.decimals is not None:
            yield f"number decimals {min(self.decimals, 3)}"
        if self.multiple is not None:
            yield f"number {self.direction}"
            yield f"number multiple {plain(self.multiple).strip('0.')}"

    def why_not(self, text: str) -> str:
        if isinstance(text, Cell) and text.number == "":
            return "the number could have a decimal point or a decimal comma"
        if read_number(text, self.decimal_comma) is not None:
            return "there is more than just one number"
        if read_number(text, not self.decimal_comma) is not None:
            mark = "comma" if self.decimal_comma else "point"
            return f"the number is not written with a decimal {mark}"
        return "there is no number"

    def computes(self) -> str:
        """In any other style than the plain one, the number is meant as text."""
        return "number" if self.digits == 1 and self.point == "." else ""
