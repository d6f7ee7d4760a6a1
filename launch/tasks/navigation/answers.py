"""An agent on whole data sets: `eval`, a report's cards, and `bench`."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from l3_jax.navigation import Outcome, Task, World, generate_tasks, pictures, reset, step
from l3_jax.navigation.environment import ACTIONS, State
from l3_jax.navigation.learner import learn_concepts
from launch.data.files import JsonObject
from launch.data.outputs import write_output
from launch.reports import charts, markup
from launch.runtime import hosts
from launch.runtime.errors import UserError
from launch.runtime.timing import second_run_seconds
from launch.storage import models
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.navigation import data
from launch.tasks.navigation.config import SCHEMA, EvalFlags
from launch.tasks.navigation.experiment import run_tasks, summarise
from launch.tasks.navigation.model import open_model
from launch.training.task import CardRequest, Output, Report

_log = logging.getLogger(__name__)
_ROLLOUTS_DRAWN, _TASKS_SHOWN = 6, 10
_AGENTS, _STEPS = 1000, 2000  # that time the environment
_PACE = "Navigation environment: {environment_steps_per_second:,.0f} steps a second"
_OF_EACH_TASK = ("description", "search_reward", "reward", "expert_reward", "episodes")
_SAME_EPISODES = ("seed", "scored_episodes", "data")


def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
    """Scores the model and those `--beside` it, and draws what the flags ask for."""
    others = [_load_beside(stored, name) for name in flags.beside]
    report, tasks, outcomes = _evaluate(stored, flags)
    rows, beside = _as_rows(stored.name, tasks, outcomes), []
    for other in others:
        scores, tasks, other_outcomes = _evaluate(other, dataclasses.replace(flags, oracle=None))
        rows += _as_rows(other.name, tasks, other_outcomes)
        beside.append(scores)
    reports = [report, *beside]
    commands.write_answers(flags.out, rows)
    if flags.curves and hosts.is_first():
        write_output(flags.curves, _draw_curves(reports, [stored.name, *flags.beside]))
    if flags.rollouts and hosts.is_first():
        traces = [(found.description or "", found.trace) for found in outcomes[:_ROLLOUTS_DRAWN]]
        write_output(flags.rollouts, pictures.draw_traces(traces))
    return Output({**report, "beside": beside}, lambda _: "\n\n".join(map(_format_report, reports)))


def _load_beside(first: StoredModel, name: str) -> StoredModel:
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


def _draw_curves(reports: Sequence[JsonObject], names: Sequence[str]) -> str:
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
    stored: StoredModel, flags: EvalFlags
) -> tuple[dict[str, Any], list[Task], list[Outcome]]:
    stored = stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    source, split, oracle = flags.data, flags.split, bool(flags.oracle)
    splits, notes = data.load_splits(source, config.data, [split], described=oracle)
    if split not in splits:
        raise UserError(f"{source}: has no {split} maps; choose other ones with --split")
    tasks = splits[split]
    commands.start_evaluation(stored, flags)
    told = [task.description for task in tasks if oracle]
    if unknown := {word for text in told for word in learner.vocabulary.unknown_words(text)}:
        notes.append(f"the model does not know: {', '.join(sorted(unknown))}")
    for note in notes:
        _log.info("%s", note)
    outcomes = run_tasks(learner, tasks, config.seed, oracle=oracle)
    of_each = [
        {"rule": task.rule, **{name: getattr(found, name) for name in _OF_EACH_TASK}}
        for task, found in zip(tasks, outcomes, strict=True)
    ]
    facts = commands.evaluation_facts(stored, flags, split)
    return {**summarise(outcomes), "tasks": of_each, **facts}, tasks, outcomes


def format_reward(scores: Report) -> str:
    """A split's scores on one line."""
    text = f"reward {scores['search_reward']:.2f} after the search"
    if "reward" in scores:
        low, high = scores["interval"]
        text += f", {scores['reward']:.2f} after fine-tuning (95% interval {low:.2f} to {high:.2f})"
    return f"{text}; the expert's is {scores['expert_reward']:.2f} ({scores['count']} tasks)"


def _format_report(report: Report) -> str:
    lines = [f"{report['split']}, {report['method']}: {format_reward(report)}"]
    lines.append(
        f"episodes for each task: {report['search_episodes']} in the search, "
        f"{report['episodes']:.0f} in all"
    )
    if report["method"] == "l3":
        lines += ["", f"{'treasure':22} reward  description"]
        lines += [
            f"{task['rule']:22} {task['reward']:6.2f}  {task['description']}"
            for task in report["tasks"][:_TASKS_SHOWN]
        ]
        if (more := report["count"] - _TASKS_SHOWN) > 0:
            lines.append(f"and {more} more, which --json lists")
    return "\n".join(lines)


def cards(request: CardRequest) -> Iterator[str]:
    """Each draws an episode of one task, after its concept is learned."""
    learner, config = open_model(request.stored), request.stored.config
    splits, _ = data.load_splits(request.source, config.data, [request.split], described=False)
    if not (every := splits.get(request.split)):
        raise UserError(f"{request.source}: has no {request.split} maps")
    tasks = request.chosen(every)
    for task, found in zip(tasks, learn_concepts(learner, tasks, config.seed), strict=True):
        yield markup.card(
            found.trace.reward > 0,
            pictures.draw_traces([(found.description or "", found.trace)]),
            markup.text("p", f"Treasure: {task.rule}"),
        )


def bench_environment() -> Output:
    """Times agents that act at random, and start again as soon as they finish, on one device."""
    task = generate_tasks("train", 1, maps_per_task=_AGENTS)[0]
    actions = np.random.default_rng(0).integers(len(ACTIONS), size=(_AGENTS, _STEPS))

    @jax.jit
    @jax.vmap
    def wander(world: World, actions: jax.Array, key: jax.Array) -> jax.Array:
        start = reset(world, key)

        def advance(state: State, action: jax.Array) -> tuple[State, jax.Array]:
            moved, reward = step(world, state, action)
            return jax.tree.map(lambda a, b: jnp.where(moved.done, a, b), start, moved), reward

        _, rewards = jax.lax.scan(advance, start, actions)
        return rewards.sum()

    world = World(jnp.asarray(task.grids), jnp.asarray(task.goals))
    keys = jax.random.split(jax.random.key(0), _AGENTS)
    inputs = jax.device_put((world, actions, keys))
    seconds = second_run_seconds(lambda: wander(*inputs).block_until_ready())
    return Output({"environment_steps_per_second": actions.size / seconds}, _PACE.format_map)


def bench(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times the environment, and learning a task's concept."""
    stored = stored.with_overrides(flags.overrides)
    learner, config = open_model(stored), stored.config
    splits, _ = data.load_splits(flags.data, config.data, ["val"], described=False)
    if not (tasks := splits.get("val", [])[: flags.repeats]):
        raise UserError(f"{flags.data}: has no validation maps to time")
    seconds = second_run_seconds(lambda: list(learn_concepts(learner, tasks, config.seed)))
    report = {**bench_environment().report, "seconds_per_task": seconds / len(tasks)}
    learning = "Search, fine-tuning and scoring: {seconds_per_task:.2f} s a task"
    return commands.timings(report, _PACE, learning)
