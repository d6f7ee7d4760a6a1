"""Running a compiled function over any number of items, with few shapes and bounded memory."""

import collections
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental import multihost_utils

_FEWEST = 8  # items on a device; smaller batches would save less than compiling them costs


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
    # Gives a jitted function its static first argument. A caller may answer from a cache of traces.
    bind: Callable[[Any, Any], Callable[..., Any]] = functools.partial

    def at_most(self, count: int) -> "Batching":
        """Shrinks large batches to about `count` items, so that few repeats fill them up."""
        devices = self.sharding.num_devices if self.sharding else 1
        return self._replace(size=min(self.size, round_up(count, _FEWEST * devices)))

    def on_one_device(self, size: int) -> "Batching":
        """With batches of this size, which are not spread."""
        return self._replace(size=size, sharding=None)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Applies a batched function to items, which are pytrees of NumPy arrays.

        Items of one shape go together. A short batch is filled with repeats, whose results are
        thrown away, so each item gives exactly one result at any batch size.
        """
        results = dict(self._run(function, items, self._batches(items, range(len(items)))))
        return [results[index] for index in range(len(items))]

    def stream(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Yields the results of `map` as they come, so that a caller can show progress."""
        indices = range(len(items))
        chunks = (indices[start : start + self.size] for start in indices[:: self.size])
        batches = (batch for chunk in chunks for batch in self._batches(items, chunk))
        results = self._run(function, items, batches)
        arrived: dict[int, Any] = {}
        for index in indices:
            while index not in arrived:
                arrived.update([next(results)])
            yield arrived.pop(index)

    def _batches(self, items: Sequence[Any], indices: Iterable[int]) -> Iterator[list[int]]:
        """Cuts indices into batches whose items have one shape."""
        by_shape = collections.defaultdict(list)
        for index in indices:
            by_shape[tuple(np.shape(leaf) for leaf in jax.tree.leaves(items[index]))].append(index)
        for alike in by_shape.values():
            for start in range(0, len(alike), self.size):
                yield alike[start : start + self.size]

    def _run(
        self, function: Callable[[Any], Any], items: Sequence[Any], batches: Iterable[list[int]]
    ) -> Iterator[tuple[int, Any]]:
        """Yields (index, result). Starts each batch before it waits for the one before."""
        started: collections.deque[tuple[list[int], Any]] = collections.deque()
        for chosen in batches:
            filled = [items[index] for index in np.resize(chosen, self.size)]
            batch = jax.tree.map(lambda *leaves: np.stack(leaves), *filled)
            started.append((chosen, function(spread(batch, self.sharding))))
            if len(started) > 1:
                yield from _rows(*started.popleft())
        if started:
            yield from _rows(*started.pop())


def _rows(indices: Sequence[int], results: Any) -> Iterator[tuple[int, Any]]:
    """Waits for a batch's results, and pairs each index with its row of them."""
    leaves, structure = jax.tree.flatten(jax.tree.map(_whole, results))
    for row, index in enumerate(indices):
        yield index, jax.tree.unflatten(structure, [leaf[row] for leaf in leaves])
