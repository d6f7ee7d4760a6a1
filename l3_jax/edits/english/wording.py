"""Bringing the many ways to say a thing down to the one that the reader's phrases match.

The result is lower-case words with single spaces. Quoted text becomes Q0, Q1 and so on, a column
C0, an ordinal #2, and "last" #-1. Articles and polite verbs are left out.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import regex

from l3_jax.edits.english.names import CARDINALS, ORDINALS, Columns

_DATE_CODES = r"(?:yyyy|yy|mmmm|mmm|mm|dd|hh|ss|day|month|year|[dmh])"
TOKEN = regex.compile(
    r"""(?sx) "(?P<double>(?:[^"]|"")*)" | [“„”](?P<curly>.*?)[”“] | `(?P<back>.*?)`
    | «(?P<angled>.*?)» | 「(?P<cornered>.*?)」
    | (?<!\w)'(?P<single>.*?)'(?!\w) | ‘(?P<curly_single>.*?)’(?!\w)"""
    rf"| (?i:(?P<codes>{_DATE_CODES}(?:[-/.:]{_DATE_CODES})+|yyyymmdd)\b)"
    r"""| (?P<word>\(if\ any\) | \d\d?:\d\d | \d+(?:st|nd|rd|th)\b
        | (?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)? | [\p{L}_][\p{L}\p{M}_]*(?:['’]\p{L}+)? | \d+)
    | (?P<hyphen>(?<=[\w"'”])-(?=\w)) | (?P<mark>\S)"""
)
_GRAMMAR_MARKS = {",": ",", ";": ";", ":": ",", "+": "plus", "&": "then"}
_OPERATORS = {"*": "times", "×": "times", "/": "divided by", ">": "more than", "<": "less than"}
_MARKS = {
    "comma": ",",
    "(?:dash|hyphen)": "-",
    "(?:dot|period|full stop)": ".",
    "backslash": "\\",
    "(?:forward )?slash": "/",
    "underscore": "_",
    "semi ?colon": ";",
    "colon": ":",
    "at (?:sign|symbol)": "@",
    "(?:pipe|vertical bar)": "|",
    "(?:asterisk|star)": "*",
    "hash(?: sign)?": "#",
    "dollar(?: sign| symbol)": "$",
    "euro(?: sign| symbol)": "€",
    "percent(?: sign| symbol)": "%",
    "plus sign": "+",
    "minus sign": "-",
    "equals? sign": "=",
    "ampersand": "&",
    "apostrophe": "'",
    "(?:double )?(?:quote|quotation mark)": '"',
    "open(?:ing)? (?:bracket|parenthesis)": "(",
    "clos(?:e|ing) (?:bracket|parenthesis)": ")",
    "tab": "\t",
    "(?:line break|new ?line)": "\n",
}
_PAIRS = {
    "square brackets": "[]",
    "angle brackets": "<>",
    "(?:curly brackets|braces)": "{}",
    "(?:round brackets|brackets|parentheses|parens)": "()",
    "(?:double )?(?:quotes|quotation marks)": '""',
}
_ENCLOSE = r"(?:(?:wrap|enclose|surround)(?:ed|ped|d)?(?: it| the text)?|put it)"
_UPPER = r"(?:upper ?cased?|capitals|capital letters|caps|upper)"
_LOWER = r"(?:lower ?cased?|small letters|lower)"
_TO = r"(?:(?:converted|convert|changed|change|turned|turn|written) )?(?:it )?(?:in|into|to|as)"
_NOUN = r"(?:word|name|number|letter|character|digit|part|space|Q\d+)"
_VERB = r"round|pad|multiply|divide|format|reformat|write|convert|change|turn|read"
_OBJECT = (
    r"(?:#-?\d+ )?(?:text|number|amount|price|date|time|word)(?: (?:of|in) column \S+)?|column \S+"
)
# Everyday names of things that the language has no unit for.
_SHORTHANDS = {
    r"(?:e ?mail )?domain(?: name)?": "text after last at sign",
    r"user ?name": "text before first at sign",
    r"file ?name without (?:the |its )?(?:file )?extension": "text before last dot of file name",
    r"(?:without|remove|drop) (?:the |its )?(?:file )?extension": "text before last dot",
    r"(?:file )?extension": "text after last dot",
    r"file ?name": "last slash separated part",
    r"(?:without|remove|delete|drop|strip) (?:the |any |all )?(?:text |anything |everything )?"
    r"(?:in|inside) (?:the )?(?:brackets|parentheses)": "without bracketed notes",
    r"(?<=number )with commas": "with comma between thousands",
    r"as an? percent(?:age)?": "times 100 , then percent sign",
    r"swap (?:the )?first and (?:the )?last (name|word)s?": r"last \1 , space , first \1",
    r"first sentence": "text before first dot",
    r"insert (.+) after (?:the )?(\w+) character": (
        r"text through \2 character , then \1 , then text after \2 character"
    ),
    r"(?:mask|hide) (?:all|everything) (?:but|except) (?:the )?last (\w+) (?:digits|characters)": (
        r"all but last \1 characters , with every character replaced by star , "
        r"then last \1 characters"
    ),
}
# In order: a later line sees what the earlier ones left.
SYNONYMS = [
    (r"the|an?|please|just|only|its|their|occurrences? of|instances? of", ""),
    (r"take|taking|use|using(?! Q)|get|extract|keep|give(?: me)?|return|output|show|put", ""),
    (r"grab|pick|select|copy|find|pull out|concatenate|make(?: it)?|finally", ""),
    (
        r"i want|i need|i(?:'d| would) like",
        "",
    ),
    *((word, str(number)) for number, word in enumerate(CARDINALS, 1)),
    (r"(?<=\d )(?<!#\d )seconds?(?= *(?:[,;]|$|then|written|counted))", "secs"),
    *((word, f"#{number}") for number, word in enumerate(ORDINALS, 1)),
    (r"(\d+)(?:st|nd|rd|th)", r"#\1"),
    (r"penultimate|next to last|last but 1", "#-2"),
    (r"(?<!from )#(\d+) (?:to|from) last|#(\d+) last", r"#-\1\2"),
    (r"last|final|rightmost", "#-1"),
    (r"leftmost|left(?= \d)", "#1"),
    (r"right(?= \d)", "#-1"),
    (r"middle name", "#2 name"),
    (
        r"(?:surround|wrap)(?:ed|ped)?(?: it| text)? (?:with|in|by) (Q\d+)(?! and Q)",
        r"surround with \1 and \1",
    ),
    (r"surrounded by|wrapped in", "surround with"),
    (
        r"(?:join|combine)(?! them| with| by) (.+?) (?:with|by|using)(?= Q\d+| spaces?)",
        r"\1 joined by",
    ),
    (r"^(?:join|combine)(?! them| with| by)", ""),
    (r"(?:, )?each followed by (Q\d+)", r"joined by \1 then \1"),
    (r"(?:^number of|(?<=then )number of|count(?: of)?) (\S+s)", r"count of \1"),
    (r"^length(?: of)?", "count of characters of text"),
    (r"of text text", "of text"),
    (r"^doubled?(?: it| number)?", "times 2"),
    (r"mod", "modulo"),
    (r"(?<=is )(?:greater than|larger than|over|above)|(?<=not )greater than", "more than"),
    (r"(?<=is )(?:smaller than|under|below)", "less than"),
    (r"(?<!is )(more|less) than(?= -?[\d.]+ (?:,|then))", r"is \1 than"),
    (r"is not is", "is not"),
    (r"block capitals", "capitals"),
    (r"(?:(?:convert |converted )?(?:to|in|into) )?(snake|kebab)[ _]?case", r"in \1 case"),
    (rf"#(\d+) ({_NOUN}) from (?:end|right|back)", r"#-\1 \2"),
    (r"(\d+) (#-?1)(?= [a-z])", r"\2 \1"),
    (r"chars?", "character"),
    (r"white ?spaces?|blanks|blank spaces?", "spaces"),
    (r"(?:field|item|segment|piece|section|element|token|chunk|component)(s?)", r"part\1"),
    (r"e ?mail(?: address(es)?)?", r"e mail address\1"),
    (r"punctuation(?! marks?)|symbols|special characters", "punctuation marks"),
    (r"(?:groups?|blocks?|sequences?) of", "run of"),
    (r"capitalized", "capitalised"),
    (r"capitalize", "capitalise"),
    (r"col", "column"),
    (r"#(\d+) column", r"column \1"),
    (r"(?:whole|entire|full|original) (?:text|cell|input|value|string|thing|name)", "text"),
    (r"cell|input|value|string|everything|anything|whatever is|what is|substring", "text"),
    (
        r"(?:rest|remainder|(?<!separated )parts?|bit|portion)"
        r"(?= after| before| between| inside| up to)",
        "text",
    ),
    (r"(?:to )?left of", "before"),
    (r"(?:to )?right of", "after"),
    (r"date's (\S+)", r"\1 of date"),
    (r"(?:that )?comes (after|before)", r"\1"),
    (r"unchanged|as it is|as is", ""),
    (r"surname|family name", "#-1 name"),
    (r"given name|forename", "#1 name"),
    (r"(#-?\d+) initial", r"#1 letter of \1 name"),
    (r"initials(?: of (?:each|every|all) words?)?", "#1 letter of each word"),
    (r"initial", "#1 letter"),
    (r"#1 letters of (?:all |each )?words?", "#1 letter of each word"),
    (r"(#-?\d+) and (#-?\d+) (word|name)s?(?! joined| separated)", r"\1 \3 , space , \2 \3"),
    (rf"(#-?\d+) and (#-?\d+) ({_NOUN})s?", r"\1 \3 and \2 \3"),
    (rf"({_NOUN})'s (#-?\d+ (?:\d+ )?{_NOUN}s?)", r"\1 and of that \2"),
    (r"(?:when )?(?:split|separated|delimited) (?:by|on|at) (Q\d+|spaces?)", r"split \1"),
    (r"(parts?(?: \d+)?) (?:, )?split (\S+)", r"\2 separated \1"),
    (r"split (\S+) (?:, )?(?:and |then )*(#-?\d+) part", r"\2 \1 separated part"),
    (r"delimited", "separated"),
    (r"part (?:of|in) (\S+) separated list", r"\1 separated part"),
    (r"split", "joined by"),
    (r"(?:joined|join|join them|separated|concatenated|combined) (?:with|by)", "joined by"),
    (r"with (Q\d+|spaces?) (?:in )?between(?: them)?(?! thousands)", r"joined by \1"),
    (r"joined together|concatenated|with nothing between(?: them)?", "run together"),
    (r"(?:in )?reversed?(?: order)?(?: of)?|backwards", "reversed"),
    (r"reversed ((?:all )?(?:\S+ separated )?(?:words|parts|letters|digits))", r"\1 reversed"),
    (r"(?:and )?(?:then|followed by|after that)|, next", "then"),
    (r"until|till|up until", "up to"),
    (r"up to (?:but )?(?:not including|excluding)", "up to"),
    (r"(?:up to and including|up through)", "through"),
    (r"following", "after"),
    (r"preceding", "before"),
    (r"starting (?:from|at)", "from"),
    (r"beginning", "start"),
    (r"(?:text|all) (?:but|except(?: for)?)|except(?: for)?", "all but"),
    (r"(?:all )?(?:upper ?case|caps) word(s?)", r"all capitals word\1"),
    (rf"{_TO} (?:all )?{_UPPER}(?: letters)?(?! word)", "in capitals"),
    (rf"{_TO} (?:all )?{_LOWER}(?: letters)?", "in lower case"),
    (r"upper ?case (letters?)", r"capital \1"),
    (r"(?<!in )lower ?case (letters?)", r"small \1"),
    (r"all caps|upper ?cased?", "in capitals"),
    (r"(?<!in )lower ?cased?", "in lower case"),
    (rf"(?:{_TO} )?(?:title|proper) ?cased?", "in title case"),
    (rf"(?:{_TO} )?sentence ?cased?", "in sentence case"),
    (r"capitalise (?:#1 letter of )?(?:each|every|all) words?", "in title case"),
    (r"(?:with )?(?:each|every) word capitalised", "in title case"),
    (
        r"capitalise #1 letter(?: of)?|with (?:#1 letter capitalised|capital #1 letter)",
        "in sentence case",
    ),
    (r"capitalise|capitalised(?! words?)", "in title case"),
    (r"(?:with )?(?:case swapped|swap(?:ped)? case|invert(?:ed)? case)", "with case swapped"),
    (
        r"remov(?:e|ing)|delet(?:e|ing)|strip(?: out)?|drop(?:ping)?|get rid of|with no(?! dec)",
        "without",
    ),
    (r"with ((?:\S+ ){1,4}?)(?:removed|deleted|stripped|dropped)", r"without \1"),
    (r"without (?:any|all|every|each)(?! capitals)", "without"),
    (
        r"without (?:non|text that is not|all but) (?:digits?|numeric|numbers)(?: characters?)?",
        "digits",
    ),
    (
        r"without (?:non|text that is not|all but) (?:letters?|alphabetic)(?: characters?)?",
        "letters",
    ),
    (r"without prefix", "without leading"),
    (r"without suffix", "without trailing"),
    (r"diacritics", "accents"),
    (
        r"without (?:extra|double|repeated) spaces|collapse spaces|trim(?:med)?(?: spaces)?",
        "with single spaces",
    ),
    (rf"({_VERB}) ({_OBJECT})(?= (?:to|as|by|with|like|in|into|up|down|from) )", r"\2 \1"),
    (r"replacing|change|substitute|swap(?= Q| spaces)", "replace"),
    (r"changed (?:to|into)|replaced with|turned into", "replaced by"),
    (r"multipl(?:y|ied)(?: it)? by", "times"),
    (r"divide(?: it)? by", "divided by"),
    (r"(?:add|increased? by)(?= -?\d)", "plus"),
    (r"(?:subtract|decreased? by|less)(?= \d)", "minus"),
    (r"round(?: it| off)?|rounded off", "rounded"),
    (r"decimal (?:places?|digits?)|decimals|dp|places", "decimal"),
    (r"integer|whole numbers", "whole number"),
    (r"amount|price", "number"),
    (r"thousands? separators?", "between thousands"),
    (r"mins?", "minutes"),
    (r"pad(?: it)?", "padded"),
    (r"zeroe?s", "zero"),
    (
        r"(?:re)?format(?:ted)?(?: it)?|write(?: it)?|shown|displayed|convert(?:ed)?(?: it)?",
        "written",
    ),
    (
        r"(?:written )?(?:in|with|to) (?:written|form) (Q\d+)|(?:in|to) (Q\d+) written",
        r"written as \1\2",
    ),
    (r"written in (?=capitals|\S+ case)(\S+)", r"in \1"),
    (r"written from (Q\d+) (?:to|into) (Q\d+)", r"read as \1 written as \2"),
    (r"parsed|interpreted", "read"),
    (r"day of week|day name|name of (?:week)?day|weekday name", "weekday"),
    (r"name of month|month's name|full month name", "month name"),
    (r"abbreviated|3 letter(?= month| weekday)|2 digit(?= year)", "short"),
    (r"else|or else|if not", "otherwise"),
    (r"when", "if"),
    (r"empty|missing", "blank"),
    (r"doesn't", "does not"),
    (r"isn't", "is not"),
    (r"begins? with|start with", "starts with"),
    (r"(?<!to )end with", "ends with"),
    (r"contains?|includes?|have", "has"),
    (r"equals|is equal to|is exactly", "is"),
    (r"there (?:is|are)", "text has"),
    (r"\(if any\)|(?:, )?if any|(?:, )?if text has 1(?= *(?:,|$))", "optional"),
]


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


class Wording(NamedTuple):
    """A description, ready for the reader."""

    words: str
    quotes: list[str]  # the text of Q0, Q1 and so on


def simplify(description: str, columns: Columns) -> Wording:
    """A description in the reader's words. Each of `columns` may be named bare, or in quotes."""
    quotes: list[str] = []

    def quote(text: str) -> str:
        quotes.append(text)
        return f"Q{len(quotes) - 1}"

    words = " ".join(filter(None, (_word(token, quote) for token in TOKEN.finditer(description))))
    words = re.sub(r"(?<!\S)column ([a-z])(?!\S)", lambda m: f"column {ord(m[1]) - 96}", words)
    named = list(zip(columns.numbers, columns.names, strict=True))
    for number, name in named:
        for index in (index for index, text in enumerate(quotes) if text == name):
            words = _whole_words(f"(?:column )?Q{index}(?: column)?").sub(f"column {number}", words)
    for number, name in sorted(named, key=lambda pair: -len(pair[1])):
        bare = " ".join(filter(None, (_word(token, quote) for token in TOKEN.finditer(name))))
        if bare:
            follows = r"(?! (?:\d+ )?(?:words?|letters?|characters?|digits?|parts?)(?!\S))"
            pattern = rf"(?:column )?{re.escape(bare)}(?: column)?{follows}"
            words = _whole_words(pattern).sub(f"column {number}", words)
    for name, meaning in _SHORTHANDS.items():
        words = _whole_words(name).sub(meaning, words)
    for name, pair in _PAIRS.items():
        opening, closing = quote(pair[0]), quote(pair[1])
        around = rf"{_ENCLOSE} (?:in|with|by) {name}"
        words = _whole_words(around).sub(f"surround with {opening} and {closing}", words)
        within = rf"(?:in|inside|within|between)(?: the)? {name}"
        words = _whole_words(within).sub(f"between {opening} and {closing}", words)
        if pair[0] != pair[1]:
            words = _whole_words(name).sub(f"{opening} and {closing}", words)
    words = words.replace("decimal comma", "decimal_comma")
    for name, mark in _MARKS.items():
        words = _whole_words(f"{name}(?:e?s)?").sub(quote(mark), words)
    for pattern, replacement in SYNONYMS:
        words = " ".join(_whole_words(pattern).sub(replacement, words).split())
    return Wording(words.strip(" ,;"), quotes)


def _word(token: regex.Match, quote: Callable[[str], str]) -> str:
    """What a token of the description becomes."""
    text = token[token.lastgroup or 0]
    match token.lastgroup:
        case "word":
            return text.replace(",", "") if text[-1].isdigit() else text.lower().replace("’", "'")
        case "double":
            return quote(text.replace('""', '"'))
        case "hyphen":
            around = token.string[token.start() - 1 : token.end() + 1]
            return "to" if re.fullmatch(r"\d-\d", around) else ""
        case "mark" if text in '"“”':
            raise ValueError("a quotation mark is never closed")
        case "mark" if text == "." and re.search(r"""[\w"'”)]$""", token.string[: token.start()]):
            return ";"
        case "mark" if text == "(" and token.string[token.end() :][:1].isalpha():
            return ","
        case "mark" if text == ")" and re.search(r"""[\w"]$""", token.string[: token.start()]):
            return ""
        case "mark" if text in _OPERATORS and re.match(r" ?\d", token.string[token.end() :]):
            return _OPERATORS[text]
        case "mark" if text in _GRAMMAR_MARKS:
            return _GRAMMAR_MARKS[text]
    return quote(text)
