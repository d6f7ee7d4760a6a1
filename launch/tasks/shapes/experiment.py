"""Few-shot ShapeWorld as an experiment for the training loop."""

from collections.abc import Collection, Iterable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks
from l3_jax.shapes.episodes import Episode, EpisodeSampler
from l3_jax.shapes.learner import Answer, predict
from l3_jax.words import Vocabulary
from launch.data.files import JsonObject
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.settings.flags import DataFlags
from launch.tasks.shapes import data, familiarity
from launch.tasks.shapes.features import open_front_end
from launch.tasks.shapes.model import make_learner, make_method
from launch.training import optimizers
from launch.training.experiment import Experiment, Metrics, Params, Sampler, Scores
from launch.training.scores import accuracy_of


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Computes the frozen features of all the pictures, and trains on those."""
    source, group_size = flags.data, config.episodes.group_size
    if config.batch_size % group_size:
        raise UserError("config.batch_size must be a multiple of config.episodes.group_size")
    if config.model.architecture == "relational" and config.features.kind != "glimpses":
        raise UserError("config.model.architecture=relational needs config.features.kind=glimpses")
    front_end = open_front_end(config.features)
    splits, notes = data.training_splits(source, config)
    fingerprint = data.fingerprint(splits.values()) + front_end.digest
    splits["train"], more_notes = _usable_tasks(splits["train"], config, source)
    scale = familiarity.scale_of_tasks(splits["train"].images) if front_end.function else None
    splits = {split: front_end.of_tasks(tasks) for split, tasks in splits.items()}
    train = splits["train"]
    captions = sorted(set(train.captions) - {""})
    vocabulary = Vocabulary.of_descriptions([*captions, *flags.earlier_vocabulary.get("words", ())])
    sampler = EpisodeSampler(
        train,
        vocabulary,
        config.batch_size,
        regroup=group_size > 1,
        augment=config.episodes.augment,
    )
    method = make_method(config, vocabulary)

    def losses(params: Params, episodes: Episode, key: jax.Array) -> Metrics:
        groups = jax.tree.map(lambda leaf: leaf.reshape(-1, group_size, *leaf.shape[1:]), episodes)
        return optimizers.mean_over_rows(method.group_loss)(params, groups, key)

    def evaluate(params: Params, split: str) -> Scores:
        learner, tasks = make_learner(config, vocabulary, params, front_end), splits[split]
        return scores_of(as_rows(predict(learner, tasks, config.seed), tasks), captions)

    def initial_params(key: jax.Array) -> Params:
        return method.init(key, jnp.zeros(train.images.shape[2:]), sampler.concepts)

    init, update = optimizers.descent(config, initial_params, losses)
    return Experiment(
        init=init,
        batch=Sampler(lambda rng, step, share: sampler(rng, share)),
        update=update,
        evaluate=evaluate,
        steps=config.steps,
        counts={split: len(tasks.labels) for split, tasks in splits.items()},
        fingerprint=fingerprint,
        vocabulary={
            "words": vocabulary.words,
            "captions": captions,
            "backbone": front_end.digest,
            "features": train.images.shape[2:],
            "scale": scale,
        },
        notes=notes + more_notes,
    )


def as_rows(answers: Iterable[Answer], tasks: Tasks) -> list[JsonObject]:
    """A row of `eval --out` for each task."""
    answers = with_progress(answers, "evaluating", len(tasks.labels), "task")
    return [
        {
            "truth": label,
            "predicted": chance > 0.5,
            "correct": (chance > 0.5) == label,
            "probability": round(chance, 6),
            "description": description,
            "true_description": caption or None,
        }
        for (chance, description), label, caption in zip(
            answers, tasks.labels.astype(bool).tolist(), tasks.captions, strict=True
        )
    ]


def scores_of(rows: Sequence[JsonObject], trained_on: Collection[str]) -> Scores:
    """A concept is old if training had its caption. A task with no caption is neither."""
    known = set(trained_on)
    old = [row for row in rows if row["true_description"] in known]
    new = [row for row in rows if row["true_description"] and row["true_description"] not in known]
    groups = {"old": accuracy_of(old) if old else None, "new": accuracy_of(new) if new else None}
    return {**accuracy_of(rows), **groups}


def _usable_tasks(tasks: Tasks, config: ConfigDict, source: str) -> tuple[Tasks, list[str]]:
    described = np.flatnonzero([bool(text) for text in tasks.captions])
    if config.method in ("meta", "multitask") or len(described) == len(tasks.captions):
        return tasks, []
    if not len(described):
        raise UserError(
            f"{source}: no training task has a caption, which {config.method} needs; "
            "--config.method=meta trains on examples alone"
        )
    left_out = len(tasks.captions) - len(described)
    return tasks.select(described), [f"left out {left_out} training tasks that have no caption"]
