"""Batches drawn from windows of lengths. Each is padded to its window, so shapes are few."""

from collections.abc import Sequence

import numpy as np

from tree_jax.training import Batch

Window = tuple[int, int]  # the shortest length, and the longest


class Pool:
    """Labelled inputs, each given as the bytes of its tokens' numbers."""

    def __init__(self, inputs: Sequence[bytes], labels: Sequence[int]) -> None:
        lengths = np.fromiter(map(len, inputs), np.int32)
        by_length = np.argsort(lengths, kind="stable")
        self._tokens = np.frombuffer(b"".join(inputs), np.uint8)
        self._starts = (np.cumsum(lengths) - lengths)[by_length]
        self._lengths, self._labels = lengths[by_length], np.array(labels, np.int32)[by_length]
        self._distinct, self._firsts, self._counts = np.unique(
            self._lengths, return_index=True, return_counts=True
        )

    def count(self, window: Window) -> int:
        return int(self._counts[self._within(window)].sum())

    def draw(
        self, rng: np.random.Generator, window: Window, shape: tuple[int, ...], balanced: bool
    ) -> Batch:
        """With replacement. Each input is equally likely or, if `balanced`, each length is."""
        within = self._within(window)
        firsts, counts = self._firsts[within], self._counts[within]
        chosen = rng.choice(len(counts), shape, p=None if balanced else counts / counts.sum())
        rows = firsts[chosen] + rng.integers(counts[chosen])
        positions, lengths = np.arange(window[1]), self._lengths[rows]
        tokens = self._tokens.take(self._starts[rows][..., None] + positions, mode="clip")
        padded = np.where(positions < lengths[..., None], tokens, 0).astype(np.int32)
        return Batch(padded, lengths, self._labels[rows])

    def _within(self, window: Window) -> np.ndarray:
        return (window[0] <= self._distinct) & (self._distinct <= window[1])
