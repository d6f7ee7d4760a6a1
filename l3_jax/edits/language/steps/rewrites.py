"""Steps that change the text that was selected: its case, its delimiters, its width."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence

import regex

from l3_jax.edits.language.cells import without_accents
from l3_jax.edits.language.costs import unit_cost, unit_tag
from l3_jax.edits.language.names import (
    counted,
    quoted,
    unit_name,
)
from l3_jax.edits.language.pieces import Naming, Rewriting
from l3_jax.edits.language.units import Span, Unit, find

# A word's first letter, and the one after O' or d'; not the s of "it's" or the t of "4th".
_INITIAL = regex.compile(
    r"(?<![\p{L}\p{M}\p{N}]|\p{L}['’])\p{L}|(?<=\b\p{L}['’])\p{L}(?=\p{L}\p{L})"
)
_FIRST_LETTER = regex.compile(r"\p{L}")


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # Python would leave a second dot on the i


def _raised(pattern: regex.Pattern, text: str, count: int = 0) -> str:
    marked = _lower(text)
    for match in list(pattern.finditer(marked))[: count or None]:
        at = match.start()
        capital = text[at] if text[at].isupper() else marked[at].title()[0]
        marked = marked[:at] + capital + marked[at + 1 :]
    return marked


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
_STYLE_COSTS = {
    "in capitals": 0.6,
    "in lower case": 0.6,
    "in title case": 0.7,
    "in sentence case": 0.9,
}

_COST_OF_OTHER_STYLES = 1.2


@dataclasses.dataclass(frozen=True, slots=True)
class Restyle(Rewriting):
    """One of STYLES."""

    style: str

    def apply(self, text: str) -> str:
        return STYLES[self.style](text)

    def words(self, name: Naming) -> str:
        return self.style

    def cost(self) -> float:
        return _STYLE_COSTS.get(self.style, _COST_OF_OTHER_STYLES)

    def tags(self) -> Iterator[str]:
        yield self.style


@dataclasses.dataclass(frozen=True, slots=True)
class Replace(Rewriting):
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

    def words(self, name: Naming) -> str:
        if self.which in ("first", "last"):
            return f"with the {self.which} {unit_name(self.unit)} replaced by {quoted(self.new)}"
        where = "" if self.which == "every" else f"{self.which} "
        if not self.new:
            return f"without any {where}{unit_name(self.unit, plural=True)}"
        return f"with every {where}{unit_name(self.unit)} replaced by {quoted(self.new)}"

    def cost(self) -> float:
        unit = self.unit
        is_text = unit.kind in ("literal", "whole word") and any(map(str.isalnum, unit.text))
        return unit_cost(unit) + 0.3 + 0.4 * bool(self.new) + is_text * min(0.4 * len(unit.text), 3)

    def tags(self) -> Iterator[str]:
        yield f"{'replace' if self.new else 'remove'} {unit_tag(self.unit)}"
        if self.which != "every":
            yield f"replace {self.which}"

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
class Pad(Rewriting):
    """Fills a text out to a width. A longer one is left whole."""

    width: int
    fill: str
    side: str = "left"

    def apply(self, text: str) -> str:
        justify = text.rjust if self.side == "left" else text.ljust
        return justify(self.width, self.fill)

    def words(self, name: Naming) -> str:
        width = counted(self.width, "character")
        return f"padded on the {self.side} with {quoted(self.fill)} to {width}"

    def cost(self) -> float:
        return 1.5 + 0.5 * (self.fill != "0") + 1.0 * (self.side == "right")
