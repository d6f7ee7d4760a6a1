"""A batch of trees as arrays, for models that read more of a tree than its root's vector."""

from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from tree_jax.planning import Order, plan_tree

Lengths = Int[Array, "*batch"]  # how many tokens are real; the padding comes after them


class Structure(NamedTuple):
    """Trees, with a row for each node: the n leaves, and then the parent that each merge makes.

    That is how `Composer.nodes` numbers them. A child's number is lower than its parent's.

    Attributes:
      children: `[*batch, 2n - 1, 2]`, the left child's number and the right one's. A leaf, or a
        node of the padding, has its own number twice, so that it is safe to gather by them.
      spans: `[*batch, 2n - 1, 2]`, a node's first token, and its last plus one. Padding has zeros.
      mask: `[*batch, 2n - 1]`, true for the nodes that are no padding.
      root: `[*batch]`, the root's number.
    """

    children: Int[Array, "*batch 2*n-1 2"]
    spans: Int[Array, "*batch 2*n-1 2"]
    mask: Bool[Array, "*batch 2*n-1"]
    root: Int[Array, "*batch"]


def structure_of(orders: Order, lengths: Lengths) -> Structure:
    """Turns orders of merges into tables of nodes. It works under `jit` and `vmap`.

    Args:
      orders: `[*batch, n - 1]`, as `Parser` or `from_nested` gives them.
      lengths: `[*batch]`, how many tokens are real.

    Returns:
      Each tree's children, spans, mask and root.

    Raises:
      ValueError: outside `jit`, for an order that is no tree, or a length past the padding.
    """
    chex.assert_equal(np.shape(orders)[:-1], np.shape(lengths))
    check_lengths(lengths, np.shape(orders)[-1] + 1)
    check_orders(orders, lengths)
    return over_batch(_structure, lengths)(jnp.asarray(orders, int), jnp.asarray(lengths))


def _structure(order: Order, length: jax.Array) -> Structure:
    n, plan = len(order) + 1, plan_tree(order, length)
    tokens, nodes = jnp.arange(n), jnp.arange(2 * n - 1)[:, None]
    mask = jnp.concatenate([tokens < length, tokens[1:] < length])
    children = jnp.concatenate([jnp.tile(nodes[:n], 2), plan.children])
    # A node lies between two gaps, and gap g follows token g.
    spans = 1 + jnp.concatenate([jnp.stack([tokens - 1, tokens], 1), plan.gaps[:, ::2]])
    is_real = mask[:, None]
    return Structure(
        jnp.where(is_real, children, nodes), jnp.where(is_real, spans, 0), mask, root_of(n, length)
    )


def root_of(n: int, length: jax.Array) -> jax.Array:
    """Numbers the root of a tree over the first `length` of n leaves."""
    return jnp.where(length > 1, n + length - 2, 0)


def over_batch(function: Any, lengths: Lengths) -> Any:
    """Maps a function of one input over as many batch axes as the lengths have."""
    for _ in np.shape(lengths):
        function = jax.vmap(function)
    return function


def check_lengths(lengths: Lengths, n: int) -> None:
    """Refuses a length that n tokens do not hold. Under `jit` there is no value to look at."""
    if (known := _values_of(lengths)) is not None and (
        bad := known[(known < 0) | (known > n)]
    ).size:
        raise ValueError(f"a length is {bad[0]}, and the inputs are padded to {n} tokens")


def check_orders(orders: Order, lengths: Lengths) -> None:
    """Refuses an order that is no tree. Under `jit` there is no value to look at."""
    gaps, known = _values_of(orders), _values_of(lengths)
    if gaps is None:
        return
    places = np.arange(gaps.shape[-1])
    is_wrong = np.sort(gaps) != places
    if known is not None:
        is_wrong |= (gaps < known[..., None] - 1) != (places < known[..., None] - 1)
    if is_wrong.any():
        raise ValueError(
            f"the order {gaps[is_wrong.any(-1)][0]} is no tree. It must have each gap from 0 to "
            f"{len(places) - 1} once, and the padding's last. from_nested(tree, size) pads so"
        )


def _values_of(array: Any) -> np.ndarray | None:
    leaves = jax.tree.leaves(array)  # it may be a list
    if any(isinstance(leaf, jax.core.Tracer) for leaf in leaves):
        return None
    return np.asarray(array) if getattr(array, "is_fully_addressable", True) else None
