"""Draws of examples from labelled pictures: to train on, and to score every method."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from l3_jax.photos.evidence import METHODS, Lesson, setting_of
from l3_jax.photos.learner import Learner, Vectors
from l3_jax.photos.outsiders import find_outsiders
from pretrained_jax.siglip import unit

_MOST_TRAINING_EXAMPLES = 4
_FEW_CLASSES = (2, 5)  # training sorts among so many, and among all
_QUERIES_IN_TRAINING = 16  # of an episode
_RIDGE = 1.0


class Episode(NamedTuple):
    """Holds examples of some classes, and queries.

    Attributes:
      examples: for each class, [examples, width].
      queries: [queries, width].
      labels: [queries], their classes.
      chosen: for each class, the numbers of its examples among its pictures.
    """

    examples: list[Vectors]
    queries: Vectors
    labels: np.ndarray
    chosen: list[np.ndarray]


class Answers(NamedTuple):
    """Holds what the methods make of an episode.

    Attributes:
      descriptions: of each class.
      sorting: by method, and "probe": [queries], the class that each query is given.
      matching: by method, [queries, classes], whether each query is taken to match each class.
    """

    descriptions: list[str]
    sorting: dict[str, np.ndarray]
    matching: dict[str, np.ndarray]


def draw_episode(
    rng: np.random.Generator,
    pictures: Sequence[Vectors],
    count: int,
    queries: Sequence[Vectors] | None = None,
) -> Episode:
    """Takes `count` of each class's pictures as examples. With no `queries`, it asks the others."""
    chosen = [rng.permutation(len(own))[:count] for own in pictures]
    pairs = list(zip(pictures, chosen, strict=True))
    if queries is None:
        queries = [np.delete(own, numbers, axis=0) for own, numbers in pairs]
    labels = np.repeat(np.arange(len(queries)), [len(own) for own in queries])
    return Episode(
        [own[numbers] for own, numbers in pairs], np.concatenate(queries), labels, chosen
    )


def answer(model: Learner, episode: Episode, names: Sequence[str] | None = None) -> Answers:
    """Sorts and matches the queries by every method. An oracle is told the classes' `names`."""
    examples, queries = episode.examples, episode.queries
    together = list(names or model.describe(examples))
    alone = names or [model.describe([shown])[0] for shown in examples]
    found: dict[str, dict[str, np.ndarray]] = {}
    for job, texts in ("sorting", together), ("matching", alone):
        concepts = model.concepts(texts, examples)
        signals = model.signals(job, concepts, queries)
        found[job] = {
            method: model.probabilities(job, method, concepts.counts, signals) for method in METHODS
        }
    found["sorting"]["probe"] = linear_probe(examples, queries)
    return Answers(
        together,
        {method: chances.argmax(1) for method, chances in found["sorting"].items()},
        {method: chances > 0.5 for method, chances in found["matching"].items()},
    )


def try_with_outsiders(
    model: Learner, episode: Episode, kept: Sequence[int], names: Sequence[str] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Sorts all the queries into the `kept` classes alone, by the model's own method.

    Returns:
      For each query of another class, whether it rightly got no label. For each query of those
      classes, whether it lost a right label in that way.
    """
    examples, queries = [episode.examples[number] for number in kept], episode.queries
    texts = [names[number] for number in kept] if names else model.describe(examples)
    concepts = model.concepts(texts, examples)
    signals = model.signals("sorting", concepts, queries)
    nearest = model.probabilities("sorting", model.method, concepts.counts, signals).argmax(1)
    outside = find_outsiders(model.space.vectors, examples, queries, nearest)
    is_member, is_right = np.isin(episode.labels, kept), np.take(kept, nearest) == episode.labels
    return outside[~is_member], (outside & is_right)[is_member]


def balanced_accuracy(matches: np.ndarray, labels: np.ndarray) -> float:
    """The accuracy of [queries, classes] verdicts, had half of each class's queries matched."""
    truth = labels[:, None] == np.arange(matches.shape[1])
    return float(matches[truth].mean() + (~matches[~truth]).mean()) / 2


def linear_probe(examples: Sequence[Vectors], queries: Vectors) -> np.ndarray:
    """Gives [queries, classes] scores, by ridge regression on centred vectors of length 1."""
    shown = np.concatenate(examples)
    targets = np.repeat(np.eye(len(examples)), [len(own) for own in examples], axis=0)
    inputs, asked = (np.asarray(unit(vectors - shown.mean(0))) for vectors in (shown, queries))
    kernel = inputs @ inputs.T + _RIDGE * np.eye(len(inputs))
    return asked @ inputs.T @ np.linalg.solve(kernel, targets - targets.mean(0))


def draw_lessons(
    rng: np.random.Generator, model: Learner, pictures: Sequence[Vectors], most_classes: int
) -> Iterator[Lesson]:
    """Draws an episode to sort and one to match, and gives the signals of some of their queries."""
    count = int(rng.integers(min(_MOST_TRAINING_EXAMPLES, *(len(own) - 1 for own in pictures)))) + 1
    classes = min(rng.choice([*_FEW_CLASSES, most_classes]), len(pictures))
    examples, queries, labels, _ = draw_episode(rng, _some_classes(rng, pictures, classes), count)
    concepts = model.concepts(model.describe(examples), examples)
    asked = rng.integers(len(queries), size=_QUERIES_IN_TRAINING)
    sorting = model.signals("sorting", concepts, queries[asked])

    pair = draw_episode(rng, [pictures[n] for n in rng.permutation(len(pictures))[:2]], count)
    apart = model.concepts([model.describe([shown])[0] for shown in pair.examples], pair.examples)
    of_first = rng.choice(np.flatnonzero(pair.labels == 0), _QUERIES_IN_TRAINING)
    matching = model.signals("matching", apart, pair.queries[of_first])
    for signals, label, matched in zip(sorting, labels[asked], matching, strict=True):
        yield Lesson(
            np.pad(np.roll(signals, -label, axis=0), ((0, most_classes - classes), (0, 0))),
            np.arange(most_classes) < classes,
            matched,
            setting_of(concepts.counts),
            setting_of(concepts.counts[:1]),
        )


def _some_classes(
    rng: np.random.Generator, pictures: Sequence[Vectors], count: int
) -> list[Vectors]:
    """Half of the time they are a class and its nearest, as people sort things that look alike."""
    order = rng.permutation(len(pictures))
    if rng.random() < 0.5:
        means = np.stack([own.mean(0) for own in pictures])
        order = np.argsort(np.linalg.norm(means - means[order[0]], axis=1))
    return [pictures[number] for number in order[:count]]
