"""`l3 bench` on navigation. Every timing is taken after compilation."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from l3_jax.navigation import World, generate_tasks, reset, step
from l3_jax.navigation.environment import ACTIONS, State
from l3_jax.navigation.learner import learn_concepts
from launch.runtime.errors import UserError
from launch.runtime.timing import format_machine, machine, second_run_seconds
from launch.storage import models
from launch.tasks.concepts import BenchFlags
from launch.tasks.navigation import data
from launch.tasks.navigation.learners import open_model
from launch.training.task import Output

_AGENTS, _STEPS = 1000, 2000


def environment_steps_per_second() -> float:
    """Of agents that act at random, and start again as soon as they finish, on one device."""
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
    return actions.size / second_run_seconds(lambda: wander(*inputs).block_until_ready())


def measure_environment() -> Output:
    return Output({"environment_steps_per_second": environment_steps_per_second()}, format_steps)


def measure(stored: models.StoredModel, flags: BenchFlags) -> Output:
    learner, config = open_model(stored, flags.overrides)
    splits, _ = data.load_splits(flags.data, config.data, ["val"], described=False)
    if not (tasks := splits.get("val", [])[: flags.repeats]):
        raise UserError(f"{flags.data}: has no validation maps to time")
    seconds = second_run_seconds(lambda: list(learn_concepts(learner, tasks, config.seed)))
    report = {**machine(), **measure_environment().report, "seconds_per_task": seconds / len(tasks)}
    return Output(report, format_rows)


def format_steps(report: Mapping[str, Any]) -> str:
    return f"Navigation environment: {report['environment_steps_per_second']:,.0f} steps a second"


def format_rows(report: Mapping[str, Any]) -> str:
    return (
        f"{format_steps(report)}\n"
        f"Search, fine-tuning and scoring: {report['seconds_per_task']:.2f} s a task\n"
        f"Devices: {format_machine(report)}"
    )
