"""The paper's schedule: halve the learning rates, and later stop, when validation stalls."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike


class Plateau(NamedTuple):
    """The best validation accuracy so far, and what has followed from it."""

    best: jax.Array
    stalled: jax.Array  # validations since the last gain
    rate_scale: jax.Array


def initial_plateau() -> Plateau:
    """Starts with no accuracy seen, and the full rates."""
    return Plateau(jnp.float32(-1), jnp.int32(0), jnp.float32(1))


def observe(plateau: Plateau, accuracy: ArrayLike, patience: int, least_gain: float) -> Plateau:
    """Takes in one validation's accuracy.

    A gain is relative. The rates halve whenever over `patience` more validations bring none.
    """
    gained = jnp.asarray(accuracy) > plateau.best * (1 + least_gain)
    stalled = jnp.where(gained, 0, plateau.stalled + 1)
    halves = (patience > 0) & (stalled > 0) & (stalled % (patience + 1) == 0)
    rate_scale = jnp.where(halves, plateau.rate_scale / 2, plateau.rate_scale)
    return Plateau(jnp.where(gained, accuracy, plateau.best), stalled, rate_scale)
