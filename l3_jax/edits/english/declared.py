"""Finding the wordings that constructs declare. They come before every rewrite of a description.

Each that is found gives way to one word, X and a number, which the grammar takes as a whole.
"""

import collections
import functools
import re

from l3_jax.edits.english.cursor import Cursor
from l3_jax.edits.english.wording import Wording
from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.pieces import Extract, Rewriting, Step
from l3_jax.edits.language.steps import CONSTRUCTS
from l3_jax.edits.language.steps.selections import nth
from l3_jax.edits.language.units import Unit

_INDICES = {"first": 1, "second": 2, "third": 3, "last": -1}
_COLUMN = r"(?:column (?:\d{1,3}|Q\d+)|Q\d+ column|text)"
_WITHIN = rf"(?:{'|'.join(_INDICES)}) (?:number|date|time)"
_OPERAND = rf"(?:the )?(?:{_WITHIN}(?: (?:of|in) (?:the )?{_COLUMN})?|{_COLUMN})(?: X\d+)?"
_SLOTS = {
    "<operands>": rf"{_OPERAND}(?: (?:, and|,|and|, or|or) {_OPERAND})+",
    "<operand>": _OPERAND,
    "<text>": r"Q\d+",
}


@functools.cache
def _compiled(wording: str) -> re.Pattern[str]:
    for slot, pattern in _SLOTS.items():
        wording = wording.replace(slot, f"(?:{pattern})")
    return re.compile(rf"(?<!\S)(?:{wording})(?!\S)")


class _Slots:
    def __init__(self, wording: Wording, columns: Columns) -> None:
        self._wording, self._columns = wording, columns

    def text(self, word: str) -> str:
        return self._wording.quotes[int(word[1:])]

    def operands(self, words: str) -> tuple[Extract, ...]:
        return tuple(map(self._operand, _compiled("<operand>").findall(words)))

    def table(self, word: str) -> LookupTable:
        tables = {table.name: table for table in self._columns.tables}
        if self.text(word) not in tables:
            given = f"there are: {', '.join(tables)}" if tables else "give it with --lookup"
            raise ValueError(f"there is no table {self.text(word)!r} to look in; {given}")
        return tables[self.text(word)]

    def _operand(self, words: str) -> Extract:
        cursor = Cursor(self._wording._replace(words=words.replace("the ", "")), self._columns)
        within = cursor.take(rf"({'|'.join(_INDICES)}) (\w+)(?: of| in)?")
        operand = Extract(cursor.the_column(cursor.take_column()))
        if within:
            operand = operand.then(nth(Unit(within[2]), _INDICES[within[1]]))
        cursor.take("text")
        clause = cursor.take_construct(Rewriting)
        if cursor.rest:
            raise ValueError("put a comma between two things that are worked out from columns")
        return operand.then(clause) if clause else operand


def with_constructs(wording: Wording, columns: Columns) -> Wording:
    """The description, with a word in the place of each construct."""
    slots, words = _Slots(wording, columns), wording.words

    def replaced(kind: type[Step], match: re.Match[str]) -> str:
        construct = kind.from_words(collections.defaultdict(str, match.groupdict("")), slots)
        if construct is None:
            return match[0]
        wording.constructs.append(construct)
        return f"X{len(wording.constructs) - 1}"

    for kind in CONSTRUCTS:
        for pattern in kind.WORDINGS:
            words = _compiled(pattern).sub(functools.partial(replaced, kind), words)
    return wording._replace(words=words)
