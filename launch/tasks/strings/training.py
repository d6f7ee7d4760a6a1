"""String editing as an experiment for the training loop."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import optax
from ml_collections import ConfigDict

from l3_jax.strings.episodes import Episode, EpisodeSampler, Sampling
from l3_jax.strings.tasks import Task
from l3_jax.strings.vocabulary import Vocabulary
from launch.runtime.errors import UserError
from launch.tasks.strings import data
from launch.tasks.strings.evaluate import score_tasks
from launch.tasks.strings.learners import make_learner, make_method
from launch.training import optimizers
from launch.training.experiment import Experiment, Sampler


def make_experiment(
    config: ConfigDict, source: str, earlier_vocabulary: Mapping[str, Any] = {}
) -> Experiment:
    splits, notes = data.training_splits(source, config.data)
    fingerprint = data.fingerprint(splits)
    splits["train"], more_notes = _usable_tasks(splits["train"], config, source)
    tasks = splits["train"]
    vocabulary = _joined(Vocabulary.of_tasks(tasks, config.language), earlier_vocabulary)
    sampler = EpisodeSampler(tasks, vocabulary, Sampling(config.batch_size, **config.episodes))
    method = make_method(config, vocabulary, len(tasks))

    def loss(params: optax.Params, episodes: Episode, key: jax.Array) -> dict[str, jax.Array]:
        keys = jax.random.split(key, config.batch_size)
        losses, parts = jax.vmap(method.loss, (None, 0, 0))(params, episodes, keys)
        return jax.tree.map(jnp.mean, {"loss": losses, **parts})

    optimizer = optimizers.make_optimizer(config.optimizer, config.steps)
    init, update = optimizers.descent(optimizer, method.init, loss)
    return Experiment(
        init=init,
        batch=Sampler(lambda rng, step, share: sampler(rng, share)),
        update=update,
        evaluate=lambda params, split: score_tasks(
            make_learner(config, vocabulary, params), splits[split], config.seed
        ),
        steps=0 if config.method == "identity" else config.steps,
        counts={split: len(of_split) for split, of_split in splits.items()},
        fingerprint=fingerprint,
        vocabulary={"letters": vocabulary.letters, "words": vocabulary.words},
        notes=notes + more_notes,
    )


def _joined(vocabulary: Vocabulary, earlier: Mapping[str, Any]) -> Vocabulary:
    letters = {*vocabulary.letters, *earlier.get("letters", ())}
    words = {*vocabulary.words, *earlier.get("words", ())} - letters
    return Vocabulary(tuple(sorted(letters)), tuple(sorted(words)), vocabulary.language)


def _usable_tasks(
    tasks: Sequence[Task], config: ConfigDict, source: str
) -> tuple[list[Task], list[str]]:
    """The tasks that the method can train on, and notes on what it cannot learn."""
    usable, notes = list(tasks), []
    if config.method in ("l3", "meta_joint"):
        usable = [task for task in tasks if task.annotations(config.language)]
        field = '"rule"' if config.language == "regex" else '"descriptions"'
        if not usable:
            raise UserError(
                f"{source}: no training task has {field}, which {config.method} needs; "
                "--config.method=meta trains on examples alone"
            )
        if len(usable) < len(tasks):
            notes.append(f"left out {len(tasks) - len(usable)} training tasks that have no {field}")
    if config.model.architecture == "pointer":
        slots = config.model.slots
        if count := sum(
            len(output) > slots * len(word) for task in usable for word, output in task.pairs
        ):
            notes.append(
                f"{count} training outputs are over {slots} times as long as their inputs, "
                "and cannot be written; raise config.model.slots"
            )
    return usable, notes
