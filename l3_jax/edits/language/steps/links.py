"""Named parts of a text: those of a link, and the value of a key."""

import dataclasses
import functools
import re
import urllib.parse
from collections.abc import Callable, Iterator
from typing import Self

from l3_jax.edits.language.names import quoted
from l3_jax.edits.language.pieces import Naming, Said, Selecting, Slots

_LINK = re.compile(
    r"""\b[a-z][a-z\d+]{1,15}://[^\s<>"']+|^[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?$"""
    r"""|\bwww\.[^\s<>"']+|^/\S*$""",
    re.IGNORECASE,
)
# The keys are the English.
PARTS: dict[str, Callable[[urllib.parse.SplitResult], str | None]] = {
    "host": lambda link: link.hostname,
    "domain": lambda link: (link.hostname or "").removeprefix("www."),
    "scheme": lambda link: link.scheme,
    "port": lambda link: str(link.port or ""),
    "path": lambda link: link.path,
    "first folder": lambda link: link.path.strip("/").partition("/")[0],
    "last segment": lambda link: link.path.rstrip("/").rpartition("/")[2],
    "query": lambda link: link.query,
    "fragment": lambda link: link.fragment,
}
_OTHER_WORDS = {"hostname": "host", "host name": "host", "domain name": "domain"}
_OTHER_WORDS |= {"protocol": "scheme", "query string": "query"}
_PART = rf"(?P<part>{'|'.join([*_OTHER_WORDS, *PARTS])})"


def _link_in(text: str) -> urllib.parse.SplitResult | None:
    """Raises ValueError if it is malformed."""
    found = _LINK.search(text)
    if not found:
        return None
    link = found[0] if found[0] == text else found[0].rstrip(".,;:!?)")
    return urllib.parse.urlsplit(link if "://" in link or link[0] == "/" else f"//{link}")


@dataclasses.dataclass(frozen=True)
class LinkPart(Selecting):
    """Of the text's first link. A domain is a host without its www."""

    part: str  # a key of PARTS

    WORDINGS = (
        rf"(?:the )?{_PART} (?:of|from|in) (?:the |a )?(?:link|url)",
        rf"(?:the )?(?:link|url)(?:'s)? {_PART}",
        r"^(?:get |extract )?(?:the )?(?P<part>host|hostname|host name)$",
    )
    SAMPLES = ("the host of the link", "the path of the link")
    LACK = "there is no link, or it lacks that part"
    COST = 1.3

    def apply(self, text: str) -> str | None:
        try:
            link = _link_in(text)
            return PARTS[self.part](link) or None if link else None
        except ValueError:
            return None

    def words(self, name: Naming) -> str:
        return f"the {self.part} of the link"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(_OTHER_WORDS.get(said["part"], said["part"]))

    def tags(self) -> Iterator[str]:
        yield f"link {self.part}"


@functools.lru_cache(maxsize=256)
def _value_pattern(key: str) -> re.Pattern[str]:
    """A bare value is matched twice: as `words` up to a delimiter or a key, and as one `word`."""
    up_to_next_key = r"(?P<words>[^,;&|}\n=]*?)(?:\s*(?:[,;&|}\n]|$)|\s+[^\W\d][\w.-]*(?:=|: ))"
    return re.compile(
        rf"""(?<![\w.-])["']?{re.escape(key)}["']? ?(?P<sign>[=:])(?: (?![\w.-]+=))?"""
        rf"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?={up_to_next_key})?(?P<word>[^\s,;&|}}]*))"""
    )


@dataclasses.dataclass(frozen=True)
class ValueOf(Selecting):
    """What follows `key=` or `key:`, without quotes. In a link's query it is decoded."""

    key: str

    WORDINGS = (
        r"(?:the )?(?:value (?:of|for) (?:the )?(?:key |parameter )?|(?:query |url )?parameter )"
        r"(?P<key><text>)",
        r"(?:the )?(?P<key><text>) (?:query |url )?parameter",
    )
    SAMPLES = ('the value of "user"',)
    LACK = "that key is missing, or has no value"
    COST = 1.3

    def apply(self, text: str) -> str | None:
        if re.search(rf"[?&]{re.escape(self.key)}=", text) and "?" in text:
            query = re.split(r"[\s#\"]", text.partition("?")[2], maxsplit=1)[0]
            if values := urllib.parse.parse_qs(query).get(self.key):
                return values[0]
        found = _value_pattern(self.key).search(text)
        if not found:
            return None
        # Log lines part their pairs by spaces alone, and may end in remarks.
        has_delimiters = found["sign"] == ":" or re.search(r"[,;&|] ?[\w.-]+ ?=", text)
        bare = found["words"] if has_delimiters and found["words"] else found["word"]
        return found["double"] or found["single"] or bare or None

    def words(self, name: Naming) -> str:
        return f"the value of {quoted(self.key)}"

    @classmethod
    def from_words(cls, said: Said, slots: Slots) -> Self:
        return cls(slots.text(said["key"]))
