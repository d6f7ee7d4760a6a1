"""The grammar of number formats, such as `#,##0.00;[Red](#,##0.00)` (ECMA-376, 18.8.31)."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CODE = re.compile(r"general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|\[(h+|m+|s+)\]|[0#?.,%/@]")
# Eras, other calendars and East Asian weekdays; and the first half of a quote or a bracket.
_UNKNOWN = re.compile(r'[abegnqrw"\[]|\[.*\]')
_COLOUR = re.compile(r"\[(black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?[\d.]+(?:e[+-]?\d+)?)\]")
_CURRENCY_AND_LOCALE = re.compile(r"\[\$([^-]*)(?:-(.*))?\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "<>": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class UnknownFormat(ValueError):
    """We cannot tell what a spreadsheet shows under this format."""


class Token(NamedTuple):
    """Either a code in lower case, such as `yyyy` or `0`, or text that is shown as it is."""

    code: str = ""
    text: str = ""


class Section(NamedTuple):
    """The part of a format between semicolons."""

    tokens: list[Token]
    condition: Callable[[float], bool] | None = None  # as in [<=9999999]
    locale: str = ""  # as in [$-407] or [$-de-DE]

    @property
    def codes(self) -> list[str]:
        """An entry for each token, which is empty for text."""
        return [token.code for token in self.tokens]


def sections_of(number_format: str) -> list[Section]:
    """Splits a format, and drops its colours. Raises UnknownFormat for a code that we lack."""
    sections = [Section([])]
    for word in _TOKEN.findall(number_format):
        code, section = word.lower(), sections[-1]
        if word == ";":
            sections.append(Section([]))
        elif found := _CONDITION.fullmatch(code):
            sections[-1] = section._replace(condition=_comparison(found[1], float(found[2])))
        elif found := _CURRENCY_AND_LOCALE.fullmatch(word):
            section.tokens.append(Token(text=found[1]))
            sections[-1] = section._replace(locale=found[2] or "")
        elif _CODE.fullmatch(code):
            section.tokens.append(Token(code, word))
        elif not _COLOUR.fullmatch(code):
            section.tokens.append(Token(text=_literal(word)))
    return sections


def _comparison(sign: str, bound: float) -> Callable[[float], bool]:
    return lambda number: _COMPARISONS[sign](number, bound)


def _literal(word: str) -> str:
    if _UNKNOWN.fullmatch(word.lower()):
        raise UnknownFormat(word)
    if len(word) == 1:
        return word
    if word[0] == "_":  # a gap as wide as the next character
        return " "
    if word[0] == "*":  # the next character, repeated to fill whatever room the column has
        return ""
    return word[1:-1] if word[0] == '"' else word[1]
