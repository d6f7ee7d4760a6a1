"""From English to a rule, or to a message that says what could not be read.

A description is only ever matched against phrases. None of it is run as code, or as a pattern.
"""

import collections
import contextlib
import difflib
import functools
import re
import unicodedata
from collections.abc import Sequence

from l3_jax.edits.english.cursor import UNIT_NAMES, Cursor, Stuck
from l3_jax.edits.english.declared import with_constructs
from l3_jax.edits.english.grammar import take_rule
from l3_jax.edits.english.paraphrases import paraphrased
from l3_jax.edits.english.piece_phrases import FIELDS
from l3_jax.edits.english.wording import TOKEN, as_written, in_words
from l3_jax.edits.english.writer import write_piece, write_rule
from l3_jax.edits.language.calendar_names import LANGUAGES
from l3_jax.edits.language.names import CARDINALS, ONE_COLUMN, ORDINALS, Columns, ordinal, quoted
from l3_jax.edits.language.pieces import Extract
from l3_jax.edits.language.rules import Rule
from l3_jax.edits.language.steps import CONSTRUCTS

MAX_DESCRIPTION_LENGTH = 4000
_STEM = 5  # letters by which words are compared
_LEAST_SHARED = 0.2  # as for one word that five phrases have
PHRASEBOOK = (
    "the first word",
    "the last 4 digits",
    "the first letter of the second word",
    "characters 3 to 5",
    "all but the last 2 characters",
    "the third comma-separated part",
    'the text before the first "@"',
    'the text after the last "/"',
    'the text between the first "(" and the next ")"',
    'the text from the first digit up to and including the last "."',
    'the first letter of each word, joined by "."',
    "all the words in reverse order",
    "the text in capitals",
    "the text in lower case",
    "the text in title case",
    "the text in sentence case",
    "the text without accents",
    "the text with single spaces",
    "the text without any punctuation marks",
    'the text with every "-" replaced by " "',
    'the text, padded on the left with "0" to 5 characters',
    "the number, rounded to 2 decimals",
    "the number, rounded down to a multiple of 10, plus 5",
    "the number, divided by 1000, rounded to the nearest 0.5",
    'the number, times 100, with "," between thousands',
    'the date, read as day/month/year, written like "14 March 2021"',
    "the month name of the date",
    'the time, rounded to the nearest 15 minutes, written like "3:30 PM"',
    'the date in UTC, written like "2021-03-14T15:30:45Z"',
    "mask all but the last 4 digits with *",
    'if the text contains ",": the first word; otherwise: the last word',
    'if the text is blank: "none"; otherwise: the text',
    'if column 1 is more than column 2: "over"; otherwise: "under"',
    'the text with every whole word "St" replaced by "Street"',
    *(sample for construct in CONSTRUCTS for sample in construct.SAMPLES),
)
_BARE_LAYOUT = re.compile(
    r"(?:like|as|(?:in|to) the format|format) ((?=.*(?:\d{4}|(?i:yy)))[\w ,./:-]*\w)\.?$"
)
_BARE_REPLACEMENT = re.compile(r"(?i:replace) (?:every |all )?(\S+) (?:with|by) (\S*[^\s,])(?=,|$)")
_BARE_PLACES = re.compile(r"(?<=as |ke )(?=(?:.*[X#]){3})[-+(\dX#][-+()\dX#./ ]*$")
_BARE_WORD = re.compile(r"(?i:(replace the word)) (\S+) (?:with|by) (\S*[^\s,])(?=,|$)")
_BARE_MASK = re.compile(
    r"^((?i:mask|hide|replace all but) .* (?:with|using) (?:an? )?)(\w)(?:'?s)?\.?$"
)
_OTHER_WORDS = """uppercase lowercase capitalise capitalize replace remove everything initials dash
hyphen slash underscore column right ends exactly least most more fewer than not does has nothing
zero leading trailing width length position start end it name result that add append insert prefix
prepend leave alone instead hundred thousand whole toward plainly point minus hours days weeks run
together counted iso half front at or but for into sign symbol every long longer shorter no reversed
then optional secs swapped decimal_comma truncate onwards through count modulo ordinal away decimal
surround serial unix utc mask hide percent find extract keep trim only snake kebab columns"""
VOCABULARY = frozenset(
    re.findall(
        r"[a-z_]+",
        " ".join(
            [*PHRASEBOOK, *UNIT_NAMES, *FIELDS, *ORDINALS, *CARDINALS, *LANGUAGES, _OTHER_WORDS]
        ).lower(),
    )
)


def read_written(description: str, columns: Columns = ONE_COLUMN) -> Rule:
    """The inverse of `write_rule`. It knows no paraphrase, so none can change a searched rule."""
    wording = with_constructs(in_words(description, Columns((), ())), columns)
    return take_rule(Cursor(as_written(wording), columns))


def read_rule(description: str, columns: Columns = ONE_COLUMN) -> Rule:
    """The rule that a description gives, for a table with these input columns.

    A rule's own English means that rule. Any other text is taken as a paraphrase.

    Raises ValueError if there is none. The message names the words, and the nearest wording.
    """
    if not 0 < len(description.strip()) <= MAX_DESCRIPTION_LENGTH:
        raise ValueError(
            f"the description has {len(description.strip())} characters; "
            f"it takes 1 to {MAX_DESCRIPTION_LENGTH}"
        )
    description = unicodedata.normalize("NFC", description)
    with contextlib.suppress(ValueError):
        if write_rule(rule := read_written(description, columns), columns) == description:
            return rule
    try:
        return _read(description, columns)
    except Stuck as stuck:
        raise _explained(description, columns, *stuck.args) from None
    except ValueError as error:
        raise ValueError(f"cannot read the description: {error}") from None


