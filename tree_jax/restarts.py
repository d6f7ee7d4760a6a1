"""Trying several starts, since a parser that has settled on a wrong grammar never leaves it.

Training begins with rounds, each of which ends in a validation. A start that scores well enough
goes on. Any other is put aside for a fresh one, and after the last round the best of all goes on.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from tree_jax.descent import State

T = TypeVar("T")


class Restarts(NamedTuple):
    """What the rounds so far have found."""

    best: State  # the best start that was put aside
    best_accuracy: jax.Array
    rounds: jax.Array  # how many have ended
    settled: jax.Array  # whether the present start has scored enough, or was given
    key: jax.Array  # the data of the key from which starts are drawn


def initial_restarts(state: State, key: jax.Array) -> Restarts:
    """Starts with none put aside. The state gives only the shapes."""
    nothing = jax.tree.map(jnp.zeros_like, state)
    return Restarts(
        nothing, jnp.float32(-1), jnp.int32(0), jnp.bool_(False), jax.random.key_data(key)
    )


def end_round(
    state: State,
    restarts: Restarts,
    accuracy: ArrayLike,
    draw: Callable[[jax.Array], State],
    rounds: int,
    enough: float,
) -> tuple[State, Restarts]:
    """Takes in the validation accuracy of a state, and gives the state to go on with.

    After `rounds` calls, it changes nothing more.
    """
    accuracy, ended = jnp.float32(accuracy), restarts.rounds + 1
    is_best = accuracy >= restarts.best_accuracy
    settled = restarts.settled | (accuracy >= enough)
    gives_up = (ended < rounds) & ~settled
    goes_back = (ended == rounds) & ~settled & ~is_best
    fresh = draw(jax.random.fold_in(jax.random.wrap_key_data(restarts.key), ended))
    best, best_accuracy = _either(
        gives_up & is_best, (state, accuracy), (restarts.best, restarts.best_accuracy)
    )
    following = _either(gives_up, fresh, _either(goes_back, best, state))
    record = Restarts(best, best_accuracy, ended, settled, restarts.key)
    return following, _either(ended <= rounds, record, restarts)


def _either(condition: jax.Array, if_so: T, if_not: T) -> T:
    return jax.tree.map(lambda one, other: jnp.where(condition, one, other), if_so, if_not)
