"""A description as the words that the grammar's phrases match.

The result is lower-case words with single spaces. Quoted text becomes Q0, Q1 and so on, an
ordinal #2, and "last" #-1. Articles are left out.
"""

import functools
import re
from collections.abc import Callable
from typing import NamedTuple

import regex

from l3_jax.edits.language.names import ORDINALS, Columns
from l3_jax.edits.language.pieces import Step

_DATE_CODES = r"(?:yyyy|yy|mmmm|mmm|mm|dd|hh|ss|day|month|year|[dmh])"
TOKEN = regex.compile(
    r"""(?sx) "(?P<double>(?:[^"]|"")*)" | [“„”](?P<curly>.*?)[”“] | `(?P<back>.*?)`
    | «(?P<angled>.*?)» | 「(?P<cornered>.*?)」
    | (?<!\w)'(?P<single>.*?)'(?!\w) | ‘(?P<curly_single>.*?)’(?!\w)"""
    rf"| (?i:(?P<codes>{_DATE_CODES}(?:[-/.:]{_DATE_CODES})+|yyyymmdd)\b)"
    r"""| (?P<word>\(if\ any\) | \d\d?:\d\d | \d+(?:st|nd|rd|th)\b
        | (?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?%? | [\p{L}_][\p{L}\p{M}_]*(?:['’]\p{L}+)? | \d+)
    | (?P<hyphen>(?<=[\w"'”])-(?=\w)) | (?P<mark>\S)"""
)
_GRAMMAR_MARKS = {",": ",", ";": ";", ":": ",", "+": "plus", "&": "then"}
_OPERATORS = {"*": "times", "×": "times", "/": "divided by", ">": "more than", "<": "less than"}


# All that sets the writer's English apart from the grammar's words. In order.
_OWN_WORDING = (
    (r"the|an?|its", ""),
    (r"decimal comma", "decimal_comma"),
    (r"(?<=\d )seconds?(?= *(?:[,;]|$|counted))", "secs"),
    *((word, f"#{number}") for number, word in enumerate(ORDINALS, 1)),
    (r"(\d+)(?:st|nd|rd|th)", r"#\1"),
    (r"#(\d+) last", r"#-\1"),
    (r"last", "#-1"),
    (r"in reverse order", "reversed"),
    (r"up to and including", "through"),
    (r"without any", "without"),
    (r"with no zero", "without zero"),
    (r"zeros", "zero"),
    (r"decimals", "decimal"),
    (r"contains?|have", "has"),
    (r"(start|end) with", r"\1s with"),
    (r"\(if any\)", "optional"),
)
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t"}


def whole_words(pattern: str) -> re.Pattern[str]:
    """The pattern, where it starts and ends with a word."""
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Wording(NamedTuple):
    """A description, ready for the reader."""

    words: str
    quotes: list[str]  # the text of Q0, Q1 and so on
    plurals: set[str]  # the words for marks that were named in the plural, as "dashes" is
    commas_are_plain: bool  # whether each "," was a comma and a space, and not a colon, say
    constructs: list[Step]  # what X0, X1 and so on stand for

    def quote(self, text: str) -> str:
        """Adds a text to `quotes`, and gives the word that stands for it."""
        return _quote(self.quotes, text)


def _quote(quotes: list[str], text: str) -> str:
    quotes.append(text)
    return f"Q{len(quotes) - 1}"


def in_words(description: str, columns: Columns) -> Wording:
    """A description's own words. Each of `columns` may be named bare, or in quotes."""
    quotes: list[str] = []
    quote = functools.partial(_quote, quotes)
    tokens = list(TOKEN.finditer(description))
    words = " ".join(filter(None, (_word(token, quote) for token in tokens)))
    if tokens and tokens[0]["codes"] and not words.removeprefix("Q0").strip(" ;"):
        words = "as Q0"  # "dd/mm/yyyy" alone
    marks = [description[token.start() : token.end() + 1] for token in tokens if token["mark"]]
    commas_are_plain = all(mark == ", " for mark in marks if mark[0] in ",:")
    words = re.sub(r"(?<!\S)column ([a-z])(?!\S)", lambda m: f"column {ord(m[1]) - 96}", words)
    named = list(zip(columns.numbers, columns.names, strict=True))
    for number, name in named:
        for index in (index for index, text in enumerate(quotes) if text == name):
            # Those in `looked up in "prices" from "sku" to "price"` are the other table's.
            if not re.search(rf"up (?:it )?in Q\d+ from (?:Q\d+ to )?Q{index}(?!\S)", words):
                pattern = f"(?:column )?Q{index}(?: column)?"
                words = whole_words(pattern).sub(f"column {number}", words)
    for number, name in sorted(named, key=lambda pair: -len(pair[1])):
        bare = " ".join(filter(None, (_word(token, quote) for token in TOKEN.finditer(name))))
        if bare:
            follows = r"(?! (?:\d+ )?(?:words?|letters?|characters?|digits?|parts?)(?!\S))"
            pattern = rf"(?:column )?{re.escape(bare)}(?: column)?{follows}"
            words = whole_words(pattern).sub(f"column {number}", words)
            as_count = rf"(first|last) {re.escape(bare)} characters"
            words = whole_words(as_count).sub(rf"\1 column {number} characters", words)
    if not any(token.lastgroup != "mark" and token[0][1:-1] in ("*", "×") for token in tokens):
        stars = "|".join(f"Q{index}" for index, text in enumerate(quotes) if text in ("*", "×"))
        words = re.sub(rf"(?<=\d) (?:x|{stars or 'x'}) (?=column )", " times ", words)
    return Wording(words, quotes, {"spaces"}, commas_are_plain, [])


def as_written(wording: Wording) -> Wording:
    """A description that `write_rule` wrote, in the words of the grammar."""
    words = whole_words(f"({'|'.join(_SEPARATORS)})(?= separated)").sub(
        lambda name: wording.quote(_SEPARATORS[name[0]]), wording.words
    )
    for pattern, replacement in _OWN_WORDING:
        words = " ".join(whole_words(pattern).sub(replacement, words).split())
    return wording._replace(words=words)


def _word(token: regex.Match, quote: Callable[[str], str]) -> str:
    """What a token of the description becomes."""
    text = token[token.lastgroup or 0]
    match token.lastgroup:
        case "word":
            return text.replace(",", "").lower().replace("’", "'")
        case "double":
            return quote(text.replace('""', '"'))
        case "hyphen":
            around = token.string[token.start() - 1 : token.end() + 1]
            return "to" if re.fullmatch(r"\d-\d", around) else ""
        case "mark" if text in '"“”':
            raise ValueError("a quotation mark is never closed")
        case "mark" if text == "." and re.match(r"\w\.\w", token.string[token.start() - 1 :]):
            pass  # as in "first name.last name"
        case "mark" if text == "%" and re.search(r"\d $", token.string[: token.start()]):
            return "percent"
        case "mark" if text == "." and re.search(r"""[\w"'”)]$""", token.string[: token.start()]):
            return ";"
        case "mark" if text == "(" and token.string[token.end() :][:1].isalpha():
            return "("  # which may open a clause, and nothing else
        case "mark" if text == ")" and re.search(r"""[\w"]$""", token.string[: token.start()]):
            return ""
        case "mark" if text in _OPERATORS and re.match(r" ?\d", token.string[token.end() :]):
            return _OPERATORS[text]
        case "mark" if text in _GRAMMAR_MARKS:
            return _GRAMMAR_MARKS[text]
    return quote(text)
