"""`l3 eval` on shapes."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from l3_jax.shapes import Tasks, ceiling
from l3_jax.shapes.generator import generate_records
from l3_jax.shapes.learner import Learner, predict
from launch import models
from launch.devices import describe_devices
from launch.errors import UserError
from launch.progress import progress_bar
from launch.scores import accuracy_scores, format_accuracy
from launch.shapes import data
from launch.shapes.learners import open_model


def score_tasks(
    learner: Learner, tasks: Tasks, trained_on: Collection[str], seed: int, *, oracle: bool = False
) -> dict[str, Any]:
    return _tally(predict(learner, tasks, seed, oracle=oracle), tasks, trained_on)


def evaluate_model(
    stored: models.StoredModel,
    source: str,
    split: str,
    overrides: Mapping[str, str],
    oracle: str | None,
) -> dict[str, Any]:
    learner, config, front_end = open_model(stored, overrides)
    if oracle == "description" and config.method != "l3":
        raise UserError(f"--oracle=description needs an l3 model, not a {config.method} model")
    if oracle == "bayes" and source != data.GENERATED:
        raise UserError("--oracle=bayes reads the generator's scenes, so it needs --data=generated")
    split, tasks = data.load_split(source, config, split)
    if oracle == "description" and (bare := tasks.captions.count("")):
        raise UserError(f"{source}: {bare} tasks have no caption for --oracle to give")
    if front_end.function is None and [*tasks.images.shape[2:]] != stored.vocabulary["features"]:
        raise UserError(f"{source}: these features are not of the size that the model trained on")
    logging.getLogger(__name__).info(
        "task shapes, method %s, data %s, devices %s", config.method, source, describe_devices()
    )
    trained_on = stored.vocabulary["captions"]
    if oracle == "bayes":
        records = generate_records(split, len(tasks.labels), config.data.seed)
        scores = _tally(
            (ceiling.match_probability(own.scenes) for own in records), tasks, trained_on
        )
    else:
        seen = front_end.of_tasks(tasks)
        scores = score_tasks(learner, seen, trained_on, config.seed, oracle=bool(oracle))
    return {
        **scores,
        "data": source,
        "split": split,
        "method": config.method,
        "step": stored.step,
        "seed": config.seed,
        "hypotheses": config.search.hypotheses if config.method == "l3" and not oracle else None,
        "oracle": oracle,
    }


def format_scores(scores: Mapping[str, Any]) -> str:
    groups = {scores["split"]: scores, "old concepts": scores["old"], "new concepts": scores["new"]}
    return "\n".join(f"{name}: {format_accuracy(own)}" for name, own in groups.items() if own)


def _tally(chances: Iterable[float], tasks: Tasks, trained_on: Collection[str]) -> dict[str, Any]:
    """A concept is old if training had its caption. A task with no caption is neither."""
    marks = []
    with progress_bar("evaluating", len(tasks.labels), "task") as bar:
        for chance, label in zip(chances, tasks.labels, strict=True):
            marks.append(bool((chance > 0.5) == label))
            bar.update()

    def scores(chosen: Sequence[bool]) -> dict[str, Any] | None:
        own = np.array(marks)[chosen]
        return accuracy_scores(int(own.sum()), len(own)) if len(own) else None

    known = set(trained_on)
    return {
        **accuracy_scores(sum(marks), len(marks)),
        "old": scores([text in known for text in tasks.captions]),
        "new": scores([bool(text) and text not in known for text in tasks.captions]),
    }
