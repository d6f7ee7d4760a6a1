"""Treasure hunting as an experiment for the training loop."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from l3_jax.navigation import Outcome, Task, World, best_actions
from l3_jax.navigation.imitation import Lesson, imitation_losses
from l3_jax.navigation.instructions import redraw_landmarks
from l3_jax.navigation.learner import Learner, learn_concepts
from l3_jax.navigation.maps import LANDMARKS, flood
from l3_jax.navigation.tasks import SPLITS
from l3_jax.words import Vocabulary
from launch.runtime import devices
from launch.runtime.batching import Batching
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.settings.flags import DataFlags
from launch.tasks.navigation import data
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.navigation.model import make_agent, make_learner
from launch.training import optimizers
from launch.training.experiment import Draw, Experiment, Params, Sampler, Scores
from launch.training.scores import mean_interval

_MAPS_ON_A_CPU = 50  # at once


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Imitates the expert on the training tasks. `scratch` takes no step."""
    source, described = flags.data, config.method == "l3"
    splits, notes = data.load_splits(source, config.data, SPLITS, described=described)
    if not {"train", "val"} <= splits.keys():
        raise UserError(f"{source}: too few maps; one is needed to train on and one to validate on")
    texts = [task.description for task in splits["train"]]
    earlier_words = flags.earlier_vocabulary.get("words", ())
    vocabulary = Vocabulary.of_descriptions([*texts, *earlier_words] if described else [])
    descriptions = vocabulary.encode(texts) if described else 1 + np.arange(len(texts))[:, None]
    named = [name for name in LANDMARKS if name in vocabulary.words]
    redrawn = vocabulary.encode(named)[:, 0] if named and config.imitation.redraw else None
    agent = make_agent(config, vocabulary.size if described else 1 + len(texts))
    losses = functools.partial(imitation_losses, agent)
    init, update = optimizers.descent(config, agent.init, losses)

    def evaluate(params: Params, split: str) -> Scores:
        """Validation stops after the search, which is all that training can change."""
        settings = SCHEMA.with_values(config, {"fine_tuning.updates": 0} if split == "val" else {})
        outcomes = run_tasks(make_learner(settings, vocabulary, params), splits[split], config.seed)
        scores = summarise(outcomes)
        if split == "val":
            return {name: scores[name] for name in ("search_reward", "expert_reward", "count")}
        return scores

    return Experiment(
        init=init,
        batch=Sampler(_make_sampler(config, splits["train"], descriptions, redrawn)),
        update=update,
        evaluate=evaluate,
        steps=0 if config.method == "scratch" else config.steps,
        counts={split: len(tasks) for split, tasks in splits.items()},
        fingerprint=data.fingerprint(splits.values()),
        vocabulary={"words": vocabulary.words},
        notes=notes,
        score="search_reward",
    )


def run_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, *, oracle: bool = False
) -> list[Outcome]:
    """Learns each task's concept by acting. The oracle is told its true instruction."""
    told = [task.description for task in tasks] if oracle else None
    outcomes = learn_concepts(learner, tasks, seed, told)
    return list(with_progress(outcomes, "learning concepts", len(tasks), "task"))


def summarise(outcomes: Sequence[Outcome]) -> Scores:
    """Means over tasks, with 95% intervals."""
    curves = np.array([[found.exploration_reward, *found.curve] for found in outcomes]).T
    means, intervals = curves.mean(1).tolist(), list(map(mean_interval, curves.tolist()))
    return {
        "count": len(outcomes),
        "reward": means[-1],
        "interval": intervals[-1],
        "search_reward": means[1],
        "search_interval": intervals[1],
        "expert_reward": float(np.mean([found.expert_reward for found in outcomes])),
        "search_episodes": outcomes[0].search_episodes,
        "episodes": float(np.mean([found.episodes for found in outcomes])),
        "curve": {"means": means, "intervals": intervals},
    }


def _make_sampler(
    config: ConfigDict, tasks: Sequence[Task], descriptions: np.ndarray, redrawn: np.ndarray | None
) -> Draw:
    """As in the authors' code, a training task has one map. The prior sees tokens `redrawn`."""
    settings = config.imitation
    flooding = np.random.default_rng(config.data.seed)
    firsts: Any = ((task.grids[0], task.goals[0]) for task in tasks)
    worlds: Any = [
        World._make([flood(flooding, grid, goal, settings.flooding), goal]) for grid, goal in firsts
    ]
    batching = Batching(devices.at_once(_MAPS_ON_A_CPU)).at_most(len(worlds))

    @functools.cache
    def lessons() -> Any:
        advice = np.array(batching.map(jax.jit(jax.vmap(best_actions)), worlds))
        if not settings.any_best_action:
            advice &= advice.cumsum(-1, np.int8) == 1
        return World(*map(np.stack, zip(*worlds, strict=True))), advice  # type: ignore[arg-type]

    def draw(rng: np.random.Generator, step: int, share: slice) -> Lesson:
        chosen = rng.integers(len(tasks), size=config.batch_size)
        chance = settings.expert_decay ** ((step - 1) // settings.epoch_steps)
        driven: Any = rng.random((config.batch_size, settings.episodes))[share] < chance
        told = descriptions[chosen]
        prior_text = told if redrawn is None else redraw_landmarks(rng, told, redrawn)
        world, advice = jax.tree.map(lambda leaf: leaf[chosen[share]], lessons())
        return Lesson._make([world, told[share], prior_text[share], advice, driven])

    return draw
