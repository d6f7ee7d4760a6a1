"""Batches drawn from windows of lengths. Each is padded to its window, so shapes are few."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from tree_jax.training import Batch

Window = tuple[int, int]  # the shortest length, and the longest
Texts = Sequence[Sequence[int]]  # of one input: the tokens, or the order, of its one or two texts


class Pool:
    """Labelled inputs, to draw batches from. A pair's length is that of its longer text."""

    def __init__(
        self, inputs: Sequence[Texts], labels: Sequence[int], trees: Iterable[Texts] | None = None
    ) -> None:
        flat = itertools.chain.from_iterable
        lengths = np.fromiter(map(len, flat(inputs)), np.int32)
        starts = (np.cumsum(lengths) - lengths).reshape(len(inputs), -1)
        lengths = lengths.reshape(starts.shape)
        by_length = np.argsort(lengths.max(1), kind="stable")
        self._tokens = np.fromiter(flat(flat(inputs)), np.int32)
        # With one more gap, an order lies where its tokens do.
        orders = None if trees is None else ((*order, len(order)) for order in flat(trees))
        self._orders = None if orders is None else np.fromiter(flat(orders), np.int32)
        self._distinct, self._firsts, self._counts = np.unique(
            lengths.max(1)[by_length], return_index=True, return_counts=True
        )
        if lengths.shape[1] == 1:
            starts, lengths = starts[:, 0], lengths[:, 0]
        self._starts, self._lengths = starts[by_length], lengths[by_length]
        self._labels = np.array(labels, np.int32)[by_length]

    def count(self, window: Window) -> int:
        """Counts the inputs whose length lies in the window."""
        return int(self._counts[self._within(window)].sum())

    def draw(
        self,
        rng: np.random.Generator,
        window: Window,
        shape: tuple[int, ...],
        balanced: bool,
        share: slice = slice(None),
    ) -> Batch:
        """Draws a batch of this shape, with replacement, and keeps the rows in `share`.

        Each input of the window is equally likely or, if `balanced`, each length is.
        """
        within = self._within(window)
        firsts, counts = self._firsts[within], self._counts[within]
        chosen = rng.choice(len(counts), shape, p=None if balanced else counts / counts.sum())
        rows = (firsts[chosen] + rng.integers(counts[chosen]))[share]
        _, longest = window
        positions, lengths = np.arange(longest, dtype=np.int32), self._lengths[rows]
        places, real = self._starts[rows][..., None] + positions, positions < lengths[..., None]
        tokens = np.where(real, self._tokens.take(places, mode="clip"), 0)
        if self._orders is None:
            return Batch(tokens, lengths, self._labels[rows])
        orders = np.where(real, self._orders.take(places, mode="clip"), positions)
        return Batch(tokens, lengths, self._labels[rows], orders[..., :-1])

    def _within(self, window: Window) -> np.ndarray:
        shortest, longest = window
        return (shortest <= self._distinct) & (self._distinct <= longest)


def windows_up_to(ends: Sequence[int], longest: int) -> list[Window]:
    """Makes a window up to each end. Past the last they double, so that no input is left out."""
    edges = [0, *ends]
    while edges[-1] < longest:
        edges.append(min(2 * edges[-1], longest))
    return [(low + 1, high) for low, high in itertools.pairwise(edges)]
