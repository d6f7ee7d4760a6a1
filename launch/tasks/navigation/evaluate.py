"""`l3 eval` on navigation."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from l3_jax.navigation import Outcome, Task, pictures
from l3_jax.navigation.learner import Learner, learn_concepts
from launch.data.outputs import write_output, write_rows
from launch.reports import charts
from launch.runtime import hosts
from launch.runtime.devices import announce
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage import models
from launch.tasks.concepts import evaluation_facts
from launch.tasks.navigation import data
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.navigation.flags import EvalFlags
from launch.tasks.navigation.formatting import format_report
from launch.tasks.navigation.learners import open_model
from launch.training.scores import mean_interval
from launch.training.task import Output

_log = logging.getLogger(__name__)
_ROLLOUTS_DRAWN = 6
_OF_EACH_TASK = ("description", "search_reward", "reward", "expert_reward", "episodes")
_SAME_EPISODES = ("seed", "scored_episodes", "data")


def run_tasks(
    learner: Learner, tasks: Sequence[Task], seed: int, *, oracle: bool = False
) -> list[Outcome]:
    told = [task.description for task in tasks] if oracle else None
    outcomes = learn_concepts(learner, tasks, seed, told)
    return list(with_progress(outcomes, "learning concepts", len(tasks), "task"))


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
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


def evaluate_models(stored: models.StoredModel, flags: EvalFlags) -> Output:
    """Scores the model and those `--beside` it, and draws what the flags ask for."""
    others = [_load_beside(stored, name) for name in flags.beside]
    report, tasks, outcomes = _evaluate(stored, flags)
    rows, beside = _as_rows(stored.name, tasks, outcomes), []
    for other in others:
        scores, tasks, other_outcomes = _evaluate(other, dataclasses.replace(flags, oracle=None))
        rows += _as_rows(other.name, tasks, other_outcomes)
        beside.append(scores)
    reports = [report, *beside]
    if flags.out and hosts.is_first():
        write_rows(flags.out, rows)
    if flags.curves and hosts.is_first():
        write_output(flags.curves, _draw_curves(reports, [stored.name, *flags.beside]))
    if flags.rollouts and hosts.is_first():
        traces = [(found.description or "", found.trace) for found in outcomes[:_ROLLOUTS_DRAWN]]
        write_output(flags.rollouts, pictures.draw_traces(traces))
    return Output({**report, "beside": beside}, lambda _: "\n\n".join(map(format_report, reports)))


def _load_beside(first: models.StoredModel, name: str) -> models.StoredModel:
    if (task := models.task_of(name, [SCHEMA.task])) != SCHEMA.task:
        raise UserError(f"{name} is for the task {task}, and cannot stand beside navigation")
    other = models.load(name, SCHEMA)
    other.config.update({field: first.config[field] for field in _SAME_EPISODES})
    return other


def _as_rows(
    model: str, tasks: Sequence[Task], outcomes: Sequence[Outcome]
) -> list[dict[str, Any]]:
    """Those of `--out`. The truth and the prediction are cells of the first scored episode."""
    rows = []
    for number, (task, found) in enumerate(zip(tasks, outcomes, strict=True), 1):
        treasure = found.trace.goal.tolist()
        dug = found.trace.path[-1].tolist() if found.trace.dug else None
        rows.append(
            {"model": model, "task": number, "rule": task.rule}
            | {"truth": treasure, "predicted": dug, "correct": dug == treasure}
            | {name: getattr(found, name) for name in _OF_EACH_TASK}
        )
    return rows


def _draw_curves(reports: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    """A curve's first point, drawn at -1, is the reward of the search's episodes."""
    methods = [report["method"] + (" (oracle)" if report["oracle"] else "") for report in reports]
    labels = methods if len(set(methods)) == len(methods) else names
    lines, bands = {}, {}
    for label, report in zip(labels, reports, strict=True):
        lines[label] = list(enumerate(report["curve"]["means"], -1))
        lows, highs = zip(*report["curve"]["intervals"], strict=True)
        bands[label] = [*enumerate(lows, -1), *reversed(list(enumerate(highs, -1)))]
    last = max(map(len, lines.values())) - 2
    lines["expert"] = [(update, reports[0]["expert_reward"]) for update in (-1, last)]
    x_label = "updates after the search (-1: during it)"
    return charts.as_svg([charts.Chart("Mean reward", x_label, lines, bands=bands)])


def _evaluate(
    stored: models.StoredModel, flags: EvalFlags
) -> tuple[dict[str, Any], list[Task], list[Outcome]]:
    learner, config = open_model(stored, flags.overrides)
    source, split, oracle = flags.data, flags.split, bool(flags.oracle)
    if oracle and config.method != "l3":
        raise UserError(f"--oracle=description needs an l3 model, not a {config.method} model")
    splits, notes = data.load_splits(source, config.data, [split], described=oracle)
    if split not in splits:
        raise UserError(f"{source}: has no {split} maps; choose other ones with --split")
    tasks = splits[split]
    announce(config.task, config.method, source)
    told = [task.description for task in tasks if oracle]
    if unknown := {word for text in told for word in learner.vocabulary.unknown_words(text)}:
        notes.append(f"the model does not know: {', '.join(sorted(unknown))}")
    for note in notes:
        _log.info("%s", note)
    outcomes = run_tasks(learner, tasks, config.seed, oracle=oracle)
    return (
        {
            **summarise(outcomes),
            "tasks": [
                {"rule": task.rule, **{name: getattr(found, name) for name in _OF_EACH_TASK}}
                for task, found in zip(tasks, outcomes, strict=True)
            ],
            **evaluation_facts(stored, config, flags, split),
        },
        tasks,
        outcomes,
    )
