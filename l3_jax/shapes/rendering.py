"""Scenes, and their pictures. The world is the unit square, with y downwards."""

from typing import Any, NamedTuple

import numpy as np

from l3_jax.shapes.geometry import OUTLINES

SIDE = 64
COLOURS = {
    "red": (1, 0, 0),
    "green": (0, 1, 0),
    "blue": (0, 0, 1),
    "yellow": (1, 1, 0),
    "magenta": (1, 0, 1),
    "cyan": (0, 1, 1),
    "white": (1, 1, 1),
}
ABSENT = -1
# As in the paper's generator, the first and the last pixel lie 2/64 outside the world.
_MARGIN = 2 / SIDE
_PIXEL = (1 + 2 * _MARGIN) / (SIDE - 1)
_WINDOW = 20  # pixels; holds the largest shape at any angle


class Entities(NamedTuple):
    """Holds things in scenes, as arrays whose leading axes are the scene and a slot in it."""

    shape: np.ndarray  # an index into SHAPES, or ABSENT
    colour: np.ndarray  # an index into COLOURS
    shade: np.ndarray  # from -1 (black) to 1 (white)
    centre: np.ndarray  # x and y
    extent: np.ndarray  # half the width and half the height, before turning
    angle: np.ndarray  # in radians

    def select(self, index: Any) -> "Entities":
        """Indexes the leading axes of every field."""
        return Entities(*(field[index] for field in self))


def window(entities: Entities) -> tuple[np.ndarray, np.ndarray]:
    """Gives the rows and the columns of the pixels around each entity, ready to broadcast."""
    middle = np.rint((entities.centre + _MARGIN) / _PIXEL + 0.5).astype(int)
    pixels = np.clip(middle - _WINDOW // 2, 0, SIDE - _WINDOW)[..., None] + np.arange(_WINDOW)
    return pixels[:, 1, :, None], pixels[:, 0, None, :]


def coverage(entities: Entities, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Gives each pixel's share: 1 inside an entity, falling to 0 over 1/64 of the world."""

    def spread(values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32)[:, None, None]

    dx = (columns * _PIXEL - _MARGIN).astype(np.float32) - spread(entities.centre[:, 0])
    dy = (rows * _PIXEL - _MARGIN).astype(np.float32) - spread(entities.centre[:, 1])
    cos, sin = spread(np.cos(entities.angle)), spread(np.sin(entities.angle))
    x, y = cos * dx + sin * dy, cos * dy - sin * dx
    covered = np.zeros_like(x)
    for number, (distance, _) in enumerate(OUTLINES.values()):
        chosen = entities.shape == number
        outside = distance(x[chosen], y[chosen], *map(spread, entities.extent[chosen].T))
        covered[chosen] = np.maximum(1 - SIDE * outside, 0)
    return covered


def render(scenes: Entities) -> np.ndarray:
    """Paints scenes on black, as bytes of shape [scenes, 64, 64, 3]."""
    images = np.zeros((len(scenes.shape), SIDE, SIDE, 3), np.uint8)
    palette = np.array(list(COLOURS.values()))
    for slot in range(scenes.shape.shape[1]):
        entities = scenes.select((slice(None), slot))
        pure, shade = palette[entities.colour], entities.shade[:, None]
        paint = 255 * (pure + shade * np.where(shade < 0, pure, 1 - pure))
        rows, columns = window(entities)
        covered = coverage(entities, rows, columns)
        scene, row, column = np.nonzero(covered)
        pixels = scene, rows[scene, row, 0], columns[scene, 0, column]
        share = covered[scene, row, column, None]
        images[pixels] = np.rint(share * paint[scene] + (1 - share) * images[pixels])
    return images
