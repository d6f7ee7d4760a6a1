"""A trained agent in a new task, and how well it does there."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax import display
from l3_jax.learners import Trained
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import open_arena
from l3_jax.navigation.environment import DIG, World
from l3_jax.navigation.expert import best_actions
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.maps import check_cells
from l3_jax.navigation.tasks import Task
from l3_jax.words import Vocabulary


class Procedure(NamedTuple):
    """Says how an agent learns a concept, and how many episodes measure the result."""

    agent: Agent
    exploration: Exploration
    fine_tuning: FineTuning
    scored_episodes: int  # they are only measured, and teach the agent nothing


@dataclasses.dataclass(frozen=True, repr=False)
class Learner(Trained[Procedure, Vocabulary]):
    """What `load_model` gives for a model of navigation."""

    def __repr__(self) -> str:
        usage = "l3_jax.navigation; for gradients, apply(params, prepare(grid, description))"
        return display.model_summary("navigation model", self.params, usage)

    def prepare(self, grid: np.ndarray, description: str) -> Any:
        """Turns a map and an instruction into the arrays for `apply`."""
        if not self.method.agent.uses_language:
            raise ValueError("only an l3 model can follow a description")
        check_cells(np.asarray(grid))
        return np.asarray(grid, int), self.vocabulary.encode([description])[0]

    def apply(self, params: PyTree, batch: Any) -> Array:
        """Gives the policy's logits, [rows, columns, actions], as a pure function of `params`."""
        (grid, tokens), agent = batch, self.method.agent
        return agent.plan(params, agent.concept(params, tokens), grid[None]).logits[0]


class Trace(NamedTuple):
    """Holds one episode, to be drawn."""

    grid: np.ndarray
    goal: np.ndarray
    path: np.ndarray  # the cells in which it acted
    dug: bool
    reward: float


class Outcome(NamedTuple):
    """Holds what `learn_concept` found. Each reward is a mean over episodes.

    Attributes:
      description: the instruction that was followed, or None for a baseline, which has no language.
      reward: after fine-tuning.
      search_reward: right after the search.
      expert_reward: the expert's, from the same starts on the same maps.
      search_episodes: how many episodes the search played.
      episodes: those, and the episodes of fine-tuning.
      exploration_reward: that of the search's own episodes, or 0 if there was no search.
      curve: the reward after the search, and after each update.
      trace: the first scored episode after fine-tuning: its grid, goal, path, dug and reward.
    """

    description: str | None
    reward: float
    search_reward: float
    expert_reward: float
    search_episodes: int
    episodes: int
    exploration_reward: float
    curve: list[float]
    trace: Trace

    def _repr_html_(self) -> str:
        stages = "After the search", "After fine-tuning", "The expert"
        rewards = self.search_reward, self.reward, self.expert_reward
        return display.result(
            self.description, display.table("Reward", ("", "Mean"), stages, rewards)
        )


def learn_concept(
    model: Learner, task: Task, *, description: str | None = None, seed: int = 0
) -> Outcome:
    """Searches for a description or follows the one given, then fine-tunes on rewards.

    Args:
      model: a navigation model, from `launch.load_model`.
      task: the maps. Its goals reach the agent only as rewards, and its words not at all.
      description: if given, it is followed and nothing is searched.
      seed: fixes the search's draws and every episode.

    Returns:
      The description, and the rewards before and after fine-tuning.

    Raises:
      ValueError: if a baseline is given a description, or one has over 64 words.
    """
    return next(learn_concepts(model, [task], seed, None if description is None else [description]))


def learn_concepts(
    model: Learner, tasks: Sequence[Task], seed: int, descriptions: Sequence[str] | None = None
) -> Iterator[Outcome]:
    """Yields the outcome of `learn_concept` for each task, a batch at a time."""
    agent, exploration = model.method.agent, model.method.exploration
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
    solve = functools.partial(_solve_batch, model.method, model.params, jax.random.key(seed))
    solved = model.batching.at_most(len(items)).stream(solve, items)
    for task, found in zip(tasks, solved, strict=True):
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
            maps, played = arena.play(policy, scoring_key, scored_episodes)
            first_episode = jax.tree.map(lambda leaf: leaf[0], (maps, played))
            return played.rewards.sum(1).mean(), first_episode

        curve, traces = jax.lax.map(score, jax.nn.softmax(logits))
        expert_reward, _ = score(jax.vmap(best_actions)(worlds))
        return {
            "description": description,
            "exploration": explored,
            "episodes": episodes,
            "curve": curve,
            "expert": expert_reward,
            "trace": jax.tree.map(lambda leaf: leaf[-1], traces),
        }

    return jax.vmap(solve)(*batch)
