"""Steps that change the text that was selected: its case, its delimiters, its width."""

import dataclasses
import unicodedata
from collections.abc import Callable, Sequence

import regex

from l3_jax.edits.language.units import Span, Unit, find

# A word's first letter, and the one after O' or d'; not the s of "it's" or the t of "4th".
_INITIAL = regex.compile(
    r"(?<![\p{L}\p{M}\p{N}]|\p{L}['’])\p{L}|(?<=\b\p{L}['’])\p{L}(?=\p{L}\p{L})"
)
_FIRST_LETTER = regex.compile(r"\p{L}")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
# Letters that Unicode does not take apart into a plain letter and an accent.
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi") | str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe"})


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # Python would leave a second dot on the i


def _raised(pattern: regex.Pattern, text: str, count: int = 0) -> str:
    marked = _lower(text)
    for match in list(pattern.finditer(marked))[: count or None]:
        at = match.start()
        capital = text[at] if text[at].isupper() else marked[at].title()[0]
        marked = marked[:at] + capital + marked[at + 1 :]
    return marked


def without_accents(text: str) -> str:
    """Latin and Greek letters without their accents. Other alphabets need their marks."""
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


# The keys are the styles' names in English.
CASES: dict[str, Callable[[str], str]] = {
    "in capitals": str.upper,
    "in lower case": _lower,
    "in title case": lambda text: _raised(_INITIAL, text),
    "in sentence case": lambda text: _raised(_FIRST_LETTER, text, 1),
    "with its case swapped": str.swapcase,
}
STYLES: dict[str, Callable[[str], str]] = {
    **CASES,
    "without accents": without_accents,
    "with single spaces": lambda text: " ".join(text.split()),
}


@dataclasses.dataclass(frozen=True, slots=True)
class Restyle:
    """One of STYLES."""

    style: str

    def apply(self, text: str) -> str:
        return STYLES[self.style](text)


@dataclasses.dataclass(frozen=True, slots=True)
class Replace:
    """Replaces occurrences of a unit. Removing one leaves no space at either end."""

    unit: Unit
    new: str
    which: str = "every"  # or "first", "last", "leading" or "trailing"

    def apply(self, text: str) -> str:
        kept, start = [], 0
        for left, right in self._chosen(find(self.unit, text), len(text)):
            kept.append(text[start:left])
            start = right
        replaced = self.new.join([*kept, text[start:]])
        return replaced if self.new else replaced.strip()

    def _chosen(self, spans: Sequence[Span], length: int) -> Sequence[Span]:
        match self.which:
            case "first":
                return spans[:1]
            case "last":
                return spans[-1:]
            case "leading":
                edges = [0, *(right for _, right in spans)]
                gaps = (index for index, (left, _) in enumerate(spans) if left != edges[index])
                is_nought = self.unit.text == "0" and len(spans) == length  # 000 is left as 0
                return spans[: next(gaps, len(spans) - is_nought)]
            case "trailing":
                edges = [*(left for left, _ in spans[1:]), length]
                gaps = (
                    index + 1 for index, (_, right) in enumerate(spans) if right != edges[index]
                )
                return spans[max(gaps, default=0) :]
        return spans


@dataclasses.dataclass(frozen=True, slots=True)
class Pad:
    """Fills a text out to a width. A longer one is left whole."""

    width: int
    fill: str
    side: str = "left"

    def apply(self, text: str) -> str:
        justify = text.rjust if self.side == "left" else text.ljust
        return justify(self.width, self.fill)
