"""Other ways to say what the grammar's phrases say. Only text that a person typed passes through.

Each line is a pattern of whole words, and its meaning. Each has a case in `test_paraphrases.py`.
A line may drop a word only if the word changes nothing. Where a wording has two meanings, it has no
line here, and is refused.
"""

import re
from collections.abc import Callable

from l3_jax.edits.english.wording import Wording, whole_words
from l3_jax.edits.language.names import CARDINALS, ORDINALS

MARKS = {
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
PAIRS = {
    "square brackets": "[]",
    "angle brackets": "<>",
    "(?:curly brackets|braces)": "{}",
    "(?:round brackets|brackets|parentheses|parens)": "()",
    "(?:double )?(?:quotes|quotation marks)": '""',
}
ENCLOSE = r"(?:(?:wrap|enclose|surround)(?:ed|ped|d)?(?: it| the text)?|put it)"
_UPPER = r"(?:upper ?cased?|capitals|capital letters|caps|upper)"
_LOWER = r"(?:lower ?cased?|small letters|lower)"
_TO = r"(?:(?:converted|convert|changed|change|turned|turn|written) )?(?:it )?(?:in|into|to|as)"
_NOUN = r"(?:word|name|number|letter|character|digit|part|space|Q\d+)"
_VERB = r"round|pad|multiply|divide|format|reformat|write|convert|change|turn|read"
_OBJECT = (
    r"(?:#-?\d+ )?(?:text|number|amount|price|date|time|word)(?: (?:of|in) column \S+)?|column \S+"
)
_REMOVE = r"remov(?:e|ing)|delet(?:e|ing)|strip(?: out)?|drop(?:ping)?|get rid of"
_TAKE = r"take|get|extract|keep|return|grab|pick|select|find|pull out"
_ALONE = r"(?! of| from| in (?!capitals|\S+ case|upper|lower|caps))"  # and not part of something
_MASK = r"(?:mask|hide|replace)"
_BUT_THE_LAST = r"(?:but|except(?: for)?) (?:the )?last (\w+)"
_WITH_MASK = r"(?:with|using|by) (?:an? )?(\S+)$"


def _masked(unit: str) -> str:
    """Hiding each unit before the last few digits. "Text before" would lose a space before them."""
    return (
        r"all but last character of text through last \1 digits from end , "
        rf"with every {unit} replaced by \2 , then text from last \1 digits from end"
    )


# Everyday names of things that the language has no unit for.
SHORTHANDS = {
    r"(?:e ?mail )?domain(?: name)?": "text after last at sign",
    r"zip(?: ?code)?": "last 5 digit number",
    r"user ?name": "text before first at sign",
    r"file ?name without (?:the |its )?(?:file )?extension": "text before last dot of file name",
    r"(?:without|remove|drop) (?:the |its )?(?:file )?extension": "text before last dot",
    r"(?:file )?extension": "text after last dot",
    r"file ?name": "last slash separated part",
    r"(?:without|remove|delete|drop|strip) (?:the |any |all )?(?:text |anything |everything )?"
    r"(?:in|inside) (?:the )?(?:brackets|parentheses)": "without bracketed notes",
    r"(?<=number )with commas": "with comma between thousands",
    r"^add commas$": "with comma between thousands",
    r"(?:(?:format|convert|turn|write)(?: it)? )?(?:as|to|into) (?:an? )?percent(?:age)?(?! sign)"
    r"((?: ,)? (?:with|to|rounded|and round) [^,;]*(?:decimals?|places?|dp|number|integer))?": (
        r"times 100\1 , then percent sign"
    ),
    r"with (?:an? )?(percent (?:sign|symbol))$": r"then \1",
    r"what's": "what is",
    r"put (?:double )?quotes around(?: it| the text)?$": "put it in quotes",
    r"swap (?:the )?first and (?:the )?last (name|word)s?": r"last \1 , space , first \1",
    r"insert (.+) after (?:the )?(\w+) character": (
        r"text through \2 character , then \1 , then text after \2 character"
    ),
    r"^(?:mask|hide) (.* (?:digits|characters|last \w+))$": r"mask \1 with star",
    rf"^{_MASK} (?:all|everything) {_BUT_THE_LAST} characters {_WITH_MASK}": (
        r"all but last \1 characters , with every character replaced by \2 , "
        r"then last \1 characters"
    ),
    rf"^{_MASK} (?:all|everything) {_BUT_THE_LAST} digits {_WITH_MASK}": _masked("character"),
    rf"^{_MASK} all (?:the )?digits {_BUT_THE_LAST} {_WITH_MASK}": _masked("digit"),
    rf"^{_MASK} (?:all )?(?:the )?(digits|letters) {_WITH_MASK}": r"replace \1 with \2",
}
# In order: a later line sees what the earlier ones left.
REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?:contains|has|is) (?:only|just|all) (digits|letters)", r"is run of \1"),
    (r"(?<!contains )(?<!contain )(?<!has )(?<!have )(?:just|only)", ""),
    (r"the|an?|please|its|their|occurrences? of|instances? of", ""),
    (rf"^make ((?:first|last) (?:\S+ )?{_NOUN}s?) (upper ?case|lower ?case)$", r"\2 \1"),
    (rf"(?:, and|and|,) (?:{_TAKE})(?! Q)", "then"),
    (r"^concatenate ((?:(?!with|using|by).)+)$", r"\1 run together"),
    (r"^concatenate", "join"),
    # To find a text is not to write it.
    (rf"(?!return)(?:{_TAKE})(?! Q\d+(?! separated| column))", ""),
    (r"taking|use|using(?! Q| space)|give(?: me)?|return|output|show|put|copy|make(?: it)?", ""),
    (r"i want|i need|i(?:'d| would) like|finally", ""),
    ("|".join(CARDINALS), lambda word: str(1 + CARDINALS.index(word[0]))),
    (r"(?<=\d )(?<!#\d )seconds?(?= *(?:[,;]|$|then|written|counted))", "secs"),
    ("|".join(ORDINALS), lambda word: f"#{1 + ORDINALS.index(word[0])}"),
    (r"(\d+)(?:st|nd|rd|th)", r"#\1"),
    (r"penultimate|next to last|last but 1", "#-2"),
    (r"(?<!from )#(\d+) (?:to|from) last|#(\d+) last", r"#-\1\2"),
    (r"last|final|rightmost", "#-1"),
    (r"#-1 (\d+) digits from end", r"#-\1 digit"),
    (r"leftmost|left(?= \d)", "#1"),
    (r"right(?= \d)", "#-1"),
    (r"middle initial", "#1 letter of middle name"),
    (r"middle names?", "#2 through #-2 names"),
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
    (r"as it is|as is", "unchanged"),
    (r"(?<!leave )unchanged", ""),
    (r"surname|family name", "#-1 name"),
    (r"given name|forename", "#1 name"),
    (r"^#-1 , #1$", "#-1 name , #1 name"),
    (r"^#1 name and #-1 name", "#1 and #-1 name"),
    (r"#1 and #-1 initials?", "#1 initial then #-1 initial"),
    (r"(#-?\d+) initial", r"#1 letter of \1 name"),
    (r"initials(?: of (?:each|every|all) words?)?", "#1 letter of each word"),
    (r"initial", "#1 letter"),
    (r"#1 letters of (?:all |each )?words?", "#1 letter of each word"),
    (
        rf"(?:{_REMOVE}|without|(?:all|text) (?:but|except)) "
        rf"#1 (\d+ )?(?:{_NOUN}s? )?and #-1 (\d+ )?(word|letter|character|digit)s?",
        r"without #1 \1\3 , without #-1 \2\3",
    ),
    (
        r"(?<!of )(?<!between )(#-?\d+) and (#-?\d+) (word|name)s?"
        rf"(?! joined| separated| split| with| and| run){_ALONE}",
        r"\1 \3 then space then \2 \3 both",
    ),
    (
        rf"(?<!between )(#-?\d+) and (#-?\d+) (letter|character|digit)s?(?! joined| split){_ALONE}",
        r"\1 \3 then \2 \3 both",
    ),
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
    (r"both (?:, )?(?:all )?in", "all in"),  # a change of case after a pair is for both
    (r"both", ""),
    (rf"{_REMOVE}|with no(?! dec)|(?<=, )no(?= spaces)", "without"),
    (r"with ((?:\S+ ){1,4}?)(?:removed|deleted|stripped|dropped)", r"without \1"),
    (r"without (?:any|all|every|each)(?! capitals| but)", "without"),
    (
        r"without (?:non|text that is not|all but) (?:digits?|numeric|numbers)(?: characters?)?",
        "digits",
    ),
    (
        r"without (?:non|text that is not|all but) (?:letters?|alphabetic)(?: characters?)?",
        "letters",
    ),
    (
        r"^(?:letters and (?:digits|numbers)|(?:digits|numbers) and letters"
        r"|without non alphanumeric(?: characters)?)$",
        "all runs of letters and digits run together",
    ),
    (r"^without time$", "date"),
    (r"without leading and trailing (Q\d+|spaces)", r"without leading \1 , without trailing \1"),
    (r"without prefix", "without leading"),
    (r"without suffix", "without trailing"),
    (r"diacritics", "accents"),
    (
        r"without (?:extra|double|repeated) spaces|collapse spaces"
        r"|trim(?:med)?(?: spaces|(?= *(?:$|[,;]|and |then |it|text|column|otherwise)))",
        "with single spaces",
    ),
    (rf"({_VERB}) ({_OBJECT})(?= (?:to|as|by|with|like|in|into|up|down|from) )", r"\2 \1"),
    (r"replacing|change|substitute|swap(?= Q| spaces)", "replace"),
    (r"changed (?:to|into)|replaced with|turned into", "replaced by"),
    (r"(without|replace) word (Q\d+)", r"\1 whole word \2"),
    (r"(without|replace) (?:letter|character|text) (Q\d+)", r"\1 \2"),
    (r"([\d.]+) percent", r"\1%"),
    (r"multipl(?:y|ied)(?: it)? by", "times"),
    (r"divide(?: it)? by", "divided by"),
    (r"(?:add|increased? by)(?= -?\d)", "plus"),
    (r"(?:subtract|decreased? by|less)(?= \d)", "minus"),
    (r"round(?: it| off)?|rounded off", "rounded"),
    (r"decimal (?:places?|digits?)|decimals|dp|places", "decimal"),
    (r"truncated? to (\d+) decimal", r"rounded toward zero to \1 decimal"),
    (r"integer|whole numbers", "whole number"),
    # With no clause to say that it is the only one, it would be the first number, of whatever.
    (r"(?:amount|price)(?= (?:, )?(?:times|divided|plus|minus|rounded|with|to|by) )", "number"),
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
    (r"(?:date and )?time (?:written )?(?:in|as|to) iso(?: written)?", "date in iso time"),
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
    (r"has word (Q\d+)", r"has whole word \1"),
    (r"has (?:letter|character|text) (Q\d+)", r"has \1"),
    (r"equals|is equal to|is exactly", "is"),
    (r"there (?:is|are)", "text has"),
    (r"\(if any\)|(?:, )?if any|(?:, )?if text has 1(?= *(?:,|$))", "optional"),
]


def paraphrased(wording: Wording) -> Wording:
    """A description that a person typed, in the words of the grammar."""
    words, plurals = wording.words, wording.plurals
    quote = wording.quote
    for name, meaning in SHORTHANDS.items():
        words = whole_words(name).sub(meaning, words)
    for name, pair in PAIRS.items():
        opening, closing = quote(pair[0]), quote(pair[1])
        around = rf"{ENCLOSE} (?:in|with|by) {name}"
        words = whole_words(around).sub(f"surround with {opening} and {closing}", words)
        within = rf"(?:in|inside|within|between)(?: the)? {name}"
        words = whole_words(within).sub(f"between {opening} and {closing}", words)
        if pair[0] != pair[1]:
            words = whole_words(name).sub(f"{opening} and {closing}", words)
    words = words.replace("decimal comma", "decimal_comma")
    for name, mark in MARKS.items():
        plurals.add(plural := quote(mark))
        words = whole_words(f"{name}e?s").sub(plural, whole_words(name).sub(quote(mark), words))
    for pattern, replacement in REWRITES:
        words = " ".join(whole_words(pattern).sub(replacement, words).split())
    return wording._replace(words=words.strip(" ,;"))
