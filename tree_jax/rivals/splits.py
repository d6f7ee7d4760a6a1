"""Trees that are defined from the top down."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from tree_jax.composition import Order


def order_of_splits(
    split: Callable[[jax.Array, jax.Array], jax.Array], length: Int[Array, ""], n: int, depth: int
) -> Order:
    """`split(first, size)` gives the size of a span's left child. No leaf lies below `depth`."""
    gaps = jnp.arange(n - 1)

    # Each gap walks down from the root until its own split is reached.
    def descend(_: jax.Array, walk: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        first, end = walk
        middle = first + split(first, end - first)
        return jnp.where(gaps >= middle, middle, first), jnp.where(gaps + 1 < middle, middle, end)

    first, end = jax.lax.fori_loop(0, depth, descend, (0 * gaps, 0 * gaps + length))
    return jnp.argsort(jnp.where(gaps < length - 1, end - first, n + 1))
