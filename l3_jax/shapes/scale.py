"""How large the things in a picture are. A model answers well only at the size that it learned."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_DARK, _BRIGHT = 32, 153  # of 255; the generator's darkest shade is a little over the second
_DEVIATIONS = 3.5
_HARMLESS = math.log(1.25)  # on validation, the shipped model loses nothing at 0.8 of the size


def is_on_black(image: np.ndarray) -> bool:
    """Tells whether most of a picture is black."""
    return bool(2 * np.count_nonzero(_brightness(image) <= _DARK) >= image[..., 0].size)


def _brightness(image: np.ndarray) -> np.ndarray:
    """Each pixel's brightest channel. `max` over so short an axis is far slower."""
    red, green, blue = np.moveaxis(image, -1, 0)
    return np.maximum(np.maximum(red, green), blue)


def thickness(image: np.ndarray) -> float:
    """Measures things on black as 4 area / perimeter, or gives 0 if there are none.

    That is a disc's diameter or a square's side in pixels, however many of them there are.
    """
    ink = np.pad(np.minimum(_brightness(image) / _BRIGHT, 1), 1)
    perimeter = np.sqrt(np.diff(ink, axis=0)[:, :-1] ** 2 + np.diff(ink, axis=1)[:-1] ** 2).sum()
    return float(4 * ink.sum() / perimeter) if perimeter else 0.0


class Scale(NamedTuple):
    """Holds the mean and the standard deviation of log thickness, over some pictures."""

    mean: float
    deviation: float

    @classmethod
    def of_pictures(cls, images: Sequence[np.ndarray] | np.ndarray) -> "Scale | None":
        """Measures pictures of things on black. Gives None for a set of any other kind."""
        logs = _log_thicknesses(images)
        if len(logs) <= 0.9 * len(images):
            return None
        return cls(float(np.mean(logs)), float(np.std(logs)))

    def mismatch(self, images: Sequence[np.ndarray] | np.ndarray) -> float | None:
        """Gives the size of these pictures' things as a multiple of ours, if it is far from 1."""
        if not (logs := _log_thicknesses(images)):
            return None
        gap = float(np.mean(logs)) - self.mean
        by_chance = _DEVIATIONS * self.deviation / math.sqrt(len(logs))
        return math.exp(gap) if abs(gap) > max(by_chance, _HARMLESS) else None


def _log_thicknesses(images: Sequence[np.ndarray] | np.ndarray) -> list[float]:
    sizes = (thickness(image) for image in images if is_on_black(image))
    return [math.log(size) for size in sizes if size]
