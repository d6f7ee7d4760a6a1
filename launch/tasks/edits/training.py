"""Spreadsheet edits as an experiment for the training loop."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from l3_jax.edits.copier import Copier
from l3_jax.edits.imitator import Episodes
from l3_jax.edits.lessons import Lessons
from l3_jax.edits.proposer import Proposer
from l3_jax.edits.tasks import Task
from l3_jax.methods import Method
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.tasks.edits import data
from launch.tasks.edits.evaluate import attempt_all, scores_of, with_rows_to_fill
from launch.tasks.edits.learners import make_learner
from launch.training import optimizers
from launch.training.experiment import Experiment

_SURVEYED = 1500  # lessons, whose features become the proposer's inputs


class _Recipe(NamedTuple):
    """What differs between the methods."""

    init: Callable[[jax.Array], Any]
    batch: Callable[[np.random.Generator], Any]
    losses: Callable[[Any, Any, jax.Array], jax.Array]  # one for each row of a batch
    features: Sequence[str] = ()


def make_experiment(
    config: ConfigDict, source: str, earlier_vocabulary: Mapping[str, Any] | None = None
) -> Experiment:
    splits, notes = data.training_splits(source, config.data)
    for split in splits.keys() - {"train"}:
        splits[split] = with_rows_to_fill(splits[split], config.data.examples, source)
    try:
        if config.method == "meta":
            recipe = _meta(config, splits["train"])
        else:
            recipe = _l3(config, splits["train"], (earlier_vocabulary or {}).get("features", ()))
    except ValueError as error:
        raise UserError(f"{source}: {error}") from None

    def evaluate(params: Any, split: str) -> dict[str, Any]:
        learner = make_learner(config, recipe.features, params)
        return scores_of(attempt_all(learner, splits[split], config))

    init, update = optimizers.descent(
        optimizers.make_optimizer(config.optimizer, config.steps),
        recipe.init,
        lambda params, batch, key: {"loss": jnp.mean(recipe.losses(params, batch, key))},
    )
    return Experiment(
        init=init,
        batch=recipe.batch,
        update=update,
        evaluate=evaluate,
        steps=config.steps,
        counts={split: len(tasks) for split, tasks in splits.items()},
        fingerprint=data.fingerprint(splits),
        vocabulary={"features": list(recipe.features)},
        notes=notes,
    )


def _l3(config: ConfigDict, tasks: Sequence[Task], known_features: Sequence[str]) -> _Recipe:
    lessons = Lessons(tasks, config.data.train_tasks, known_features)
    surveyed = range(min(_SURVEYED, config.data.train_tasks))
    lessons.survey(with_progress(surveyed, "finding features", len(surveyed), "task"))
    proposer = Proposer(config.model.width)
    return _Recipe(
        init=lambda key: proposer.init(key, len(lessons.features)),
        batch=lambda rng: lessons.batch(rng, config.batch_size),
        losses=lambda params, batch, _: jax.vmap(proposer.loss, (None, 0, 0))(params, *batch),
        features=lessons.features,
    )


def _meta(config: ConfigDict, tasks: Sequence[Task]) -> _Recipe:
    episodes = Episodes(tasks)
    method = Method("meta", Copier(config.model.width))
    sample = episodes.draw(np.random.default_rng(0))

    def losses(params: Any, batch: Any, key: jax.Array) -> jax.Array:
        totals, _ = jax.vmap(method.loss, (None, 0, None))(params, batch, key)
        return totals

    return _Recipe(
        init=lambda key: method.init_params(key, sample.examples),
        batch=lambda rng: episodes.batch(rng, config.batch_size),
        losses=losses,
    )
