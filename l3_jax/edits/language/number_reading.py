"""Finding a number in text, with its sign and its exponent however they are written."""

import functools
import re
from decimal import Decimal

import regex
from babel.numbers import list_currencies

from l3_jax.edits.language.cells import Cell

_DASH = r"[\p{Pd}−]"
_CODE = "<code>"  # of a currency, such as USD. `NumberPattern` fills it in
_CODES = frozenset(list_currencies())
_EXPONENT_OR_CODE = re.compile(r"\d[eE]|[A-Z]{3}")
_THREE_CAPITALS = re.compile("(?=([A-Z]{3}))")
_CURRENCY = rf"(?:[A-Z]{{0,2}}\p{{Sc}}|{_CODE})"
# A dash that follows something directly joins the two, as in 3-7, 5%-9% and AB-7.
_MINUS = (
    rf"(?={_DASH})(?:(?<!(?:[\w.)%°]|\d ?\p{{Sc}}){_DASH}*){_DASH}(?:{_CURRENCY} ?)?"
    rf"|(?<=\b{_CODE}){_DASH}(?=[\d,.]*\d[.,]\d\d\b))"
)
_TRAILING_MINUS = rf"{_DASH}$|(?<=[.,]\d\d){_DASH}(?= \p{{L}})"
_MOST_EXPONENT_DIGITS = 3  # 1e999999 would take a million digits to write


