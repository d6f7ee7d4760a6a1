"""Soft-CYK (Maillard, Clark and Yogatama 2017): a chart of all spans, trained by plain descent."""

import functools
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from tree_jax.cells import CELLS
from tree_jax.layers import dot_each
from tree_jax.rivals.encoder import Encode, Encoder, Encoding, Hints
from tree_jax.rivals.splits import order_of_splits
from tree_jax.tables import rows

_STAGES = 3  # each works on only the part of the chart that its spans can reach
_IMPOSSIBLE = -1e30


class SoftCYK(Encoder):
    """Composes over all trees at once, in a chart of spans (Maillard, Clark and Yogatama 2017).

    A span's node is a mixture over its split points, by softmax(cos(query, h) / temperature). Its
    tree takes the heaviest split of each span. Each span is projected once, so with the `lstm`
    cell the time is O(n³d + n²d²). The `gated` cell's second layer makes it O(n³d²).

    Its attributes and its call are those of `Encoder`.
    """

    def setup(self) -> None:
        """Adds the query vector."""
        super().setup()
        self.query = self.param("query", nn.initializers.normal(1.0), (self.width,), jnp.float32)

    def for_one_input(self) -> Encode:
        """Makes the function that fills one input's chart."""
        return functools.partial(_fill_chart, self.query)

    @nn.nowrap
    def bytes_needed(self, n: int, *, training: bool) -> int:
        """Estimates the memory that one input takes, from above.

        Args:
          n: the padded length.
          training: whether to count the gradient, which keeps the chart of every span size.

        Returns:
          A number of bytes.
        """
        cell = CELLS[str(self.cell)](self.width, parent=None)
        chart = 4 * n * n * (cell.parts * self.width + 2 * cell.mixed_size)
        return chart * (n // 2 + 16 if training else 2)


def _fill_chart(
    query: jax.Array, cell: Callable[..., Any], leaves: jax.Array, length: jax.Array, hints: Hints
) -> Encoding:
    n, node_size = leaves.shape

    def entries(nodes: jax.Array) -> tuple[jax.Array, ...]:
        shares = cell(nodes, method="shares")
        return tuple(jnp.concatenate([nodes, share], -1) for share in shares)

    # lefts[s - 1, i] is the span of size s that starts at token i, with its share as a left child.
    # rights[k - 1, i] is the rest of this step's span at i, after a left child of size k.
    @jax.checkpoint
    def widen(chart: tuple[jax.Array, jax.Array], size: jax.Array) -> tuple[Any, Any]:
        lefts, rights = chart
        mixed = lefts[..., node_size:] + rights[..., node_size:]
        parents = cell(mixed, lefts[..., :node_size], rights[..., :node_size], method="finish")
        left_sizes = jnp.arange(1, len(lefts) + 1)[:, None]
        energies = _cosine(parents[..., : len(query)], query)
        energies = jnp.where(left_sizes < size, energies, _IMPOSSIBLE)
        weights = jax.nn.softmax(energies / hints.temperature, 0)
        nodes = jnp.sum(weights[..., None] * parents, 0)
        as_left, as_right = entries(nodes)
        lefts = jnp.where((left_sizes == size)[..., None], as_left, lefts)
        # The next span at i has the rests of this one at i + 1, after a child that is one longer.
        rights = jnp.roll(jnp.concatenate([as_right[None], rights[:-1]]), -1, 1)
        return (lefts, rights), (nodes[0], _padded(energies.argmax(0) + 1, n))

    as_left, as_right = entries(leaves)
    lefts, rights = as_left[None], jnp.roll(as_right, -1, 0)[None]
    prefixes, splits = [leaves[:1]], [jnp.ones((1, n), int)]
    stage = max(8, -(-n // _STAGES))
    for smallest in range(2, n + 1, stage):
        end, starts = min(smallest + stage, n + 1), n - smallest + 1
        chart = _padded(lefts[:, :starts], end - 1), _padded(rights[:, :starts], end - 1)
        (lefts, rights), (prefix, split) = jax.lax.scan(widen, chart, jnp.arange(smallest, end))
        prefixes.append(prefix)
        splits.append(split)
    heaviest = jnp.concatenate(splits).ravel()
    order = order_of_splits(
        lambda first, size: rows(heaviest, (size - 1) * n + first), length, n, n
    )
    return Encoding(rows(jnp.concatenate(prefixes), length - 1), order)


def _cosine(vectors: jax.Array, query: jax.Array) -> jax.Array:
    squares = jnp.sum(vectors**2, -1) * jnp.sum(query**2)
    return dot_each(vectors, query) * jax.lax.rsqrt(squares + 1e-12)


def _padded(array: jax.Array, size: int) -> jax.Array:
    return jnp.pad(array, [(0, size - len(array))] + [(0, 0)] * (array.ndim - 1))
