"""Texts in and out of the encodings that links, pages and programs use. The bytes are UTF-8's."""

import base64
import dataclasses
import html
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Self

from l3_jax.edits.language.pieces import Naming, Rewriting, Said, Slots

# The keys are the English. Each encodes and decodes, and raises ValueError for what it cannot.
ENCODINGS: dict[str, tuple[Callable[[str], str], Callable[[str], str]]] = {
    "a URL": (
        lambda text: urllib.parse.quote(text, safe=""),
        lambda text: urllib.parse.unquote(text, errors="strict"),
    ),
    "a form": (
        urllib.parse.quote_plus,
        lambda text: urllib.parse.unquote_plus(text, errors="strict"),
    ),
    "HTML": (html.escape, html.unescape),
    "base 64": (
        lambda text: base64.b64encode(text.encode()).decode(),
        lambda text: base64.b64decode(text, validate=True).decode(),
    ),
    "bytes": (lambda text: text.encode().hex(), lambda text: bytes.fromhex(text).decode()),
    "spaced bytes": (
        lambda text: text.encode().hex(" "),
        lambda text: bytes.fromhex(text).decode(),
    ),
    "character codes": (
        lambda text: " ".join(str(ord(character)) for character in text),
        lambda text: "".join(chr(int(code[:8])) for code in text.split()),
    ),
}
_NAMES = {name.lower().removeprefix("a "): name for name in ENCODINGS}
_NAME = rf"(?:a )?(?P<name>{'|'.join(_NAMES)})"


@dataclasses.dataclass(frozen=True)
class Encoding(Rewriting):
    """Encodes a text, or decodes it."""

    name: str  # a key of ENCODINGS
    decodes: bool

    WORDINGS = (
        rf"(?:encoded?|(?P<decodes>decoded?)) (?:it )?(?:as|for|from|in) {_NAME}",
        rf"{_NAME} (?:encoded?|(?P<decodes>decoded?))",
    )
    SAMPLES = ("the text, decoded from a URL", "the text, encoded as base 64")
    LACK = "the text is not in that encoding"
    COST = 2.2

    def apply(self, text: str) -> str | None:
        try:
            result = ENCODINGS[self.name][self.decodes](text)
        except ValueError:
            return None
        return result if "".join(result.split()).isprintable() else None

    def words(self, name: Naming) -> str:
        return f"{'decoded from' if self.decodes else 'encoded as'} {self.name}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(_NAMES[said["name"]], bool(said["decodes"]))

    def cost(self) -> float:
        return self.COST + 0.3 * (self.name in ("a form", "spaced bytes"))

    def tags(self) -> Iterator[str]:
        yield "decodes" if self.decodes else "encodes"
