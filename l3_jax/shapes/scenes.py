"""Drawing random scenes of which given captions are true."""

from collections.abc import Sequence

import numpy as np

from l3_jax.shapes.captions import ANY, NOUNS, Caption, relations
from l3_jax.shapes.geometry import OUTLINES, SHAPES
from l3_jax.shapes.rendering import ABSENT, COLOURS, SIDE, Entities, coverage, window

_SLOTS = 5
_SHADE = 0.33


def draw_scenes(rng: np.random.Generator, captions: Sequence[Caption]) -> Entities:
    """Draws a scene of 4 or 5 entities for each caption, which speaks of the first two."""
    first, relation, second = np.array(captions).T
    scenes = _draw_entities(rng, NOUNS[np.stack([first, second], 1)])
    cos, sin = np.abs(np.cos(scenes.angle))[..., None], np.abs(np.sin(scenes.angle))[..., None]
    reach = cos * scenes.extent + sin * scenes.extent[..., ::-1]
    pending = np.arange(len(captions))
    while len(pending):
        scenes.centre[pending] = centres = rng.uniform(reach[pending], 1 - reach[pending])
        good = relations(centres[:, 0] - centres[:, 1])[np.arange(len(pending)), relation[pending]]
        good[good] = ~_has_overlap(scenes.select(pending[good]))
        pending = pending[~good]
    return scenes


def _draw_entities(rng: np.random.Generator, nouns: np.ndarray) -> Entities:
    size = len(nouns), _SLOTS
    colour, shape = rng.integers(len(COLOURS), size=size), rng.integers(len(SHAPES), size=size)
    for drawn, named in (colour, nouns[..., 0]), (shape, nouns[..., 1]):
        drawn[:, :2] = np.where(named == ANY, drawn[:, :2], named)
    shade = rng.normal(0, _SHADE, size)
    while (beyond := np.abs(shade) > _SHADE).any():
        shade[beyond] = rng.normal(0, _SHADE, beyond.sum())
    fixed = np.array([height or np.nan for _, height in OUTLINES.values()])[shape]
    height = np.where(np.isnan(fixed), 1 / rng.uniform(2, 3, size), fixed)
    extent = rng.uniform(0.1, 0.2, (*size, 1)) / 2 * np.stack([np.ones(size), height], -1)
    shape[rng.random(len(nouns)) < 0.5, -1] = ABSENT
    angle = rng.uniform(0, 2 * np.pi, size)
    return Entities(shape, colour, shade, np.zeros((*size, 2)), extent, angle)


def _has_overlap(scenes: Entities) -> np.ndarray:
    """Whether two entities each cover over half of some pixel."""
    radius = np.linalg.norm(scenes.extent, axis=-1) + 0.5 / SIDE
    radius = np.where(scenes.shape == ABSENT, -np.inf, radius)
    apart = np.linalg.norm(scenes.centre[:, :, None] - scenes.centre[:, None], axis=-1)
    scene, *slots = np.nonzero(np.triu(apart < radius[:, :, None] + radius[:, None], 1))
    one, other = (scenes.select((scene, slot)) for slot in slots)
    pixels = window(one)
    shared = np.minimum(coverage(one, *pixels), coverage(other, *pixels)) > 0.5
    return np.isin(np.arange(len(radius)), scene[shared.any((1, 2))])
