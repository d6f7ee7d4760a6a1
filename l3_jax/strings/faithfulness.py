"""Noticing that a model did not write the letters that a description spells out.

A model makes only edits like those of its training. Asked for more, it writes a part of them.
These checks read English, and prove nothing when they pass.
"""

import collections
import re
from collections.abc import Sequence

from l3_jax.pairs.tasks import Pair

_SPELT = r"\w(?: \w)+"  # as in "i n g"
_RUN = re.compile(rf"(?<![\w'’]){_SPELT}\b")
_ADDITION = re.compile(
    rf"(?:add|append|insert|prepend|put) (?:the (?:letters|prefix|suffix) )?({_SPELT}|\w+)"
    r"(?: (?:to|at|on|onto|before|after|in front)\b|$)"
)


def unwritten_letters(description: str, edits: Sequence[Pair]) -> list[str]:
    """Lists the runs of letters that the description asks for, and some edited word lacks."""
    text = " ".join(description.lower().split())
    changed = [(word, output) for word, output in edits if output != word]
    if addition := _ADDITION.match(text):
        letters = addition[1].replace(" ", "")
        if not all(_adds(letters, word, output) for word, output in changed):
            return [letters]
    runs = dict.fromkeys(run.replace(" ", "") for run in _RUN.findall(text))
    return [run for run in runs if any(_writes_a_part(run, *edit) for edit in changed)]


def _adds(letters: str, word: str, output: str) -> bool:
    return letters in output and len(output) >= len(word) + len(letters)


def _writes_a_part(run: str, word: str, output: str) -> bool:
    if run in word or run in output:  # it was sought, or written
        return False
    gained = collections.Counter(output) - collections.Counter(word)
    return any(letter in gained for letter in run)
