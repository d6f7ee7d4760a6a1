"""The eight shapes, each given by how far a point lies outside it."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

# From a point's x and y and the half width and half height of the shape, which is centred on 0.
Distance = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_GOLDEN = (5**0.5 - 1) / 2


def _length(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.sqrt(x * x + y * y)  # several times faster than np.hypot


def _box(x: np.ndarray, y: np.ndarray, w: np.ndarray, h: np.ndarray) -> np.ndarray:
    return _length(np.maximum(np.abs(x) - w, 0), np.maximum(np.abs(y) - h, 0))


def _cross(x: np.ndarray, y: np.ndarray, w: np.ndarray, h: np.ndarray) -> np.ndarray:
    return np.minimum(_box(x, y, w, h / 3), _box(x, y, w / 3, h))


def _ellipse(x: np.ndarray, y: np.ndarray, w: np.ndarray, h: np.ndarray) -> np.ndarray:
    """Measured along the ray from the centre."""
    return _length(x, y) * (1 - 1 / np.maximum(_length(x / w, y / h), 1))


def _semicircle(x: np.ndarray, y: np.ndarray, w: np.ndarray, h: np.ndarray) -> np.ndarray:
    return np.where(y < -h, _box(x, y, w, h), np.maximum(_length(x, y + h) - w, 0))


def _polygon(right_half: Sequence[tuple[float, float]]) -> Distance:
    """A convex shape with a mirror axis, from its corners in units of w and h, by rising y."""

    def distance(x: np.ndarray, y: np.ndarray, w: np.ndarray, h: np.ndarray) -> np.ndarray:
        nearest, outside = np.full_like(x, np.inf), np.zeros(x.shape, bool)
        for (x0, y0), (x1, y1) in itertools.pairwise(right_half):
            px, py, ex, ey = np.abs(x) - x0 * w, y - y0 * h, (x1 - x0) * w, (y1 - y0) * h
            along = np.clip((px * ex + py * ey) / (ex * ex + ey * ey), 0, 1)
            nearest = np.minimum(nearest, _length(px - along * ex, py - along * ey))
            outside |= px * ey > py * ex
        return nearest * outside

    return distance


# Each shape's distance, and its height as a share of its width. None is drawn from 1/3 to 1/2.
OUTLINES: dict[str, tuple[Distance, float | None]] = {
    "square": (_box, 1.0),
    "rectangle": (_box, None),
    "triangle": (_polygon([(0, -1), (1, -1), (0, 1)]), 3**0.5 / 2),
    "pentagon": (_polygon([(0, -1), (_GOLDEN, -1), (1, 2 * _GOLDEN - 1), (0, 1)]), 0.9510565),
    "cross": (_cross, 1.0),
    "circle": (_ellipse, 1.0),
    "semicircle": (_semicircle, 0.5),
    "ellipse": (_ellipse, None),
}
SHAPES = tuple(OUTLINES)
