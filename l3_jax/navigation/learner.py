"""A trained agent in a new task, and how well it does there."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.batching import Batching
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import open_arena
from l3_jax.navigation.environment import DIG, World
from l3_jax.navigation.expert import best_actions
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.tasks import Task
from l3_jax.words import Vocabulary


class Procedure(NamedTuple):
    agent: Agent
    exploration: Exploration
    fine_tuning: FineTuning
    scored_episodes: int  # they are only measured, and teach the agent nothing


@dataclasses.dataclass(frozen=True)
class Learner:
    procedure: Procedure
    params: PyTree
    vocabulary: Vocabulary
    batching: Batching = Batching()  # noqa: RUF009 (it is immutable)


class Trace(NamedTuple):
    """One episode, to be drawn."""

    grid: np.ndarray
    goal: np.ndarray
    path: np.ndarray  # the cells in which it acted
    dug: bool
    reward: float


class Outcome(NamedTuple):
    description: str | None  # None for a baseline, which uses no language
    reward: float  # after fine-tuning
    search_reward: float  # right after the search
    expert_reward: float  # from the same starts on the same maps
    search_episodes: int
    episodes: int  # with those of fine-tuning
    exploration_reward: float  # of the search's own episodes; 0 if there was none
    curve: list[float]  # after the search, and after each update
    trace: Trace  # the first scored episode, after fine-tuning


def learn_concept(
    model: Learner, task: Task, *, description: str | None = None, seed: int = 0
) -> Outcome:
    """Searches for a description or follows the one given, then fine-tunes, on rewards alone."""
    return next(learn_concepts(model, [task], seed, None if description is None else [description]))


def learn_concepts(
    model: Learner, tasks: Sequence[Task], seed: int, descriptions: Sequence[str] | None = None
) -> Iterator[Outcome]:
    agent, exploration = model.procedure[:2]
    told: Any = [None] * len(tasks)
    if descriptions is not None:
        if not agent.uses_language:
            raise ValueError("only an l3 model can follow a description")
        told = model.vocabulary.encode(descriptions)
    searched = exploration.total_episodes if descriptions is None else 0
    items = [
        (World(task.grids, task.goals), tokens, np.int32(number))  # type: ignore[arg-type]
        for number, (task, tokens) in enumerate(zip(tasks, told, strict=True))
    ]
    solve = functools.partial(_solve_batch, model.procedure, model.params, jax.random.key(seed))
    size = model.batching.size
    for start in range(0, len(items), size):
        results = model.batching.map(solve, items[start : start + size])
        for task, found in zip(tasks[start:], results, strict=False):
            number, (states, actions, rewards) = found["trace"]
            path, dug = states.position[~states.done], bool(actions[~states.done][-1] == DIG)
            curve, reward = found["curve"].tolist(), float(rewards.sum())
            yield Outcome(
                model.vocabulary.decode(found["description"]) if agent.uses_language else None,
                reward=curve[-1],
                search_reward=curve[0],
                expert_reward=float(found["expert"]),
                search_episodes=searched,
                episodes=searched + int(found["episodes"]),
                exploration_reward=float(found["exploration"]),
                curve=curve,
                trace=Trace(task.grids[number], task.goals[number], path, dug, reward),
            )


@functools.partial(jax.jit, static_argnums=0)
def _solve_batch(procedure: Procedure, params: PyTree, key: Array, batch: Any) -> dict[str, Any]:
    agent, exploration, fine_tuning, scored_episodes = procedure

    def solve(worlds: World, description: Array | None, number: Array) -> dict[str, Any]:
        search_key, tuning_key, scoring_key = jax.random.split(jax.random.fold_in(key, number), 3)
        arena, explored = open_arena(worlds), jnp.zeros(())
        if description is None:
            found, explored = exploration.run(agent, params, arena, search_key)
            description = found.descriptions[0]
        concept = agent.concept(params, description)
        logits, episodes = fine_tuning.run(agent, params, concept, arena, tuning_key)

        def score(policy: Array) -> tuple[Array, Any]:
            played = arena.play(policy, scoring_key, scored_episodes)
            return played[1].rewards.sum(1).mean(), jax.tree.map(lambda leaf: leaf[0], played)

        curve, traces = jax.lax.map(score, jax.nn.softmax(logits))
        return {
            "description": description,
            "exploration": explored,
            "episodes": episodes,
            "curve": curve,
            "expert": score(jax.vmap(best_actions)(worlds))[0],
            "trace": jax.tree.map(lambda leaf: leaf[-1], traces),
        }

    return jax.vmap(solve)(*batch)
