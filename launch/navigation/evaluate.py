"""`l3 eval` on navigation."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from l3_jax.navigation import Outcome, Task
from l3_jax.navigation.learner import Learner, learn_concepts
from launch import models
from launch.devices import describe_devices
from launch.errors import UserError
from launch.navigation import data
from launch.navigation.learners import open_model
from launch.progress import progress_bar
from launch.scores import format_reward, mean_interval

_log = logging.getLogger(__name__)
_TASKS_SHOWN = 10


def run_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, *, oracle: bool = False
) -> list[Outcome]:
    told = [task.description for task in tasks] if oracle else None
    outcomes = []
    with progress_bar("learning concepts", len(tasks), "task") as bar:
        for outcome in learn_concepts(learner, tasks, seed, told):
            outcomes.append(outcome)
            bar.update()
    return outcomes


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Means over tasks, with 95% intervals."""
    curves = np.array([[own.exploration_reward, *own.curve] for own in outcomes]).T
    means, intervals = curves.mean(1).tolist(), list(map(mean_interval, curves.tolist()))
    return {
        "count": len(outcomes),
        "reward": means[-1],
        "interval": intervals[-1],
        "search_reward": means[1],
        "search_interval": intervals[1],
        "expert_reward": float(np.mean([own.expert_reward for own in outcomes])),
        "search_episodes": outcomes[0].search_episodes,
        "episodes": float(np.mean([own.episodes for own in outcomes])),
        "curve": {"means": means, "intervals": intervals},
    }


def evaluate_model(
    stored: models.StoredModel,
    source: str,
    split: str,
    overrides: Mapping[str, str],
    *,
    oracle: bool = False,
) -> tuple[dict[str, Any], list[Outcome]]:
    learner, config = open_model(stored, overrides)
    if oracle and config.method != "l3":
        raise UserError(f"--oracle=description needs an l3 model, not a {config.method} model")
    splits, notes = data.load_splits(source, config.data, [split], described=oracle)
    if split not in splits:
        raise UserError(f"{source}: has no {split} maps; choose other ones with --split")
    tasks = splits[split]
    _log.info(
        "task navigation, method %s, data %s, devices %s", config.method, source, describe_devices()
    )
    told = [task.description for task in tasks if oracle]
    if unknown := {word for text in told for word in learner.vocabulary.unknown_words(text)}:
        notes.append(f"the model does not know: {', '.join(sorted(unknown))}")
    for note in notes:
        _log.info("%s", note)
    outcomes = run_tasks(learner, tasks, config.seed, oracle=oracle)
    shown = "description", "search_reward", "reward", "expert_reward", "episodes"
    return {
        **summarise(outcomes),
        "tasks": [
            {"rule": task.rule, **{name: getattr(own, name) for name in shown}}
            for task, own in zip(tasks, outcomes, strict=True)
        ],
        "data": source,
        "split": split,
        "method": config.method,
        "step": stored.step,
        "seed": config.seed,
        "oracle": "description" if oracle else None,
    }, outcomes


def format_report(report: Mapping[str, Any]) -> str:
    lines = [f"{report['split']}, {report['method']}: {format_reward(report)}"]
    lines.append(
        f"episodes for each task: {report['search_episodes']} in the search, "
        f"{report['episodes']:.0f} in all"
    )
    if report["method"] == "l3":
        lines += ["", f"{'treasure':22} reward  description"]
        lines += [
            f"{own['rule']:22} {own['reward']:6.2f}  {own['description']}"
            for own in report["tasks"][:_TASKS_SHOWN]
        ]
        if (more := report["count"] - _TASKS_SHOWN) > 0:
            lines.append(f"and {more} more, which --json lists")
    return "\n".join(lines)
