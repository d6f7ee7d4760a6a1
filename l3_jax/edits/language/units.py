"""The things that a rule can count in a cell: words, numbers, delimiters and so on."""

import functools
import string
from typing import NamedTuple

import regex

from l3_jax.edits.language.date_reading import date_spans, time_spans
from l3_jax.edits.language.number_reading import (
    NUMBER_PATTERN,
    NumberPattern,
    is_plain_around_numbers,
    number_spans,
)

Span = tuple[int, int]

_ALPHANUMERIC = r"[\p{L}\p{M}\p{N}]"
_WORD_REST = rf"{_ALPHANUMERIC}*(?:(?<!\d)[-'’]\p{{L}}{_ALPHANUMERIC}*)*"
_WORD_START = rf"(?<!{_ALPHANUMERIC})"
_NOT_A_NAME = (
    r"(?!(?i:mrs?|ms|mx|miss|dr|prof|sir|dame|rev|herr|frau|mme|mlle|sra?|jr|ii|iii|iv|phd?|md|esq)"
    r"(?![\p{L}\p{M}'’-]))"
)
_PARTICLES = r"(?:(?:van|von|de[lnr]?|della|d[aiu]|dos|l[ae]|te[nr]|bin) )*"
_NAME = r"(?:\p{L}['’])?\p{L}[\p{L}\p{M}]+(?:[-'’][\p{L}\p{M}]+)*"
# The keys are the kinds of unit, and also their names in English.
PATTERNS = {
    "word": rf"{_WORD_START}\p{{N}}*\p{{L}}{_WORD_REST}",
    "capitalised word": rf"{_WORD_START}\p{{Lu}}(?=['’]?\p{{Lu}}?\p{{Ll}}){_WORD_REST}",
    "all-capitals word": rf"{_WORD_START}\p{{Lu}}{{2,}}(?!{_ALPHANUMERIC})",
    # Of a person: no title, initial or "Jr.", and "van der Berg" is one.
    "name": rf"{_WORD_START}{_NOT_A_NAME}{_PARTICLES}{_NAME}(?!{_ALPHANUMERIC})",
    "camel-case word": r"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+",
    "run of words": _WORD_START + r"\p{L}[\p{L}\p{M}]*(?:(?:[-'’.]|\.? +| & )[\p{L}\p{M}]+)*",
    "measurement": rf"{_WORD_START}{NUMBER_PATTERN} ?(?:\p{{L}}{{1,4}}|%)(?!{_ALPHANUMERIC})",
    "dotted number": r"(?<!\d)\d+(?:\.\d+)+",
    "run of digits": r"\d+",
    "run of letters": r"[\p{L}\p{M}]+",
    "run of capitals": r"\p{Lu}+",
    "run of small letters": r"\p{Ll}+",
    "run of letters and digits": rf"{_ALPHANUMERIC}+",
    "character": r"(?s).\p{M}*",
    "letter": r"\p{L}\p{M}*",
    "capital letter": r"\p{Lu}\p{M}*",
    "small letter": r"\p{Ll}\p{M}*",
    "vowel": r"(?i)[aeiouàáâäèéêëìíîïòóôöùúûü]",
    "digit": r"\d",
    "space": r"\s+",
    "punctuation mark": r"[^\p{L}\p{M}\p{N}\s]",
    "e-mail address": r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "link": r"(?:https?://|www\.)[^\s<>\"']*[^\s<>\"'.,;:!?)]",
    "phone number": (
        r"(?<![\w+])(?:\+\d{1,3}[ .-]?)?(?:\(\d{2,4}\)[ .-]?|\d{2,4}[ .-])\d{3,4}[ .-]\d{3,4}(?!\d)"
    ),
    # With the space before it, so that removing one leaves no gap.
    "bracketed note": r" ?(?:\([^()]*\)|\[[^\[\]]*\])",
    "tag": r"<[^<>]*>",
}
_FINDERS = {"number": number_spans, "date": date_spans, "time": time_spans}
KINDS = (*PATTERNS, *_FINDERS)
# Several of these are gathered without what lies between them: "the last 4 digits" of 12-34.
GATHERED = frozenset({"letter", "capital letter", "small letter", "digit"})
# These kinds tell no capital from another, nor a small letter or a digit.
_BY_CLASS = {*PATTERNS} - {"name", "measurement", "vowel", "link"}
_ONE_OF_EACH_CLASS = bytes.maketrans(
    (string.ascii_uppercase + string.ascii_lowercase + string.digits).encode(),
    b"A" * 26 + b"a" * 26 + b"0" * 10,
)
_MEASUREMENT = NumberPattern(PATTERNS["measurement"])
_compiled = functools.cache(lambda kind: regex.compile(PATTERNS[kind]))
_ONE_SURNAME = regex.compile(rf"(?i:{_PARTICLES}){_NAME}")
_UNSPACED = regex.compile(r"\S+")


