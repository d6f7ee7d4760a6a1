"""Gradient descent inside a compiled program, for concepts that are fitted at test time."""

from collections.abc import Callable
from typing import Any

import jax
from etils import epy
from jaxtyping import Array, PyTree

with epy.lazy_imports():  # a search whose trace is cached needs none of it
    import optax


def descend(
    loss: Callable[[PyTree], Array], optimizer: Any, values: PyTree, moments: Any, steps: int
) -> tuple[PyTree, PyTree]:
    """Lowers `loss(values)` by steps of an optax optimizer, and gives the values and moments."""

    def step(_: Array, carry: tuple[PyTree, PyTree]) -> tuple[PyTree, PyTree]:
        values, moments = carry
        changes, moments = optimizer.update(jax.grad(loss)(values), moments)
        return optax.apply_updates(values, changes), moments

    return jax.lax.fori_loop(0, steps, step, (values, moments))
