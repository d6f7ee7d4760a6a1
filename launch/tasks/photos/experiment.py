"""Making a model of photographs, as an experiment for the training loop.

SigLIP is frozen. A run encodes the vocabulary, and learns how to weigh words against examples.
"""

import dataclasses
import functools
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from l3_jax.photos import episodes, evidence
from l3_jax.photos.vocabulary import pack, terms_of
from launch.data.files import file_digest, read_json_object
from launch.data.splits import fingerprint_of
from launch.pretrained.towers import Towers
from launch.runtime.errors import blaming_input
from launch.runtime.progress import with_progress
from launch.storage import models, workdir
from launch.tasks.photos import data
from launch.tasks.photos.config import DataFlags
from launch.tasks.photos.files import read_terms
from launch.tasks.photos.model import make_learner
from launch.training import optimizers
from launch.training.experiment import Batch, Experiment, Metrics, Params, Scores

_MOST_CLASSES = 64  # in a training episode
_VALIDATION_DRAWS = 10


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Reads only the `train` folders. Validation draws its examples from them anew."""
    files = {folder: data.list_split(folder, "train") for folder in data.sets_in(flags.data)}
    words = _words(flags)[: config.data.words or None]
    towers = Towers(config.siglip, config.eval_batch_size)
    sets, digests = [], []
    for folder, classes in files.items():
        labelled = data.encode(towers, classes)
        data.check_sizes(folder, [*classes], labelled.files, least=config.data.examples + 1)
        sets.append(labelled.vectors)
        digests += [" ".join(map(file_digest, own)) for own in labelled.files]
    with blaming_input(flags.words):
        packed = pack(towers.encode_terms(words))
    untrained = {"words": packed, "weights": evidence.initial_weights()}
    learner = make_learner(config, words, untrained, towers)

    @functools.cache
    def lessons() -> evidence.Lesson:
        rng, count = np.random.default_rng(config.data.seed), config.data.episodes
        drawn = [
            lesson
            for number in with_progress(range(count), "searching", count, "episode")
            for lesson in episodes.draw_lessons(
                rng, learner, sets[number % len(sets)], _MOST_CLASSES
            )
        ]
        return jax.tree.map(lambda *rows: np.stack(rows), *drawn)

    def batch(rng: np.random.Generator) -> Batch:
        chosen = rng.integers(len(lessons().present), size=config.batch_size)
        return jax.tree.map(lambda rows: rows[chosen], lessons())

    def evaluate(params: Params, split: str) -> Scores:
        trained = dataclasses.replace(learner, weights=jax.device_get(params["weights"]))
        rng, shares = np.random.default_rng([config.data.seed, 1]), []
        for pictures in sets * _VALIDATION_DRAWS:
            episode = episodes.draw_episode(rng, pictures, config.data.examples)
            sorted_as = episodes.answer(trained, episode).sorting[config.method]
            shares.append(np.mean(sorted_as == episode.labels))
        return {"accuracy": float(np.mean(shares))}

    count = sum(len(own) for pictures in sets for own in pictures)
    return Experiment(
        **_descent(config, packed),
        batch=batch,
        evaluate=evaluate,
        steps=config.steps,
        counts={"train": count, "val": count},
        fingerprint=fingerprint_of(text.encode() for text in [*digests, *words]),
        vocabulary={"words": words, "siglip": towers.digest},
        given_params={"words": packed},
    )


def _words(flags: DataFlags) -> list[str]:
    if flags.words is None:
        return read_json_object(models.SHIPPED / "photos" / workdir.MODEL)["vocabulary"]["words"]
    with blaming_input(flags.words):
        return list(
            dict.fromkeys(term for line in read_terms(flags.words) for term in terms_of(line))
        )


def _descent(config: ConfigDict, packed: Params) -> dict[str, Any]:
    """`init` and `update`, which leave the words' vectors as they are."""

    def loss(weights: Params, lesson: Batch, key: jax.Array) -> tuple[jax.Array, Metrics]:
        parts = evidence.lesson_losses(weights, lesson)
        return sum(parts.values(), jax.numpy.zeros(())), parts

    losses = optimizers.mean_over_rows(loss)
    start, descend = optimizers.descent(config, lambda key: evidence.initial_weights(), losses)

    def with_words(state: Any, words: Params) -> optimizers.DescentState:
        return {
            "params": {"weights": state["params"], "words": words},
            "optimizer": state["optimizer"],
        }

    def update(state: Any, batch: Batch, key: jax.Array) -> tuple[optimizers.DescentState, Metrics]:
        weights, moments = state["params"]["weights"], state["optimizer"]
        learned, metrics = descend({"params": weights, "optimizer": moments}, batch, key)
        return with_words(learned, state["params"]["words"]), metrics

    blank = functools.partial(jax.tree.map, jax.numpy.zeros_like, packed)
    return {"init": lambda key: with_words(start(key), blank()), "update": update}