class Unit(NamedTuple):
    """One of KINDS; or "literal", the text itself; or "part", what lies between such texts.

    "fixed digits" is a run of exactly as many digits as the text says: a 5-digit number.
    "whole word" is the text itself, where no letter or digit stands beside it.
    """

    kind: str
    text: str = ""


WORD, NUMBER, CHARACTER = Unit("word"), Unit("number"), Unit("character")
LETTER, DIGIT, SPACE = Unit("letter"), Unit("digit"), Unit("space")
DIGITS, LETTERS = Unit("run of digits"), Unit("run of letters")
NAME, UNSPACED, LINE = Unit("name"), Unit("part", " "), Unit("part", "\n")


def literal(text: str) -> Unit:
    """The unit that is this very text. One space stands for any run of white space."""
    return SPACE if text == " " else Unit("literal", text)


def whole_word(text: str) -> Unit:
    """The unit that is this very text, other than inside a longer word."""
    return Unit("whole word", text)


def find(unit: Unit, text: str) -> tuple[Span, ...]:
    """Where the unit occurs in the text, from left to right and without overlap."""
    # In a long table most texts are new, but few of their patterns are.
    if text.isascii() and (
        unit.kind in _BY_CLASS or (unit.kind == "number" and is_plain_around_numbers(text))
    ):
        text = text.encode().translate(_ONE_OF_EACH_CLASS).decode()
    return _find(unit, text)


@functools.lru_cache(maxsize=1 << 14)
def _find(unit: Unit, text: str) -> tuple[Span, ...]:
    if unit.kind in PATTERNS:
        pattern = (
            _MEASUREMENT.for_text(text) if unit.kind == "measurement" else _compiled(unit.kind)
        )
        return tuple([match.span() for match in pattern.finditer(text)])
    if unit == UNSPACED:
        return tuple(match.span() for match in _UNSPACED.finditer(text))
    if unit.kind in _FINDERS:
        return tuple(_FINDERS[unit.kind](text))
    if unit.kind == "fixed digits":
        return tuple((a, b) for a, b in find(DIGITS, text) if b - a == int(unit.text))
    if unit.kind == "whole word":
        spans = find(Unit("literal", unit.text), text)
        return tuple(
            (a, b) for a, b in spans if not any(map(str.isalnum, text[a - 1 : a] + text[b : b + 1]))
        )
    parts, delimiters, start = [], [], 0
    for part in text.split(unit.text):
        end = start + len(part)
        indent = start + len(part) - len(part.lstrip())
        parts.append((indent, indent + len(part.strip())))
        start = end + len(unit.text)
        delimiters.append((end, start))
    return tuple(parts if unit.kind == "part" else delimiters[:-1])


def in_counting_order(unit: Unit, text: str) -> tuple[Span, ...]:
    """As `find`, but a person's names run from the given name to the surname.

    In "Okafor, Mira" the last name is Okafor, and in "Ann Lee, RN" it is Lee. "Ann Lee, London"
    and "Lloyd Webber, Andrew" cannot be told apart, so they have no names.
    """
    spans = find(unit, text)
    if "," not in text or unit != NAME:
        return spans
    head, tail, *_ = text.split(",")
    before = [span for span in spans if span[1] <= len(head)]
    after = [span for span in spans if len(head) < span[0] <= len(head) + len(tail)]
    if not before:
        return spans
    surname = before[0][0], before[-1][1]
    if after and _ONE_SURNAME.fullmatch(text, *surname):
        return (*after, surname)
    is_qualification = tail.isupper() and not head.isupper()
    return tuple(before) if is_qualification or not after else ()