class NumberPattern:
    """A pattern that may hold currencies' codes, which are slow to compile and seldom there."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def for_text(self, text: str) -> regex.Pattern:
        """Compiled. It knows the codes only if the text has one."""
        has_code = not _CODES.isdisjoint(_THREE_CAPITALS.findall(text))
        return self._with_codes if has_code else self._without_codes

    @functools.cached_property
    def _with_codes(self) -> regex.Pattern:
        return regex.compile(self._pattern.replace(_CODE, f"(?:{'|'.join(sorted(_CODES))})"))

    @functools.cached_property
    def _without_codes(self) -> regex.Pattern:
        return regex.compile(self._pattern.replace(_CODE, "(?!)"))


def _signed(figures: str) -> str:
    """The pattern of a number. One that is part of a code, as in AB-7e2, ends with its figures."""
    return (
        rf"(?={_DASH}|[\d.,])(?P<minus>{_MINUS})?(?P<apart>(?<![\w/]|\w{_DASH}))?(?:{figures})"
        rf"(?(apart)(?:[eE](?P<exponent>[-+−]?\d+)(?!\w))?(?P<trailing>{_TRAILING_MINUS})?)"
    )


def _with_marks(point: str, thousands: str) -> NumberPattern:
    grouped = rf"\d{{1,3}}(?:(?:,\d\d)*[{thousands}'’ \u00a0\u202f]\d{{3}})+(?!\d)"
    whole = rf"{grouped}|\d+|(?<![\w.,])(?=[{point}]\d)"
    return NumberPattern(_signed(rf"(?P<whole>{whole})(?:[{point}](?P<fraction>\d+))?"))


NUMBER_PATTERN = _signed(r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.,)])\.\d+")
_COUNTED = NumberPattern(NUMBER_PATTERN)
_WITH_POINT, _WITH_COMMA = _with_marks(".", ","), _with_marks(",", ".")
_UNIT = rf"(?: ?(?:{_CURRENCY}|%))?"
_AMOUNT = rf"(?:{_CURRENCY} ?)?[.,]?\d(?:[.,'’\s]?\d)*(?:[eE][-+]?\d+)?{_UNIT}"
# Signs that stand off from the figures, as accountants write them. They count only in a cell that
# holds nothing else: (415) 555-0132 is not negative.
_DEBIT = NumberPattern(
    rf"(?:{_CURRENCY} ?)?(?:\( ?{_AMOUNT} ?\)|{_DASH} +{_AMOUNT}|{_AMOUNT} ?{_DASH}){_UNIT}"
)
_SIGN_OF_A_DEBIT = regex.compile(rf"[(]|{_DASH}")  # far quicker to look for
# What shows that a number goes on in a way that is not read: 1.234,5 or 1e3kg or 2×10^5.
_MORE = regex.compile(r"[.,]\d|(?<!\p{L}[-\d.]+)\.?[eE][-+−]?\d|(?: ?[×x*] ?10)?[\^⁻⁰¹²³⁴-⁹]")
_YEAR = regex.compile(r"(?:19|20)\d\d.")  # with a dash after it, which may open a range
_FULL_WIDTH = str.maketrans("．，％", ".,%")
# All that may stand around a number in a cell that is just an amount. Cents are no such sign.
_AROUND_AN_AMOUNT = NumberPattern(rf"(?!.*¢)(?:{_CURRENCY}|{_DASH}|[\s()+%])*")
# What changes a number's size or sign, and is not read. The m of 5 m is a unit, but not of $5 m.
_SCALE = regex.compile(
    r"m\b|\s?(?:[kKMB]|[CD]R|(?i:mn|mil|bn|tn|hundred|thousand|[mb]illion|trillion|dozen|lakh"
    r"|crore)s?)\b|(?<=\p{Sc}\s?[\d.,]+)\s?[mb]\b"
)
_OTHER_FIGURES = regex.compile(r"(?!(?<=\p{L})[23]\b)\d|[¼-¾⅐-⅞]")  # but not the 2 of m2


def is_plain_around_numbers(text: str) -> bool:
    """Whether no letter of it could be an exponent's e or part of a currency's code."""
    return not _EXPONENT_OR_CODE.search(text)


def number_spans(text: str) -> list[tuple[int, int]]:
    """Where the text has numbers, each with all that gives its sign and its size."""
    matches = list(_COUNTED.for_text(text).finditer(text))
    if len(matches) == 1 and not matches[0]["trailing"] and _is_debit(text):
        return [(0, len(text))]
    return [match.span() for match in matches]


@functools.lru_cache(maxsize=1 << 16)
def read_number(text: str, decimal_comma: bool = False) -> Decimal | None:
    """The first number in the text, or None if there is none or its value is not clear.

    So 1.234,5 with no `decimal_comma` is None, and not 1.234.
    """
    text, match = _first_number(text, decimal_comma)
    if not match or (not match["trailing"] and _MORE.match(text, match.end())):
        return None
    exponent = (match["exponent"] or "0").replace("−", "-")
    if len(exponent.lstrip("+-")) > _MOST_EXPONENT_DIGITS:
        return None
    if match["trailing"] and (match["minus"] or _YEAR.fullmatch(match[0])):
        return None
    sign = "-" if match["minus"] or match["trailing"] or _is_debit(text) else ""
    whole = "".join(filter(str.isdecimal, match["whole"]))
    return Decimal(f"{sign}{whole or 0}.{match['fraction'] or ''}e{exponent}")


def read_lone_number(text: str, decimal_comma: bool = False) -> Decimal | None:
    """The text's only number, which may have words around it, but nothing like the k of 1.2k."""
    value, match = _first_number(text, decimal_comma)
    if not match or _SCALE.match(value, match.end()) or value[: match.start()].endswith("/"):
        return None
    rest = f"{value[: match.start()]} {value[match.end() :]}"
    return None if _OTHER_FIGURES.search(rest) else read_number(text, decimal_comma)


@functools.lru_cache(maxsize=1 << 16)
def read_amount(text: str, decimal_comma: bool = False) -> Decimal | None:
    """The number that the whole text is, with at most a sign, a currency and a percent sign."""
    value, match = _first_number(text, decimal_comma)
    if not match:
        return None
    around = value[: match.start()] + value[match.end() :]
    if around and not _AROUND_AN_AMOUNT.for_text(around).fullmatch(around):
        return None
    return read_number(text, decimal_comma)


@functools.lru_cache(maxsize=16)  # each of the readers above asks twice in a row
def _first_number(text: str, decimal_comma: bool) -> tuple[str, regex.Match | None]:
    """The text that has the cell's value, and the first number in that."""
    if isinstance(text, Cell) and text.number is not None and (text.number or not decimal_comma):
        text, decimal_comma = text.number, False
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    return text, (_WITH_COMMA if decimal_comma else _WITH_POINT).for_text(text).search(text)


def _is_debit(text: str) -> bool:
    return bool(_SIGN_OF_A_DEBIT.search(text) and _DEBIT.for_text(text).fullmatch(text))
