"""Training batches, as a pure function of a random generator."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from l3_jax.strings.tasks import Pairs, Task
from l3_jax.strings.vocabulary import Vocabulary, pad_rows

Shape = tuple[int, int, int]  # the widths of inputs, outputs and the description
_DRAWS_PER_EPISODE = 16


class Episode(NamedTuple):
    """One task in training: some pairs to learn from, others to predict, and a description."""

    examples: Pairs
    queries: Pairs
    description: Any
    task: Any


class Sampling(NamedTuple):
    batch_size: int
    examples: int
    queries: int
    fewer_examples_rate: float = 0.0  # the share of episodes with from 1 to `examples` examples
    preferred_length: int = (
        0  # longer inputs are drawn only when a task runs out; 0 for no preference
    )
    buckets: Sequence[Shape] = ()  # smallest first; one that fits everything is added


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
        self._texts = _Ragged.of_counts([len(own) for own in texts])
        self._descriptions, self._description_lengths = _table(
            [[], *(vocabulary.encode_description(text) for own in texts for text in own)]
        )
        widest = [table.shape[1] for table in (self._inputs, self._outputs, self._descriptions)]
        self._shapes = np.minimum([*sampling.buckets, widest], widest)

    def __call__(self, rng: np.random.Generator, share: slice = slice(None)) -> Episode:
        """The first episode drawn sets the bucket, so each comes up as often as its episodes do."""
        size, num_queries = self._sampling.batch_size, self._sampling.queries
        draws = size * (_DRAWS_PER_EPISODE if len(self._shapes) > 1 else 1)
        tasks = rng.integers(len(self._pairs.counts), size=draws)
        texts = self._texts.starts[tasks] + rng.integers(self._texts.counts[tasks])
        rows = self._draw_pairs(rng, tasks)

        needs = np.stack(
            [
                self._input_lengths[rows].max(1),
                self._output_lengths[rows].max(1),
                self._description_lengths[texts],
            ],
            axis=1,
        )
        buckets = (needs[:, None] <= self._shapes).all(-1).argmax(1)
        chosen = np.resize(np.flatnonzero(buckets == buckets[0]), size)[share]
        input_width, output_width, description_width = self._shapes[buckets[0]]

        def gather(rows: np.ndarray) -> Pairs:
            arrays: Any = self._inputs[rows, :input_width], self._outputs[rows, :output_width]
            return Pairs(*arrays)

        return Episode(
            examples=gather(rows[chosen, num_queries:]),
            queries=gather(rows[chosen, :num_queries]),
            description=self._descriptions[texts[chosen], :description_width],
            task=tasks[chosen].astype(np.int32),
        )

    def _draw_pairs(self, rng: np.random.Generator, tasks: np.ndarray) -> np.ndarray:
        """Row numbers of each episode's queries, then of its examples; no pair is in both."""
        sampling = self._sampling
        counts, starts = self._pairs.counts[tasks, None], self._pairs.starts[tasks, None]
        places = np.arange(max(counts.max(), sampling.queries + sampling.examples))
        rows = np.where(places < counts, starts + places, 0)
        priority = rng.random(rows.shape) + 2 * (rows == 0)
        if sampling.preferred_length:
            priority += self._input_lengths[rows] > sampling.preferred_length
        rows = np.take_along_axis(rows, priority.argsort(1), axis=1)

        # A small task gives up queries before examples, but keeps at least one of each.
        num_queries = np.clip(counts - sampling.examples, 1, sampling.queries)
        num_examples = np.where(
            rng.random(counts.shape) < sampling.fewer_examples_rate,
            rng.integers(1, sampling.examples + 1, counts.shape),
            sampling.examples,
        )
        query_places, example_places = np.arange(sampling.queries), np.arange(sampling.examples)
        queries = rows[:, : sampling.queries] * (query_places < num_queries)
        examples = np.take_along_axis(rows, num_queries + example_places, axis=1)
        return np.concatenate([queries, examples * (example_places < num_examples)], axis=1)
