"""Running a compiled function over any number of items, with few shapes and bounded memory."""

import collections
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental import multihost_utils


def round_up(size: int, smallest: int) -> int:
    """Finds the first of smallest, 2 * smallest, 4 * smallest, ... that holds `size`."""
    return smallest if size <= smallest else round_up(size, 2 * smallest)


def spread(tree: Any, sharding: jax.sharding.Sharding | None) -> Any:
    """Puts arrays on devices. With several hosts, each has the whole tree and copies its part."""
    if sharding is None or sharding.is_fully_addressable:
        return jax.device_put(tree, sharding)

    def place(leaf: Any) -> jax.Array:
        if isinstance(leaf, jax.Array) and not leaf.is_fully_addressable:
            return leaf
        return jax.make_array_from_callback(leaf.shape, sharding, np.asarray(leaf).__getitem__)

    return jax.tree.map(place, tree)


def _whole(array: Any) -> np.ndarray:
    if isinstance(array, jax.Array) and not array.is_fully_addressable:
        array = multihost_utils.process_allgather(array, tiled=True)
    return np.asarray(array)


class Batching(NamedTuple):
    """Runs a compiled function on batches of one size."""

    size: int = 1
    sharding: jax.sharding.Sharding | None = None  # spreads each batch over devices

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Applies a batched function to items, which are pytrees of NumPy arrays.

        Items of one shape go together. A short batch is filled with repeats, whose results are
        thrown away, so each item gives exactly one result at any batch size.
        """
        by_shape = collections.defaultdict(list)
        for index, item in enumerate(items):
            by_shape[tuple(np.shape(leaf) for leaf in jax.tree.leaves(item))].append(index)

        results: list[Any] = [None] * len(items)
        for indices in by_shape.values():
            for start in range(0, len(indices), self.size):
                chosen = indices[start : start + self.size]
                filled = [items[index] for index in np.resize(chosen, self.size)]
                batch = jax.tree.map(lambda *leaves: np.stack(leaves), *filled)
                results_of_batch = function(spread(batch, self.sharding))
                leaves, structure = jax.tree.flatten(jax.tree.map(_whole, results_of_batch))
                for row, index in enumerate(chosen):
                    results[index] = jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])
        return results

    def stream(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Yields the results of `map` a batch at a time, so that a caller can show progress."""
        for start in range(0, len(items), self.size):
            yield from self.map(function, items[start : start + self.size])
