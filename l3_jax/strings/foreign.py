"""Carrying characters outside the alphabet past a model that cannot copy them."""

import difflib
from collections.abc import Container


def without_foreign(word: str, letters: Container[str]) -> str:
    """Drops the characters that are not among the letters."""
    return "".join(char for char in word if char in letters)


def restore_foreign(word: str, edited: str, letters: Container[str]) -> str:
    """Puts the word's foreign characters back into an edit of `without_foreign(word)`."""
    known = without_foreign(word, letters)
    if not known:
        return word
    # places[i] is where the gap before known[i] went.
    places: list[int] = []
    blocks = difflib.SequenceMatcher(None, known, edited).get_opcodes()
    for _, start, end, new_start, new_end in blocks:
        places += [min(new_start + offset, new_end) for offset in range(end - start)]
    places = [0, *places[1:], len(edited)]
    gaps, passed = [""] * (len(edited) + 1), 0
    for char in word:
        if char in letters:
            passed += 1
        else:
            gaps[places[passed]] += char
    return "".join(gap + char for gap, char in zip(gaps, [*edited, ""], strict=True))
