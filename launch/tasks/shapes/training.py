"""Few-shot ShapeWorld as an experiment for the training loop."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks
from l3_jax.shapes.episodes import Episode, EpisodeSampler
from l3_jax.words import Vocabulary
from launch.runtime.errors import UserError
from launch.tasks.shapes import data, familiarity
from launch.tasks.shapes.evaluate import score_tasks
from launch.tasks.shapes.features import open_front_end
from launch.tasks.shapes.learners import make_learner, make_method
from launch.training import optimizers
from launch.training.experiment import Experiment, Sampler


def make_experiment(
    config: ConfigDict, source: str, earlier_vocabulary: Mapping[str, Any] = {}
) -> Experiment:
    group_size = config.episodes.group_size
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
    vocabulary = Vocabulary.of_descriptions([*captions, *earlier_vocabulary.get("words", ())])
    sampler = EpisodeSampler(
        train,
        vocabulary,
        config.batch_size,
        regroup=group_size > 1,
        augment=config.episodes.augment,
    )
    method = make_method(config, vocabulary)

    def loss(params: Any, episodes: Episode, key: jax.Array) -> dict[str, jax.Array]:
        groups = jax.tree.map(lambda leaf: leaf.reshape(-1, group_size, *leaf.shape[1:]), episodes)
        keys = jax.random.split(key, config.batch_size // group_size)
        losses, parts = jax.vmap(method.group_loss, (None, 0, 0))(params, groups, keys)
        return jax.tree.map(jnp.mean, {"loss": losses, **parts})

    init, update = optimizers.descent(
        optimizers.make_optimizer(config.optimizer, config.steps),
        lambda key: method.init(key, jnp.zeros(train.images.shape[2:]), sampler.concepts),
        loss,
    )
    return Experiment(
        init=init,
        batch=Sampler(lambda rng, step, share: sampler(rng, share)),
        update=update,
        evaluate=lambda params, split: score_tasks(
            make_learner(config, vocabulary, params, front_end),
            splits[split],
            captions,
            config.seed,
        ),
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
