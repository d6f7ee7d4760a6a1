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
    first: int  # an index into NOUNS
    relation: int
    second: int

    @property
    def text(self) -> str:
        return f"{_phrase(self.first)} is {RELATIONS[self.relation]} {_phrase(self.second)}"


def _phrase(noun: int) -> str:
    colour, shape = NOUNS[noun]
    words = f"{['', *COLOURS][colour + 1]} {['shape', *SHAPES][shape + 1]}".strip()
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def distinct_captions(rng: np.random.Generator, count: int) -> list[Caption]:
    found: dict[Caption, None] = {}
    while len(found) < count:
        firsts, seconds = rng.choice(len(NOUNS), (2, count), p=NOUN_CHANCES).tolist()
        relations = rng.integers(len(RELATIONS), size=count).tolist()
        found.update(dict.fromkeys(map(Caption, firsts, relations, seconds)))
    # Shuffled, or the rare kinds, which are found last, would gather in the last split.
    chosen = list(found)[:count]
    return [chosen[index] for index in rng.permutation(count)]


def relations(offsets: np.ndarray) -> np.ndarray:
    """Which relations hold, on a last axis, given the first centre less the second."""
    dx, dy = offsets[..., :1], offsets[..., 1:]
    along = np.concatenate([-dx, dx, -dy, dy], -1)
    across = np.abs(np.concatenate([dy, dy, dx, dx], -1))
    return along > np.maximum(_LEAST_GAP, across)


def count_witnesses(scene: Entities) -> np.ndarray:
    """For every caption, indexed by its three numbers: the pairs of entities that make it true."""
    colours, shapes = NOUNS.T[:, :, None]
    named = (
        ((colours == ANY) | (colours == scene.colour))
        & ((shapes == ANY) | (shapes == scene.shape))
        & (scene.shape != ABSENT)
    ).astype(float)
    related = relations(scene.centre[:, None] - scene.centre[None])
    return np.einsum("ai,ijr,bj->arb", named, related, named, optimize=True)
