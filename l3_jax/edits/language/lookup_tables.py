"""Tables that a rule may look a cell up in."""

import dataclasses
import functools
import re
from collections.abc import Sequence

from l3_jax.edits.language.cells import without_accents

ANY_COLUMN = -1  # as a key
_NOT_AVAILABLE = re.compile(r"[Nn]\.[Aa]\.?|[Nn]a")  # and not Namibia, which is NA


def is_spelt_alike(one: str, other: str) -> bool:
    """Whether two keys differ at most in their spacing."""
    return one.split() == other.split()


@dataclasses.dataclass(frozen=True, eq=False)
class LookupTable:
    """A header and rows of texts. Keys match whatever their case and spacing.

    Attributes:
      name: what a description calls it.
      header: its columns' names.
      rows: as wide as the header. Those of a built-in table go on with other spellings.
      is_built_in: whether any of a row's cells finds it, and accents and full stops do not count.
    """

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    is_built_in: bool = False

    @functools.cached_property
    def _indexes(self) -> dict[int, dict[str, list[Sequence[str]]]]:
        return {}

    def rows_for(self, text: str, key: int) -> list[Sequence[str]]:
        """The rows that have this text in the column `key`: in its own case, if any do."""
        if self.is_built_in and _NOT_AVAILABLE.fullmatch(text):
            return []
        if key not in self._indexes:
            index = self._indexes[key] = {}
            for row in self.rows:
                for cell in set(map(self._folded, row if key == ANY_COLUMN else [row[key]])):
                    index.setdefault(cell, []).append(row)
            index.pop("", None)
        rows = self._indexes[key].get(self._folded(text), [])
        if self.is_built_in:
            return rows
        return [row for row in rows if is_spelt_alike(row[key], text)] or rows

    def _folded(self, text: str) -> str:
        if self.is_built_in:
            text = without_accents(text).replace(".", "").replace("&", "and").replace("’", "'")
        return " ".join(text.casefold().split())
