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
    """Draws tasks uniformly. With `regroup`, all their images are drawn from the concept's own."""

    def __init__(self, tasks: Tasks, vocabulary: Vocabulary, size: int, regroup: bool) -> None:
        numbers: dict[str | int, int] = {}
        names = [text or task for task, text in enumerate(tasks.captions)]
        concepts = np.array([numbers.setdefault(name, len(numbers)) for name in names])
        self.concepts = len(numbers)
        labels, descriptions = tasks.labels.astype(np.float32), vocabulary.encode(tasks.captions)
        self._all = Episode(tasks.images, labels, descriptions, concepts)
        self._size, self._regroup = size, regroup
        self._positives: list[list[tuple[int, int]]] = [[] for _ in numbers]
        examples = tasks.images.shape[1] - 1
        for task, (concept, label) in enumerate(zip(concepts, tasks.labels, strict=True)):
            matching = examples + 1 if label else examples
            self._positives[concept] += [(task, image) for image in range(matching)]

    def __call__(self, rng: np.random.Generator, share: slice = slice(None)) -> Episode:
        chosen = rng.integers(len(self._all.label), size=self._size)
        episodes = Episode(*(field[chosen[share]] for field in self._all))
        if not self._regroup:
            return episodes
        count = episodes.features.shape[1]
        pools = [self._positives[concept] for concept in self._all.concept[chosen]]
        drawn = [[pool[i] for i in np.resize(rng.permutation(len(pool)), count)] for pool in pools]
        tasks, images = np.moveaxis(np.array(drawn)[share], -1, 0)
        features = self._all.features[tasks, images]
        return episodes._replace(features=features, label=np.ones_like(episodes.label))
