"""Running a cell over a given tree, with one evaluation for each merge.

A tree over n tokens is its `order`: the n - 1 gaps between tokens, in the order that merges close
them. Gap g lies between tokens g and g + 1, and the gaps in the padding come last. Nodes are
numbered too: first the n leaves, then node n + t for merge t. docs/latent-trees.md works through
the tables for four tokens.
"""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

Cell = Callable[[jax.Array, jax.Array], jax.Array]  # takes leading batch axes
Order = Int[Array, "*batch n-1"]
NO_NODE = -1
T = TypeVar("T")


def merge_windows(order: Order, length: Int[Array, ""]) -> Int[Array, "n-1 4"]:
    """Lists for each merge the node before, the two children, and the node after (or NO_NODE)."""
    n = len(order) + 1

    # The first and the last token of each live node hold that node's other end, and its number.
    def merge(ends: jax.Array, step: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        gap, parent = step
        (first, left), (last, right) = rows(ends, jnp.stack([gap, gap + 1]))
        parent_ends = jnp.array([[last, parent], [first, parent]])
        ends = set_rows(ends, jnp.stack([first, last]), parent_ends)
        before, after = rows(ends, jnp.stack([first - 1, last + 1]))[:, 1]
        before = jnp.where(first > 0, before, NO_NODE)
        after = jnp.where(last + 1 < length, after, NO_NODE)
        return ends, jnp.stack([before, left, right, after])

    tokens = jnp.arange(n)
    _, windows = jax.lax.scan(merge, jnp.stack([tokens, tokens], 1), (order, n + tokens[:-1]))
    return windows


def grow(
    step: Callable[[jax.Array], tuple[jax.Array, T]],
    leaves: Float[Array, "n node"],
    inputs: Int[Array, "n-1 k"],
) -> tuple[Float[Array, "2*n-1 node"], T]:
    """Makes every node of a tree, by number, and keeps what else `step` gives at each merge.

    `step` makes the next node from the k nodes that `inputs` names.
    """
    n = len(leaves)

    def merge(nodes: jax.Array, numbers: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, T]:
        to_read, to_write = numbers
        nodes, given = read_rows(nodes, to_read)
        parent, record = keep_only_products(step)(given)
        return write_once(nodes, parent, to_write), record

    # The maximum changes no value, but makes the numbers an array under vmap. With a scalar index,
    # XLA on a CPU copies the whole table at each merge of the backward pass.
    parents = jnp.maximum(n + jnp.arange(n - 1), inputs[:, 0])
    nodes = jnp.concatenate([leaves, jnp.zeros_like(leaves[1:])])
    return jax.lax.scan(merge, nodes, (inputs, parents))


def compose(
    cell: Cell, leaves: Float[Array, "n node"], length: Int[Array, ""], order: Order
) -> Float[Array, " node"]:
    """Runs the cell over the tree of the first `length` leaves, and gives its root."""
    if len(leaves) == 1:
        return leaves[0]
    children = merge_windows(order, length)[:, 1:3]
    nodes, _ = grow(lambda pair: (cell(*pair), None), leaves, children)
    return rows(nodes, jnp.where(length > 1, len(leaves) + length - 2, 0))


def keep_only_products(step: Callable[..., T]) -> Callable[..., T]:
    """Makes a scan's body redo all but its products for the gradient: that beats storing it."""
    return jax.checkpoint(step, prevent_cse=False, policy=jax.checkpoint_policies.dots_saveable)


def rows(table: jax.Array, indices: jax.Array) -> jax.Array:
    """Reads rows of a table. An index out of range reads the nearest row."""
    return table.at[indices].get(mode="clip", wrap_negative_indices=False)


def set_rows(table: jax.Array, indices: jax.Array, values: jax.Array) -> jax.Array:
    """Replaces rows of a table. An index out of range writes nothing."""
    return table.at[indices].set(values, mode="drop", wrap_negative_indices=False)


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


def _add_to_rows(indices: jax.Array, grads: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, None]:
    of_table, of_rows = grads
    return of_table.at[indices].add(of_rows, mode="drop", wrap_negative_indices=False), None


read_rows.defvjp(lambda table, indices: (read_rows(table, indices), indices), _add_to_rows)
write_once.defvjp(
    lambda table, row, index: (write_once(table, row, index), index),
    lambda index, grad: (grad, rows(grad, index), None),
)