def _read(description: str, columns: Columns) -> Rule:
    """Tries the words as they are; then with columns' names as columns; then with quotes added."""
    problems: list[ValueError] = []
    requoted = _with_quotes(description)
    for text, names in (
        (description, Columns((), ())),
        (requoted, columns),
        (description, columns),
    ):
        cursor = None
        try:
            cursor = Cursor(paraphrased(with_constructs(in_words(text, names), columns)), columns)
            rule = take_rule(cursor)
        except Stuck:
            problems.append(Stuck(cursor))
        except ValueError as error:
            problems.append(error)
        else:
            # Several texts in quotes and nothing else, as in "first" + "last", may be columns.
            if names or _reads_a_cell(rule) or " " not in cursor.words:
                return rule
    named = [problem for problem in problems if not isinstance(problem, Stuck)]
    raise (named or problems)[-1]


def _reads_a_cell(rule: Rule) -> bool:
    condition, pieces = rule.branches[0]
    return bool(condition) or any(isinstance(piece, Extract) for piece in pieces)


def _with_quotes(description: str) -> str:
    """Quotes a date's layout, and what is replaced if that is plainly not the rule's wording."""

    def literal(word: str) -> str:
        is_text = len(word) == 1 or not re.fullmatch("[a-z]+", word)
        return quoted(word) if is_text and word[0].isalnum() else word

    if '"' in description:
        return description
    description = _BARE_LAYOUT.sub(lambda found: f'as "{found[1]}"', description)
    description = _BARE_PLACES.sub(lambda found: quoted(found[0]), description)
    description = _BARE_WORD.sub(r'\1 "\2" with "\3"', description)
    description = _BARE_MASK.sub(lambda found: f'{found[1]}"{found[2]}"', description)
    return _BARE_REPLACEMENT.sub(
        lambda found: f"replace {literal(found[1])} with {literal(found[2])}", description
    )


def _explained(description: str, columns: Columns, cursor: Cursor) -> ValueError:
    typed = {token["word"].lower() for token in TOKEN.finditer(description) if token["word"]}
    unknown = [
        word
        for word in dict.fromkeys(cursor.words.split())
        if word in typed and word not in VOCABULARY and not re.fullmatch(r"[-\d.:]+", word)
    ]
    if unknown:
        problem = f"cannot read {', '.join(map(repr, unknown))} in the description"
    elif cursor.rest:
        problem = f"cannot read the description from here: {_rest_in_words(cursor)}"
    else:
        problem = "the description ends too soon"
    nearest = _respelled(description, columns, unknown)
    if not nearest:
        problem += ". Examples that are filled in may show what no description can"
        nearest = _on_the_same_subject(description)
    advice = f". The nearest wording is: {nearest}" if nearest else ""
    return ValueError(problem + advice)


def _on_the_same_subject(description: str) -> str | None:
    """The phrase that shares the most words that few others have. None if none shares one."""

    def words_of(text: str) -> set[str]:
        return {word[:_STEM] for word in re.findall("[a-z]{3,}", text.lower())}

    phrases = {phrase: words_of(phrase) for phrase in PHRASEBOOK}
    counts = collections.Counter(word for words in phrases.values() for word in words)
    typed = words_of(description)

    def shared(phrase: str) -> float:
        return sum(1 / counts[word] for word in phrases[phrase] & typed)

    best = max(phrases, key=lambda phrase: (shared(phrase), -len(phrase)))
    return best if shared(best) >= _LEAST_SHARED else None


def _rest_in_words(cursor: Cursor) -> str:
    def restored(word: str) -> str:
        if re.fullmatch(r"Q\d+", word):
            return quoted(cursor.text(word))
        if re.fullmatch(r"X\d+", word):
            name = functools.partial(write_piece, columns=cursor.columns)
            return cursor.constructs[int(word[1:])].words(name)
        return ordinal(int(word[1:])) if re.fullmatch(r"#-?[1-9]\d*", word) else word

    return " ".join(map(restored, cursor.rest.split()[:8])).replace(" ,", ",")


def _respelled(description: str, columns: Columns, unknown: Sequence[str]) -> str | None:
    """The rule that results if each unknown word is in quotes, respelled, or left out."""
    if len(unknown) > 1 and 2 * len(unknown) > len(description.split()):
        return None  # too little is left to go by
    known = sorted(VOCABULARY)
    choices = {word: [*difflib.get_close_matches(word, known, 3, 0.7), ""] for word in unknown}
    attempts = []
    for rank in range(4):
        nearest = {word: close[min(rank, len(close) - 1)] for word, close in choices.items()}
        attempts.append(_substituted(description, nearest))
    if re.match(r"(?i)if\b", description):  # as in: if it contains refund then Refund else Sale
        attempts.insert(
            0, TOKEN.sub(lambda t: quoted(t[0]) if t[0].lower() in unknown else t[0], description)
        )
    for attempt in attempts if unknown else ():
        try:
            return write_rule(_read(attempt, columns), columns)
        except ValueError:
            continue
    return None


def _substituted(description: str, words: dict[str, str]) -> str:
    text = TOKEN.sub(lambda token: words.get(token[0].lower(), token[0]), description)
    return re.sub(r"\b(in|of|with|as)\s*(?=,|$)", "", text)  # left with nothing after it
