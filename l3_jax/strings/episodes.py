"""Training batches, as a pure function of a random generator."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from l3_jax.domain import Episode
from l3_jax.strings.tasks import Pairs, Task
from l3_jax.strings.vocabulary import Vocabulary, pad_rows

Shape = tuple[int, int, int]  # the widths of inputs, outputs and the description
_DRAWS_PER_EPISODE = 16


class Sampling(NamedTuple):
    """Says how many episodes a batch has, and how many pairs each of them."""

    batch_size: int
    examples: int
    queries: int
    fewer_examples_rate: float = 0.0  # the share of episodes with from 1 to `examples` examples
    preferred_length: int = 0  # if set, longer inputs are drawn only when a task runs out
    buckets: Sequence[Shape] = ()  # smallest first; one that fits everything is added
    preferred_until: float = 1.0  # the share of training after which all lengths are drawn alike


class _Ragged(NamedTuple):
    """Each task's items, as consecutive row numbers. Row 0 is kept for an absent item."""

    starts: np.ndarray
    counts: np.ndarray

    @classmethod
    def of_counts(cls, counts: Sequence[int]) -> "_Ragged":
        return cls(np.cumsum([1, *counts[:-1]]), np.array(counts))


def _table(rows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array([len(row) for row in rows])
    return pad_rows(rows, max(1, lengths.max())), lengths


class EpisodeSampler:
    """Draws tasks uniformly, then pairs and a description, in batches of one length bucket."""

    def __init__(self, tasks: Sequence[Task], vocabulary: Vocabulary, sampling: Sampling) -> None:
        self._sampling = sampling
        pairs = [("", ""), *(pair for task in tasks for pair in task.pairs)]
        self._pairs = _Ragged.of_counts([len(task.pairs) for task in tasks])
        self._inputs, self._input_lengths = _table([vocabulary.encode_word(x) for x, _ in pairs])
        self._outputs, self._output_lengths = _table([vocabulary.encode_word(y) for _, y in pairs])

        texts = [task.annotations(vocabulary.language) or ("",) for task in tasks]
        self._texts = _Ragged.of_counts([len(of_task) for of_task in texts])
        encoded = [vocabulary.encode_description(text) for of_task in texts for text in of_task]
        self._descriptions, self._description_lengths = _table([[], *encoded])
        widest = [table.shape[1] for table in (self._inputs, self._outputs, self._descriptions)]
        self._shapes = np.minimum([*sampling.buckets, widest], widest)

    def __call__(
        self, rng: np.random.Generator, share: slice = slice(None), progress: float = 0.0
    ) -> Episode:
        """Draws a batch for this share of the way through training, and gives the rows in `share`.

        The first episode drawn sets the bucket, so each comes up as often as its episodes do.
        """
        size, num_queries = self._sampling.batch_size, self._sampling.queries
        draws = size * (_DRAWS_PER_EPISODE if len(self._shapes) > 1 else 1)
        tasks = rng.integers(len(self._pairs.counts), size=draws)
        texts = self._texts.starts[tasks] + rng.integers(self._texts.counts[tasks])
        rows = self._draw_pairs(rng, tasks, progress)

        inputs, outputs = self._input_lengths[rows].max(1), self._output_lengths[rows].max(1)
        needs = np.stack([inputs, outputs, self._description_lengths[texts]], axis=1)
        buckets = (needs[:, None] <= self._shapes).all(-1).argmax(1)
        chosen = np.resize(np.flatnonzero(buckets == buckets[0]), size)[share]
        input_width, output_width, description_width = self._shapes[buckets[0]]

        def gather(rows: np.ndarray) -> Pairs:
            arrays: Any = self._inputs[rows, :input_width], self._outputs[rows, :output_width]
            return Pairs(*arrays)

        queries, examples = map(gather, np.split(rows[chosen], [num_queries], axis=1))
        descriptions = self._descriptions[texts[chosen], :description_width]
        return Episode(examples, queries, descriptions, tasks[chosen].astype(np.int32))

    def _draw_pairs(
        self, rng: np.random.Generator, tasks: np.ndarray, progress: float
    ) -> np.ndarray:
        """Row numbers of each episode's queries, then of its examples; no pair is in both."""
        sampling = self._sampling
        counts, starts = self._pairs.counts[tasks, None], self._pairs.starts[tasks, None]
        places = np.arange(max(counts.max(), sampling.queries + sampling.examples))
        rows = np.where(places < counts, starts + places, 0)
        # A random order, but with long inputs after short ones, and absent pairs last.
        priority = rng.random(rows.shape) + np.where(rows == 0, 2, 0)
        if sampling.preferred_length and progress <= sampling.preferred_until:
            priority += self._input_lengths[rows] > sampling.preferred_length
        rows = np.take_along_axis(rows, priority.argsort(1), axis=1)

        # A small task gives up queries before examples, but keeps at least one of each.
        num_queries = np.clip(counts - sampling.examples, 1, sampling.queries)
        has_fewer = rng.random(counts.shape) < sampling.fewer_examples_rate
        fewer = rng.integers(1, sampling.examples + 1, counts.shape)
        num_examples = np.where(has_fewer, fewer, sampling.examples)
        query_places, example_places = np.arange(sampling.queries), np.arange(sampling.examples)
        queries = np.where(query_places < num_queries, rows[:, : sampling.queries], 0)
        examples = np.take_along_axis(rows, num_queries + example_places, axis=1)
        return np.hstack([queries, np.where(example_places < num_examples, examples, 0)])
