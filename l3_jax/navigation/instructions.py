"""Templates of instructions, by where the treasure lies from the landmark."""

import collections
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from l3_jax.navigation.maps import CELLS, CLUTTER, LANDMARKS
from l3_jax.words import split_words

# The goal's row and column, less the landmark's.
OFFSETS = {"on": (0, 0), "above": (-1, 0), "below": (1, 0), "left of": (0, -1), "right of": (0, 1)}
SLOT = "LANDMARK"  # no word is in capitals
Templates = Mapping[str, Sequence[str]]


class Instruction(NamedTuple):
    """Holds a person's words for where the goal lies on one map."""

    text: str
    grid: np.ndarray
    goal: tuple[int, int]


def extract_templates(instructions: Iterable[Instruction], least_count: int) -> Templates:
    """Makes the paper's templates, from instructions that name one landmark by the goal."""
    counts: collections.Counter[tuple[str, str]] = collections.Counter()
    for text, grid, goal in instructions:
        words = [word for word in split_words(text) if word != "."]
        named = [word for word in words if word in LANDMARKS + CLUTTER]
        if len(named) == 1 and named[0] in LANDMARKS:
            offset = tuple(goal - np.argwhere(grid == CELLS.index(named[0]))[0])
            template = " ".join(SLOT if word in named else word for word in words)
            counts.update((name, template) for name in OFFSETS if OFFSETS[name] == offset)
    common = sorted(found for found, count in counts.items() if count >= least_count)
    return {name: [template for where, template in common if where == name] for name in OFFSETS}


def redraw_landmarks(
    rng: np.random.Generator, descriptions: np.ndarray, landmarks: np.ndarray
) -> np.ndarray:
    """Swaps names in instructions, so that a prior cannot learn which rules occur in training.

    Args:
      rng: draws one landmark for each instruction.
      descriptions: [instructions, words] tokens.
      landmarks: the tokens of the landmarks' names.
    """
    drawn = rng.choice(landmarks, (len(descriptions), 1))
    return np.where(np.isin(descriptions, landmarks), drawn, descriptions)


def _written(*phrases: str) -> list[str]:
    openings = "go to the cell", "dig", "the treasure is", "find the square"
    return [f"{opening} {phrase} the {SLOT}" for opening in openings for phrase in phrases]


# For the generator. They are model-written.
WRITTEN_TEMPLATES: Templates = {
    "on": _written("at", "on"),
    "above": _written("above", "just north of", "one step up from"),
    "below": _written("below", "just south of", "one step down from"),
    "left of": _written("to the left of", "just west of", "one step left of"),
    "right of": _written("to the right of", "just east of", "one step right of"),
}
