"""Reading and writing rows of a table that a loop carries, in place, in both passes."""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

T = TypeVar("T")


def keep_only_products(step: Callable[..., T]) -> Callable[..., T]:
    """Makes a scan's body redo all but its products for the gradient: that beats storing it."""
    return jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)


def rows(table: jax.Array, indices: jax.Array) -> jax.Array:
    """Reads rows of a table. An index out of range reads the nearest row."""
    return table.at[indices].get(mode="clip", wrap_negative_indices=False)


def set_rows(table: jax.Array, indices: jax.Array, values: jax.Array) -> jax.Array:
    """Replaces rows of a table. An index out of range writes nothing."""
    return table.at[indices].set(values, mode="drop", wrap_negative_indices=False)


def set_entries(vector: jax.Array, *entries: tuple[ArrayLike, ArrayLike]) -> jax.Array:
    """Replaces a few entries, given as (index, value). An index out of range writes nothing."""

    def in_place() -> jax.Array:
        indices, values = zip(*entries, strict=True)
        return set_rows(vector, jnp.array(indices), jnp.array(values, vector.dtype))

    def by_selecting() -> jax.Array:  # a scatter is a kernel of its own, but selections share one
        changed = vector
        for index, value in entries:
            changed = jnp.where(jnp.arange(len(vector)) == index, value, changed)
        return changed

    return jax.lax.platform_dependent(cpu=in_place, default=by_selecting)


def add_rows(table: jax.Array, indices: jax.Array, values: jax.Array) -> jax.Array:
    """Adds to rows of a table. An index out of range adds nothing."""
    return table.at[indices].add(values, mode="drop", wrap_negative_indices=False)


# By JAX's own rules, the gradient of each read and write would make a new table, at O(n) a merge.
# These two hand one table of gradients back through the scan, and update it in place.
@jax.custom_vjp
def read_rows(table: jax.Array, indices: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Reads rows of a table, and gives first the table to be used from here on."""
    return table, rows(table, indices)


@jax.custom_vjp
def write_once(table: jax.Array, row: jax.Array, index: jax.Array) -> jax.Array:
    """Replaces a row, which must have been a constant, since its gradient is not cleared."""
    return set_rows(table, index, row)


def _read_backward(indices: jax.Array, grads: tuple[jax.Array, ...]) -> tuple[jax.Array, None]:
    of_table, of_rows = grads
    return add_rows(of_table, indices, of_rows), None


read_rows.defvjp(lambda table, indices: (read_rows(table, indices), indices), _read_backward)
write_once.defvjp(
    lambda table, row, index: (write_once(table, row, index), index),
    lambda index, grad: (grad, rows(grad, index), None),
)
