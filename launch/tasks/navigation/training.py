"""Treasure hunting as an experiment for the training loop."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from l3_jax.batching import Batching
from l3_jax.navigation import Task, World, best_actions
from l3_jax.navigation.imitation import Lesson, imitation_losses
from l3_jax.navigation.tasks import SPLITS
from l3_jax.words import Vocabulary
from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.tasks.navigation import data
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.navigation.evaluate import run_tasks, summarise
from launch.tasks.navigation.learners import make_agent, make_learner
from launch.training import optimizers
from launch.training.experiment import Experiment, Sampler, Scores

_MAPS_ON_A_CPU = 50  # at once


def make_experiment(
    config: ConfigDict, source: str, earlier_vocabulary: Mapping[str, Any] = {}
) -> Experiment:
    described = config.method == "l3"
    splits, notes = data.load_splits(source, config.data, SPLITS, described=described)
    if not {"train", "val"} <= splits.keys():
        raise UserError(f"{source}: too few maps; one is needed to train on and one to validate on")
    texts = [task.description for task in splits["train"]]
    earlier_words = earlier_vocabulary.get("words", ())
    vocabulary = Vocabulary.of_descriptions([*texts, *earlier_words] if described else [])
    descriptions = vocabulary.encode(texts) if described else 1 + np.arange(len(texts))[:, None]
    agent = make_agent(config, vocabulary.size if described else 1 + len(texts))
    steps = 0 if config.method == "scratch" else config.steps
    init, update = optimizers.descent(
        optimizers.make_optimizer(config.optimizer, steps),
        agent.init,
        functools.partial(imitation_losses, agent),
    )

    def evaluate(params: Any, split: str) -> Scores:
        """Validation stops after the search, which is all that training can change."""
        settings = SCHEMA.with_values(config, {"fine_tuning.updates": 0} if split == "val" else {})
        outcomes = run_tasks(make_learner(settings, vocabulary, params), splits[split], config.seed)
        scores = summarise(outcomes)
        if split == "val":
            return {name: scores[name] for name in ("search_reward", "expert_reward", "count")}
        return scores

    return Experiment(
        init=init,
        batch=Sampler(_make_sampler(config, splits["train"], descriptions)),
        update=update,
        evaluate=evaluate,
        steps=steps,
        counts={split: len(tasks) for split, tasks in splits.items()},
        fingerprint=data.fingerprint(splits.values()),
        vocabulary={"words": vocabulary.words},
        notes=notes,
        score="search_reward",
    )


def _make_sampler(
    config: ConfigDict, tasks: Sequence[Task], descriptions: np.ndarray
) -> Callable[..., Lesson]:
    """As in the authors' code, a training task has one map."""
    settings = config.imitation
    worlds: Any = [World(task.grids[0], task.goals[0]) for task in tasks]
    batching = Batching(devices.at_once(_MAPS_ON_A_CPU)).at_most(len(worlds))

    @functools.cache
    def lessons() -> Any:
        advice = np.array(batching.map(jax.jit(jax.vmap(best_actions)), worlds))
        if not settings.any_best_action:
            advice &= advice.cumsum(-1, np.int8) == 1
        return World(*map(np.stack, zip(*worlds, strict=True))), descriptions, advice  # type: ignore[arg-type]

    def draw(rng: np.random.Generator, step: int, share: slice = slice(None)) -> Lesson:
        chosen = rng.integers(len(tasks), size=config.batch_size)[share]
        chance = settings.expert_decay ** ((step - 1) // settings.epoch_steps)
        driven: Any = rng.random((config.batch_size, settings.episodes))[share] < chance
        return Lesson._make([*jax.tree.map(lambda leaf: leaf[chosen], lessons()), driven])

    return draw
