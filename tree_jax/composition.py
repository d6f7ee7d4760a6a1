"""Running a cell over a given tree: by merges on a CPU, and by levels on an accelerator."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from tree_jax.cells import Cell
from tree_jax.levels import grow_by_levels
from tree_jax.planning import Plan
from tree_jax.structure import root_of
from tree_jax.tables import keep_only_products, read_rows, rows, write_once


def compose(
    cell: Cell, leaves: Float[Array, "n node"], length: Int[Array, ""], plan: Plan
) -> Float[Array, " node"]:
    """Runs the cell over the tree of the first `length` leaves, and gives its root."""
    if len(leaves) == 1:
        return leaves[0]
    return rows(grow(cell, leaves, plan), root_of(len(leaves), length))


def grow(cell: Cell, leaves: Float[Array, "n node"], plan: Plan) -> Float[Array, "2*n-1 node"]:
    """Makes every node of a tree: the leaves, and then the parent that each merge makes."""
    if len(leaves) == 1:
        return leaves
    nodes: jax.Array = jax.lax.platform_dependent(
        cell, leaves, plan, cpu=grow_by_merges, default=grow_by_levels
    )
    return nodes


def grow_by_merges(
    cell: Cell, leaves: Float[Array, "n node"], plan: Plan
) -> Float[Array, "2*n-1 node"]:
    """Makes every node of a tree, by number, one merge at a time, which wastes no arithmetic."""

    def merge(nodes: jax.Array, numbers: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, None]:
        children, parent = numbers
        nodes, pair = read_rows(nodes, children)
        return write_once(nodes, keep_only_products(lambda pair: cell(*pair))(pair), parent), None

    nodes, _ = jax.lax.scan(
        merge, with_room_for_parents(leaves), (plan.children, parent_numbers(plan))
    )
    return nodes


def with_room_for_parents(leaves: Float[Array, "n node"]) -> Float[Array, "2*n-1 node"]:
    """Makes the table of nodes, with zeros where the parents will be."""
    return jnp.concatenate([leaves, jnp.zeros_like(leaves[1:])])


def parent_numbers(plan: Plan) -> Int[Array, " n-1"]:
    """Numbers the node that each merge makes."""
    n = len(plan.order) + 1
    # The maximum changes no value, but makes the numbers an array under vmap. With a scalar index,
    # XLA on a CPU copies the whole table at each merge of the backward pass.
    return jnp.maximum(n + jnp.arange(n - 1), plan.children[:, 0])
