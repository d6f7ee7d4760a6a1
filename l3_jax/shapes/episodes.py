"""Batches for training."""

from typing import Any, NamedTuple

import numpy as np

from l3_jax.shapes.tasks import Tasks
from l3_jax.words import Vocabulary


class Episode(NamedTuple):
    """Holds one task in training or, along a leading axis, a batch of them."""

    features: Any  # of the examples, then of the query
    label: Any
    description: Any
    concept: Any  # a number for each distinct caption, and for each task that has none


class EpisodeSampler:
    """Draws tasks uniformly.

    With `regroup`, all their images are drawn from the concept's own. Otherwise, with `augment`,
    each gets a new label and query by `redraw_queries`.
    """

    def __init__(
        self, tasks: Tasks, vocabulary: Vocabulary, size: int, regroup: bool, augment: bool = False
    ) -> None:
        numbers: dict[str | int, int] = {}
        names = [text or task for task, text in enumerate(tasks.captions)]
        concepts = np.array([numbers.setdefault(name, len(numbers)) for name in names])
        self.concepts = len(numbers)
        labels, descriptions = tasks.labels.astype(np.float32), vocabulary.encode(tasks.captions)
        self._all = Episode(tasks.images, labels, descriptions, concepts)
        self._size, self._regroup, self._augment = size, regroup, augment
        self._positives: list[list[tuple[int, int]]] = [[] for _ in numbers]
        examples = tasks.images.shape[1] - 1
        for task, (concept, label) in enumerate(zip(concepts, tasks.labels, strict=True)):
            matching = examples + 1 if label else examples
            self._positives[concept] += [(task, image) for image in range(matching)]

    def __call__(self, rng: np.random.Generator, share: slice = slice(None)) -> Episode:
        chosen = rng.integers(len(self._all.label), size=self._size)
        count = self._all.features.shape[1]
        if self._regroup:
            places, labels = self._regrouped(rng, chosen, count), np.ones(self._size)
        elif self._augment:
            places, labels = redraw_queries(rng, chosen, self._all.label, count)
        else:
            return Episode(*(field[chosen[share]] for field in self._all))
        tasks, images = np.moveaxis(places[share], -1, 0)
        return Episode(
            self._all.features[tasks, images],
            labels[share].astype(np.float32),
            self._all.description[chosen[share]],
            self._all.concept[chosen[share]],
        )

    def _regrouped(self, rng: np.random.Generator, chosen: np.ndarray, count: int) -> np.ndarray:
        pools = [self._positives[concept] for concept in self._all.concept[chosen]]
        return np.array(
            [[pool[i] for i in np.resize(rng.permutation(len(pool)), count)] for pool in pools]
        )


def redraw_queries(
    rng: np.random.Generator, chosen: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Augments tasks as the authors' code does: a coin gives each a new label, and then a query.

    A negative query is any image of any task. A positive one is any of the task's own matching
    images. If that is an example, its place goes to the old query if that matches, and else to a
    copy of any example, which may be the same one.

    Args:
      rng: draws the labels and the queries.
      chosen: [batch], the numbers of the tasks.
      labels: [tasks], whether each task's own query matches.
      count: the images of a task, of which the last is its query.

    Returns:
      [batch, count, 2], the task and the place that each image comes from; and [batch] labels.
    """
    query = count - 1
    places = np.stack(np.broadcast_arrays(chosen[:, None], np.arange(count)), -1)
    new_labels = rng.integers(2, size=len(chosen))
    for images, task, is_positive in zip(places, chosen, new_labels, strict=True):
        if not is_positive:
            images[query] = rng.integers(len(labels)), rng.integers(count)
        elif labels[task]:
            swapped = rng.integers(count)
            images[[swapped, query]] = images[[query, swapped]]
        else:
            promoted, copied = rng.integers(query, size=2)
            images[[query, promoted]] = images[[promoted, copied]]
    return places, new_labels
