"""The generator's captions and their truth. No model sees anything of these but their words."""

from typing import NamedTuple

import numpy as np

from l3_jax.shapes.geometry import SHAPES
from l3_jax.shapes.rendering import ABSENT, COLOURS, Entities

ANY = -1
RELATIONS = ("to the left of", "to the right of", "above", "below")
_LEAST_GAP = 0.1

NOUNS = np.array([(c, s) for c in range(ANY, len(COLOURS)) for s in range(ANY, len(SHAPES))])
# The chance of each noun: a half for colour with shape, and a sixth for each of the other kinds.
_KINDS = 2 * (NOUNS[:, 0] != ANY) + (NOUNS[:, 1] != ANY)
NOUN_CHANCES = (np.array([1, 1, 1, 3]) / 6 / np.bincount(_KINDS))[_KINDS]


class Caption(NamedTuple):
    """Says that one thing stands in a relation to another, as three numbers."""

    first: int  # an index into NOUNS
    relation: int
    second: int

    @property
    def text(self) -> str:
        """Writes the caption in English."""
        return f"{_phrase(self.first)} is {RELATIONS[self.relation]} {_phrase(self.second)}"


def _phrase(noun: int) -> str:
    colour, shape = NOUNS[noun]
    name = "shape" if shape == ANY else SHAPES[shape]
    words = name if colour == ANY else f"{list(COLOURS)[colour]} {name}"
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def distinct_captions(rng: np.random.Generator, count: int) -> list[Caption]:
    """Draws captions until `count` different ones are found."""
    found: dict[Caption, None] = {}
    while len(found) < count:
        firsts, seconds = rng.choice(len(NOUNS), (2, count), p=NOUN_CHANCES).tolist()
        relations = rng.integers(len(RELATIONS), size=count).tolist()
        found.update(dict.fromkeys(map(Caption, firsts, relations, seconds)))
    # Shuffled, or the rare kinds, which are found last, would gather in the last split.
    chosen = list(found)[:count]
    return [chosen[index] for index in rng.permutation(count)]


def relations(offsets: np.ndarray) -> np.ndarray:
    """Tells which relations hold, on a last axis, given the first centre less the second."""
    dx, dy = offsets[..., :1], offsets[..., 1:]
    along = np.concatenate([-dx, dx, -dy, dy], -1)
    across = np.abs(np.concatenate([dy, dy, dx, dx], -1))
    return along > np.maximum(_LEAST_GAP, across)


def count_witnesses(scene: Entities) -> np.ndarray:
    """Counts the pairs of entities that make each caption true, by its three numbers."""
    colours, shapes = NOUNS.T[:, :, None]
    has_colour = (colours == ANY) | (colours == scene.colour)
    has_shape = (shapes == ANY) | (shapes == scene.shape)
    named = (has_colour & has_shape & (scene.shape != ABSENT)).astype(float)
    related = relations(scene.centre[:, None] - scene.centre[None])
    return np.einsum("ai,ijr,bj->arb", named, related, named, optimize=True)
