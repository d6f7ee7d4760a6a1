"""Splitting raw text into tokens, as the Penn Treebank does. Split text stays as it is."""

import functools
import re
import unicodedata
from collections.abc import Iterator

MAX_TOKENS = 4096
Words = tuple[str, ...]
Runs = tuple[Words, ...]  # a text's words, in the groups that have no space inside

_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"``": '"', "''": '"', "`": "'"},
}
# Scripts that put no spaces between words: Thai to Khmer, kana and ideographs.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
# An accent key is often typed for an apostrophe.
_ACCENT_IN_A_WORD = re.compile(r"(?<=\w)[´`ʼ](?=\w)")
# None of these is also a word that could end a sentence, as "Sat." or "No." is.
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Gov|Sen|Rep|Gen|Col|Capt|Lt|Sgt|Jr|Sr|St|Mt|Ave|Blvd|Rd|Inc|"
    "Corp|Co|Ltd|Bros|Dept|Univ|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec|Mon|Tue|Tues|Thu|"
    "Thurs|Fri|Calif|Fla|Conn|Colo|Ariz|Mich|Minn|Ph\\.D|etc|vs|cf|approx|(?<=et )al"
)
_BEFORE_A_NUMBER = "[Nn]os?|[Ff]igs?|[Vv]ol|[Ee]q|[Ss]ec|[Cc]h|pp?"
_ELISIONS = r"'(?:em|cause|tis|twas|til|till|bout|n'?|\d\d(?:s|(?!')))(?!\w)"
# What the Treebank keeps whole, although it holds marks.
_WHOLE = (
    r"(?i:[a-z]{2,10}://|www\.)[^\s<>\"]*[\w/]",
    r"\w[\w.+-]{0,63}@\w[\w-]*(?:\.\w[\w-]*)+",
    r"(?:\w[\w-]{0,62}\.){1,4}(?:com|org|net|edu|gov)\b(?:/[^\s<>\"]*[\w/])?",
    rf"(?:{_ABBREVIATIONS})\.(?!\.)",
    rf"(?:{_BEFORE_A_NUMBER})\.(?= ?\d)",
    r"[A-HJ-Z]\.(?= [A-Z])",  # an initial
    r"[A-Z]{1,4}&[A-Z]{1,4}s?\b",
    r"\d+\\/\d+",  # a treebank's fraction
    r"[A-Z]{1,3}\$(?= ?\d)",
    f"(?i:{_ELISIONS})",
)
_FIRST_OF_TWO = r"(?i:can(?=not\b)|(?:gon|wan)(?=na\b)|got(?=ta\b))"  # it parts "cannot"
_DROPPED_G = r"(?:(?<=[a-z]in)'(?!\w))?"  # as in doin'


def tokenise(text: str, limit: int = MAX_TOKENS, penn: bool = True) -> Words:
    """Splits raw text into tokens, with punctuation and English clitics apart.

    Args:
      text: in any script. One that puts no spaces between words is split into characters.
      limit: the most tokens to accept.
      penn: whether `Dr.`, `AT&T`, `doin'`, a link or an e-mail address is one token, as in the Penn
        Treebank. If not, it is split at its marks.

    Returns:
      The tokens, in Unicode's NFC form, with plain quotes and a treebank's escapes undone.

    Raises:
      ValueError: if the text is empty, or longer than the limit.
    """
    words: list[str] = []
    for word, _ in _tokens(text, penn):
        if len(words) == limit:
            raise ValueError(f"the text is longer than the limit of {limit} tokens")
        words.append(word)
    if not words:
        raise ValueError("the text is empty")
    return tuple(words)


def written_runs(text: str, penn: bool) -> Runs:
    """Gives the tokens of `tokenise`, in the groups that have no space inside."""
    runs: list[list[str]] = []
    for word, follows_a_space in _tokens(text, penn):
        if follows_a_space:
            runs.append([])
        runs[-1].append(word)
    return tuple(map(tuple, runs))


def split_on_spaces(text: str, limit: int = MAX_TOKENS) -> Words:
    """Splits a formal language's text, and changes no token. Raises as `tokenise` does."""
    words = unicodedata.normalize("NFC", text).split(maxsplit=limit)
    if len(words) > limit:
        raise ValueError(f"the text is longer than the limit of {limit} tokens")
    if not words:
        raise ValueError("the text is empty")
    return tuple(words)


def unescape(token: str) -> str:
    """Gives a treebank's token as it would stand in raw text."""
    return _ESCAPES.get(token) or token.replace("\\/", "/").replace("\\*", "*")


def _tokens(text: str, penn: bool) -> Iterator[tuple[str, bool]]:
    """Yields each token, and whether a space or the text's start is before it."""
    plain = unicodedata.normalize("NFC", text).translate(_PLAIN_QUOTES)
    if penn:
        plain = _ACCENT_IN_A_WORD.sub("'", plain)
    end, in_single_quotes = -1, False
    for found in _token(penn).finditer(plain):
        word, follows_a_space = unescape(found[0]), found.start() != end
        end = found.end()
        if word == "'":
            in_single_quotes = plain[end : end + 1].isalnum()
        if in_single_quotes and word.endswith("in'"):  # no dropped g, but the end of 'Berlin'
            yield from ((word[:-1], follows_a_space), ("'", False))
            in_single_quotes = False
        else:
            yield word, follows_a_space


@functools.cache
def _token(penn: bool) -> re.Pattern[str]:
    # To `re`, the vowel signs of scripts such as Devanagari are not letters.
    marks = "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
    letter = rf"(?:(?!n't\b)[^\W{UNSPACED}]|[{marks}\u200c\u200d])"
    clitic = r"(?:n't|'(?:s|m|d|re|ve|ll))\b"
    joint = rf"(?:-|(?!{clitic})'|(?<=\d)[.,:/](?=\d))"
    word = rf"{letter}+(?:{joint}{letter}+)*" + (_DROPPED_G if penn else "")
    others = r"-[LR][RSC]B-|``|''|\.{2,}|-{2,}|(?:[a-z]\.){2,}"
    split = rf"(?i:{clitic}|{others}|{word}|\S[{marks}]*)"
    whole = f"(?a:{'|'.join(_WHOLE)})|{_FIRST_OF_TWO}|" if penn else ""
    return re.compile(whole + split)
