"""The paper's family of rules, run by a real regex engine: for making data, and as an oracle."""

import re
from typing import NamedTuple

ANY, VOWEL, CONSONANT = ".", "V", "C"
MATCH = r"\2"
_CLASSES = {ANY: ".", VOWEL: "[aeiou]", CONSONANT: "[^aeiou]"}
_NOTATION = re.compile(r"\((\^?)\)\(([^()]+)\)\((\$?)\)@((?:\\2|[^\\()@])*)")


class Rule(NamedTuple):
    r"""Replaces each match, left to right and without overlap.

    In the corpus's notation, `(^)(C.)()@\2g` puts g after the first two letters of a word that
    starts with a consonant.
    """

    match: tuple[str, ...]  # letters, ANY, VOWEL or CONSONANT
    replacement: tuple[str, ...]  # letters or MATCH
    at_start: bool = False
    at_end: bool = False

    @classmethod
    def parse(cls, text: str) -> "Rule | None":
        """Reads the notation. Gives None for other text, such as a model may write."""
        found = _NOTATION.fullmatch(text)
        if found is None:
            return None
        start, match, end, replacement = found.groups()
        return cls(tuple(match), tuple(re.findall(r"\\2|.", replacement)), bool(start), bool(end))

    def __str__(self) -> str:
        start, end = self._anchors()
        return f"({start})({''.join(self.match)})({end})@{''.join(self.replacement)}"

    @property
    def pattern(self) -> str:
        """Gives the regular expression for what the rule matches."""
        items = "".join(_CLASSES.get(item) or re.escape(item) for item in self.match)
        start, end = self._anchors()
        return start + items + end

    def apply(self, word: str) -> str:
        """Edits one word by the rule."""

        def replace(found: re.Match[str]) -> str:
            return "".join(found[0] if item == MATCH else item for item in self.replacement)

        return re.sub(self.pattern, replace, word)

    def _anchors(self) -> tuple[str, str]:
        return "^" if self.at_start else "", "$" if self.at_end else ""
