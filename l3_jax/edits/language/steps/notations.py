"""Other notations for a number: bases, Roman numerals, words, fractions and character codes."""

import dataclasses
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, Self

from l3_jax.edits.language.number_reading import read_lone_number
from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots
from l3_jax.edits.language.steps.numbers import plain, ratio

_NUMERALS = dict(
    zip(
        "M CM D CD C XC L XL X IX V IV I".split(),
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = dict(enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2))
_LARGE = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_TERM = r"\d+ \d+/\d+|\d+(?:\.\d+)?"
_FORMULA = re.compile(rf"=? ?-?(?:{_TERM})(?: ?[-+*x×/÷] ?(?:{_TERM}))*")
_VULGAR = {"¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3", "⅛": "1/8"}
LONGEST = 64  # characters of a number


def _whole(write: Callable[[int], str | None]) -> Callable[[Decimal], str | None]:
    return lambda number: write(int(number)) if number == number.to_integral_value() else None


def _from_base(base: int, prefix: str) -> Callable[[str], str | None]:
    def read(text: str) -> str | None:
        digits = re.sub(rf"(?i)^(?:{prefix})| ", "", text)
        try:
            return str(int(digits, base))
        except ValueError:
            return None

    return read


def _to_roman(number: int) -> str | None:
    if not 0 < number < 4000:
        return None
    text = ""
    for numeral, value in _NUMERALS.items():
        count, number = divmod(number, value)
        text += numeral * count
    return text


def _from_roman(text: str) -> str | None:
    numerals = re.findall("|".join(sorted(_NUMERALS, key=len, reverse=True)), text.upper())
    number = sum(_NUMERALS[numeral] for numeral in numerals)
    return str(number) if _to_roman(number) == text.upper() else None


def _to_words(number: int, link: str = "") -> str:
    """`link` comes before tens and ones that follow something larger."""
    if number < 0:
        return f"minus {_to_words(-number, link)}"
    for name, size in _LARGE.items():
        if number >= size:
            count, rest = divmod(number, size)
            ending = f" {link if rest < 100 else ''}{_to_words(rest, link)}" if rest else ""
            return f"{_to_words(count, link)} {name}{ending}"
    if number < len(_SMALL):
        return _SMALL[number]
    return _TENS[number // 10] + (f"-{_SMALL[number % 10]}" if number % 10 else "")


def _from_words(text: str) -> str | None:
    """Only words that `_to_words` would write, so that "nineteen eighty" is not 99."""
    words = [word for word in re.split(r"[-, ]+", text.lower()) if word != "and"]
    values = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in _TENS.items()}
    total = group = 0
    for word in words:
        if word == "hundred":
            group *= 100
        elif word in _LARGE:
            total, group = total + group * _LARGE[word], 0
        else:
            group += values.get(word, 0)
    number = -(total + group) if words[:1] == ["minus"] else total + group
    return str(number) if re.split("[- ]", _to_words(number)) == words else None


def _from_formula(text: str) -> str | None:
    """A fraction, a mixed number, or sums and products with no brackets, perhaps before a word."""
    text = "".join(f" {_VULGAR[mark]}" if mark in _VULGAR else mark for mark in text)
    text = " ".join(text.split())
    formula = _FORMULA.match(text)
    if not formula or not re.fullmatch(r" ?=?| ?[^\d()]*", text[formula.end() :]):
        return None
    terms: list[Fraction] = []
    try:
        for operator, term in re.findall(rf"([-+*x×/÷]?) ?({_TERM})", formula[0]):
            value = sum(map(Fraction, term.split()), Fraction())
            if operator in ("", "+", "-"):
                terms.append(-value if operator == "-" else value)
            else:
                terms[-1] *= 1 / value if operator in "/÷" else value
    except ZeroDivisionError:
        return None
    total = sum(terms, Fraction())
    return plain(ratio(Decimal(total.numerator), Decimal(total.denominator)))


def _simplest(number: Decimal) -> Fraction:
    """From three decimals on, a small fraction that rounds to the number: 1/3 for 0.333."""
    exact, places = Fraction(number), -int(number.as_tuple().exponent)
    near = exact.limit_denominator(20)
    return near if places >= 3 and abs(near - exact) < Fraction(1, 10**places) else exact


def _to_mixed(number: Decimal) -> str:
    whole, part = divmod(abs(_simplest(number)), 1)
    return "-" * (number < 0) + (f"{whole} {part}" if whole and part else str(whole or part))


def _to_character(code: int) -> str | None:
    return chr(code) if 0 < code < 0x110000 and chr(code).isprintable() else None


class _Kind(NamedTuple):
    other_words: str  # a pattern
    read: Callable[[str], str | None] | None  # gives a plain number
    write: Callable[[Decimal], str | None] | None


# The keys are the English.
KINDS = {
    "hexadecimal": _Kind("hex|base 16", _from_base(16, "0x|#"), _whole("{:X}".format)),
    "binary": _Kind("base 2", _from_base(2, "0b"), _whole("{:b}".format)),
    "octal": _Kind("base 8", _from_base(8, "0o"), _whole("{:o}".format)),
    "Roman numerals": _Kind("a roman numeral|roman numeral|roman", _from_roman, _whole(_to_roman)),
    "British words": _Kind("words with and", None, _whole(lambda n: _to_words(n, "and "))),
    "words": _Kind("english words", _from_words, _whole(_to_words)),
    "a mixed fraction": _Kind("a mixed number", None, _to_mixed),
    "a fraction": _Kind("a formula|fractions|fraction", _from_formula, lambda n: str(_simplest(n))),
    "a character": _Kind(
        "ascii", lambda text: str(ord(text)) if len(text) == 1 else None, _whole(_to_character)
    ),
}
_NAMED = {name: f"{name.lower()}|{kind.other_words}" for name, kind in KINDS.items()}
_NAME = "|".join(sorted("|".join(_NAMED.values()).split("|"), key=len, reverse=True))


@dataclasses.dataclass(frozen=True)
class Notation(Rewriting):
    """Reads a text in one notation, or a number; and writes that in another, or in figures."""

    source: str  # a key of KINDS, or ""
    target: str

    WORDINGS = (
        rf"(?:convert (?:it )?)?(?:from )?(?P<source>{_NAME}) to "
        rf"(?:(?P<target>{_NAME})|decimal|(?:a )?number)",
        rf"read as (?P<source>{_NAME})(?: , written as (?P<target>{_NAME}))?",
        r"(?:(?:written|write|convert|converted|spelled|spell) (?:it )?(?:out )?(?:as|in|to|into)|"
        rf"(?<!each )(?:as|to|(?<=number )in|^in)) (?P<target>{_NAME})",
    )
    SAMPLES = (
        "the number, written as hexadecimal",
        "the text, read as Roman numerals",
        "the number, written as words",
        "the text, read as a fraction",
    )
    LACK = "there is no number in that notation, or it cannot be written in the other"
    COST = 0.6

    @property
    def subject(self) -> str:
        return "" if self.source else "the number"

    def apply(self, text: str) -> str | None:
        if len(text) > LONGEST:
            return None
        read = KINDS[self.source].read if self.source else None
        write = KINDS[self.target].write if self.target else None
        figures = read(text) if read else text
        if figures is None or write is None:
            return figures
        number = read_lone_number(figures)
        return None if number is None or abs(number.adjusted()) > LONGEST else write(number)

    def words(self, name: Naming) -> str:
        clauses = [f"read as {self.source}"] if self.source else []
        return ", ".join(clauses + ([f"written as {self.target}"] if self.target else []))

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self | None:
        source, target = (
            next((name for name, words in _NAMED.items() if re.fullmatch(words, said[end])), "")
            for end in ("source", "target")
        )
        return None if source and not KINDS[source].read else cls(source, target)

    def cost(self) -> float:
        return self.COST + 1.2 * (bool(self.source) + bool(self.target))

    def tags(self) -> Iterator[str]:
        yield from (f"notation {name}" for name in (self.source, self.target) if name)
