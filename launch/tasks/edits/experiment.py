"""Spreadsheet edits as an experiment for the training loop."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from l3_jax.edits.confidence.judge import JudgeNetwork
from l3_jax.edits.confidence.signs import SIGNS, Sign
from l3_jax.edits.meta.copier import Copier
from l3_jax.edits.meta.learner import Episodes
from l3_jax.edits.search.proposer import Proposer
from l3_jax.edits.tasks import Task
from l3_jax.edits.training.generator.tasks import GeneratedTasks
from l3_jax.edits.training.judge_data import JudgeData
from l3_jax.edits.training.proposer_data import ProposerData
from l3_jax.methods import Method
from launch.runtime.errors import blaming_input
from launch.runtime.progress import with_progress
from launch.settings.flags import DataFlags
from launch.tasks.edits import data
from launch.tasks.edits.answers import attempt_all, scores_of, with_rows_to_fill
from launch.tasks.edits.model import make_learner
from launch.training import optimizers
from launch.training.experiment import Batch, Experiment, Params, Scores

_SURVEYED = 1500  # tasks, whose features and facts become the networks' inputs
_CASES_FOR_A_LESSON = 16


class _Recipe(NamedTuple):
    """What differs between the methods."""

    init: Callable[[jax.Array], Params]
    batch: Callable[[np.random.Generator], Batch]
    losses: Callable[[Params, Batch, jax.Array], jax.Array]  # one for each row of a batch
    vocabulary: Mapping[str, Any] = {"features": []}


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Trains the proposer and the judge, or else `meta`. Validation counts the tasks solved."""
    source = flags.data
    splits, notes = data.training_splits(source, config.data)
    for split in splits.keys() - {"train"}:
        splits[split] = with_rows_to_fill(splits[split], config.data.examples, source)
    with blaming_input(source):
        if config.method == "meta":
            recipe = _meta(config, splits["train"])
        else:
            recipe = _proposer(config, splits["train"], flags)
            if config.judge.tasks:
                recipe = _with_judge(recipe, config, flags)

    def evaluate(params: Params, split: str) -> Scores:
        learner = make_learner(config, recipe.vocabulary, params)
        return scores_of(attempt_all(learner, splits[split], config))

    init, update = optimizers.descent(
        config,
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
        vocabulary=recipe.vocabulary,
        notes=notes,
    )


def _surveyed(count: int, doing: str, flags: DataFlags) -> Iterable[int]:
    """None for a run that resumes, whose networks' inputs are settled."""
    numbers = range(0 if flags.own_vocabulary else min(_SURVEYED, count))
    return with_progress(numbers, doing, len(numbers), "task")


def _proposer(config: ConfigDict, tasks: Sequence[Task], flags: DataFlags) -> _Recipe:
    known = flags.own_vocabulary or flags.earlier_vocabulary
    proposer_data = ProposerData(tasks, config.data.train_tasks, known.get("features", ()))
    proposer_data.survey(_surveyed(config.data.train_tasks, "finding features", flags))
    proposer = Proposer(config.model.width)
    return _Recipe(
        init=lambda key: proposer.init(key, len(proposer_data.features)),
        batch=lambda rng: proposer_data.batch(rng, config.batch_size),
        losses=lambda params, batch, _: jax.vmap(proposer.loss, (None, 0, 0))(params, *batch),
        vocabulary={"features": proposer_data.features},
    )


def _with_judge(proposer: _Recipe, config: ConfigDict, flags: DataFlags) -> _Recipe:
    """It learns from generated tasks whatever the data, where rules may too seldom fail."""
    known = flags.own_vocabulary or flags.earlier_vocabulary
    signs = [Sign(*sign) for sign in flags.own_vocabulary.get("signs", SIGNS)]
    tasks = GeneratedTasks(config.data.seed, "train", config.judge.tasks)
    judge_data = JudgeData(tasks, known.get("facts", ()), signs)
    judge_data.survey(_surveyed(len(tasks), "finding facts", flags))
    network = JudgeNetwork(config.judge.width, len(signs))

    def init(key: jax.Array) -> Params:
        judge = network.init(
            jax.random.fold_in(key, 1), jnp.zeros(len(judge_data.facts), jnp.float32)
        )
        return {**proposer.init(key), "judge": judge["params"]}

    def batch(rng: np.random.Generator) -> Batch:
        return proposer.batch(rng), judge_data.batch(rng, config.batch_size, _CASES_FOR_A_LESSON)

    def losses(params: Params, batch: Batch, key: jax.Array) -> jax.Array:
        proposer_data, cases = batch
        keys = jax.random.split(key, len(cases.right))
        of_judge = jax.vmap(network.loss, (None, 0, 0))(params["judge"], cases, keys)
        return proposer.losses(params, proposer_data, key) + of_judge

    vocabulary = {**proposer.vocabulary, "facts": judge_data.facts, "signs": signs}
    return _Recipe(init, batch, losses, vocabulary)


def _meta(config: ConfigDict, tasks: Sequence[Task]) -> _Recipe:
    episodes = Episodes(tasks)
    method = Method("meta", Copier(config.model.width))
    sample = episodes.draw(np.random.default_rng(0))

    def losses(params: Params, batch: Batch, key: jax.Array) -> jax.Array:
        totals, _ = jax.vmap(method.loss, (None, 0, None))(params, batch, key)
        return totals

    return _Recipe(
        init=lambda key: method.init_params(key, sample.examples),
        batch=lambda rng: episodes.batch(rng, config.batch_size),
        losses=losses,
    )
