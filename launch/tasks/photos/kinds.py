"""Which of the shipped vocabulary's terms name a kind of what a broad word does, by WordNet."""

import functools
import re

from launch.data.files import JsonObject, read_json_object
from launch.storage.models import SHIPPED

_DETERMINER = re.compile(r"^(?:an?|the|any|some) ")
_PLURALS = ("", ""), ("s", ""), ("es", ""), ("ies", "y")  # an ending, and the singular's


def kinds_of(term: str) -> frozenset[str]:
    """Gives "poodle", "beagle" and so on for "dog", "a dog" or "Dogs", and none for "a red dog"."""
    noun = _DETERMINER.sub("", " ".join(term.replace("_", " ").lower().split()))
    for ending, singular in _PLURALS:
        if noun.endswith(ending) and (kinds := _table().get(noun.removesuffix(ending) + singular)):
            return frozenset(kinds)
    return frozenset()


@functools.cache
def _table() -> JsonObject:
    return read_json_object(SHIPPED / "photos" / "kinds.json")
