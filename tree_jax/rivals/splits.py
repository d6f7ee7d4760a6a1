"""Trees that are defined from the top down."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from tree_jax.planning import Order


def order_of_splits(
    split: Callable[[jax.Array, jax.Array], jax.Array], length: Int[Array, ""], n: int, depth: int
) -> Order:
    """Gives the order of merges of a tree in which no leaf lies below `depth`.

    `split(first, size)` gives the size of a span's left child.
    """
    gaps = jnp.arange(n - 1)

    # Each gap walks down from the root until its split is reached.
    def descend(_: jax.Array, walk: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        first, end = walk
        middle = first + split(first, end - first)
        return jnp.where(gaps >= middle, middle, first), jnp.where(gaps + 1 < middle, middle, end)

    whole = jnp.zeros_like(gaps), jnp.full_like(gaps, length)
    first, end = jax.lax.fori_loop(0, depth, descend, whole)
    return jnp.argsort(jnp.where(gaps < length - 1, end - first, n + 1))
