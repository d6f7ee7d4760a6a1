"""Running a cell over a tree a level at a time: few, wide steps, as an accelerator needs them.

A loop of unknown length cannot be differentiated, so the gradient comes from the equation that the
nodes solve: each parent is the cell of its children. A change of the leaves or the weights then
moves up the same waves, and a gradient moves down them. Neither loop touches the weights'
gradient, which is one large product afterwards.
"""

import functools
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from tree_jax.cells import Cell
from tree_jax.planning import Plan
from tree_jax.tables import add_rows, rows, set_rows


def grow_by_levels(
    cell: Cell, leaves: Float[Array, "n node"], plan: Plan
) -> Float[Array, "2*n-1 node"]:
    """Makes every node of a tree, by number. Those of the padding's merges are zero."""
    n = len(leaves)
    is_merge = plan.waves < n - 1
    is_real = jnp.arange(n - 1) < is_merge.sum()
    rounds = _most_in_batch(is_merge[:, 0].sum())
    children = jnp.where(is_merge[..., None], rows(plan.children, plan.waves), 2 * n)

    join = functools.partial(_join, cell)

    def make_wave(wave: jax.Array, nodes: jax.Array) -> jax.Array:
        parents = _join(jax.lax.stop_gradient(cell), rows(nodes, children[wave]))
        return set_rows(nodes, n + plan.waves[wave], parents)

    unmade = jnp.concatenate([jax.lax.stop_gradient(leaves), jnp.zeros_like(leaves[1:])])
    nodes = jax.lax.fori_loop(0, rounds, make_wave, unmade)

    def mismatch(nodes: jax.Array) -> jax.Array:
        parents = jnp.where(is_real[:, None], join(rows(nodes, plan.children)), 0)
        return nodes - jnp.concatenate([leaves, parents])

    def move_up(wave: jax.Array, changes: jax.Array) -> jax.Array:
        pairs = children[wave]
        _, of_parents = jax.jvp(join, [rows(nodes, pairs)], [rows(changes, pairs)])
        return add_rows(changes, n + plan.waves[wave], of_parents)

    def move_down(step: jax.Array, grads: jax.Array) -> jax.Array:
        wave = rounds - 1 - step
        _, pull_back = jax.vjp(join, rows(nodes, children[wave]))
        return add_rows(grads, children[wave], *pull_back(rows(grads, n + plan.waves[wave])))

    def solve_linear(linear: Callable[[jax.Array], jax.Array], changes: jax.Array) -> jax.Array:
        return jax.lax.custom_linear_solve(
            linear,
            changes,
            solve=lambda _, changes: jax.lax.fori_loop(0, rounds, move_up, changes),
            transpose_solve=lambda _, grads: jax.lax.fori_loop(0, rounds, move_down, grads),
        )

    return jax.lax.custom_root(mismatch, nodes, lambda _, solved: solved, solve_linear)


@jax.jit  # so that the cell is traced once for each shape
def _join(cell: Cell, pairs: Float[Array, "merges 2 node"]) -> Float[Array, "merges node"]:
    return cell(pairs[:, 0], pairs[:, 1])


@jax.custom_batching.custom_vmap
def _most_in_batch(count: jax.Array) -> jax.Array:
    """Gives one count for all that `vmap` maps over, be they inputs or seeds.

    With a count for each, `vmap` would copy the whole table at each round, to hold the finished.
    """
    return count


_most_in_batch.def_vmap(lambda size, is_batched, counts: (_most_in_batch(counts.max()), False))
