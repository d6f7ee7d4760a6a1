"""One section of a number format, for a number that is no date."""

import decimal
import functools
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from launch.sheets.xlsx.format_codes import Section, Token, UnknownFormat

_PLACEHOLDERS = {"0": "0", "?": " ", "#": ""}  # what each shows where it has no digit
_DIGIT = "\0"  # stands for any; no format holds it, since XML cannot
_ROUNDING = decimal.Context(prec=400, rounding=decimal.ROUND_HALF_UP)
_FRACTION = re.compile(r"(?P<whole>[#0,]+ +)?[?#0]+/(?:(?P<free>[?#]+)|(?P<fixed>[1-9]\d*))")
_PLAIN_EXPONENTS = range(-9, 21)  # General shows other numbers as 1E-10

Show = Callable[[Decimal], str]


def as_decimal(number: float) -> Decimal:
    """To the 15 digits that a spreadsheet keeps, so that 434.99999999999994 is 435."""
    return Decimal(f"{number:.15g}")


def general(number: Decimal) -> str:
    """The format General, in a column that is wide enough for every digit."""
    return f"{number:f}" if number.adjusted() in _PLAIN_EXPONENTS else f"{number:E}"


def compile_number(section: Section) -> Show:
    """A function that shows a number from 0 up. The caller adds any minus sign."""
    tokens, codes = section.tokens, section.codes
    if "general" in codes or "@" in codes:
        return lambda number: "".join(
            general(number) if code in ("general", "@") else text for code, text in tokens
        )
    if "/" in codes and (found := _FRACTION.search("".join(text for _, text in tokens))):
        return _fraction(found)
    for place, code in enumerate(codes):
        if code in ("e+", "e-"):
            return _scientific(tokens[:place], tokens[place], tokens[place + 1 :])
    return _fixed_point(tokens)


def _split_at_point(tokens: Sequence[Token]) -> tuple[Sequence[Token], Sequence[Token]]:
    """The second part starts with the point, if there is one."""
    point = next((n for n, token in enumerate(tokens) if token.code == "."), len(tokens))
    return tokens[:point], tokens[point:]


def _count_digits(tokens: Sequence[Token]) -> int:
    return sum(token.code in _PLACEHOLDERS for token in tokens)


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return _ROUNDING.quantize(number, Decimal(1).scaleb(-decimals))


def _fixed_point(tokens: Sequence[Token]) -> Show:
    # A comma between digits groups thousands, and each one after them divides by a thousand.
    outline = "".join("0" if code in _PLACEHOLDERS else code or " " for code, _ in tokens)
    is_grouped = bool(re.search("0,+0", outline))
    thousands = sum(map(len, re.findall(r"(?<=0),+(?![0,])", outline)))
    exponent = 2 * outline.count("%") - 3 * thousands
    commas = {n for run in re.finditer("(?<=0),+", outline) for n in range(*run.span())}
    whole, fraction = _split_at_point([t for n, t in enumerate(tokens) if n not in commas])
    if fraction and not _count_digits(whole):  # .00 shows 12.5 as 12.50
        whole = [*whole, Token("#")]
    decimals = _count_digits(fraction)

    @functools.cache
    def template(before: int, after: int) -> str:
        """Numbers with as many digits before and after the point are laid out alike."""
        text = _whole_part(whole, _DIGIT * before, is_grouped) + _decimals(fraction, _DIGIT * after)
        return text.replace("{", "{{").replace("}", "}}").replace(_DIGIT, "{}")

    def show(number: Decimal) -> str:
        spelt = f"{_rounded(number.scaleb(exponent), decimals):f}"
        before, _, after = spelt.lstrip("0").partition(".")
        after = after.rstrip("0")
        return template(len(before), len(after)).format(*before, *after)

    return show


def _whole_part(tokens: Sequence[Token], digits: str, is_grouped: bool) -> str:
    """Digits take their places from the right, and the first place takes all that are left."""
    shown, left, places, written = [], list(digits), _count_digits(tokens), 0
    for code, text in reversed(tokens):
        if code not in _PLACEHOLDERS:
            shown.append(text)
            continue
        places -= 1
        taken = [left.pop()] if left else list(_PLACEHOLDERS[code])
        for digit in taken if places else taken + left[::-1]:
            starts_group = is_grouped and written and written % 3 == 0 and digit != " "
            shown.append(digit + "," if starts_group else digit)
            written += 1
    return "".join(reversed(shown))


def _decimals(tokens: Sequence[Token], digits: str) -> str:
    left = iter(digits)
    return "".join(
        [
            next(left, _PLACEHOLDERS[code]) if code in _PLACEHOLDERS else text
            for code, text in tokens
        ]
    )


def _scientific(mantissa: Sequence[Token], letter: Token, power: Sequence[Token]) -> Show:
    whole, fraction = _split_at_point(mantissa)
    step, decimals = max(_count_digits(whole), 1), _count_digits(fraction)  # ##0.0E+0 goes by 3
    show_mantissa, show_power = _fixed_point(mantissa), _fixed_point(power)

    def show(number: Decimal) -> str:
        exponent = number.adjusted() // step * step
        if _rounded(number.scaleb(-exponent), decimals) >= 10**step:
            exponent += step
        sign = "-" if exponent < 0 else letter.text[1].strip("-")
        digits = show_mantissa(number.scaleb(-exponent))
        return digits + letter.text[0] + sign + show_power(Decimal(abs(exponent)))

    return show


def _fraction(found: re.Match[str]) -> Show:
    before, after = found.string[: found.start()], found.string[found.end() :]
    if set(before + after) & set(_PLACEHOLDERS):
        raise UnknownFormat(found.string)

    def show(number: Decimal) -> str:
        if found["fixed"]:
            denominator = int(found["fixed"])
            numerator = int(_rounded(number * denominator, 0))
        else:
            nearest = Fraction(number).limit_denominator(10 ** len(found["free"]) - 1)
            numerator, denominator = nearest.as_integer_ratio()
        if not found["whole"]:
            return f"{before}{numerator}/{denominator}{after}"
        whole, rest = divmod(numerator, denominator)
        parts = [str(whole)] if whole or not rest else []
        parts += [f"{rest}/{denominator}"] if rest else []
        return before + " ".join(parts) + after

    return show
