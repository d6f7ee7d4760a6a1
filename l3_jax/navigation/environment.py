"""The rules of a hunt, for one episode. Batch them with `vmap`."""

from collections.abc import Callable
from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from l3_jax.navigation.maps import GRASS, PUDDLE

ACTIONS = ("up", "left", "down", "right", "dig")
DIG = ACTIONS.index("dig")
MAX_STEPS = 50
BREATH = 3  # this many steps in a row that end in a puddle end the episode
TREASURE = 3.0
_MOVES = np.array([(-1, 0), (0, -1), (1, 0), (0, 1), (0, 0)])


class World(NamedTuple):
    """Holds one map, and where its treasure lies.

    Attributes:
      grid: [rows, columns] indices into `maps.CELLS`: 0 is grass, 1 a puddle, and the rest things.
      goal: [2], the treasure's row and column, which no agent sees.
    """

    grid: Int[Array, "rows columns"]
    goal: Int[Array, " 2"]


class State(NamedTuple):
    """Holds where the agent stands, and how far its episode has come."""

    position: Int[Array, " 2"]
    wet: Int[Array, ""]  # steps in a row that have ended in a puddle
    steps: Int[Array, ""]
    done: Bool[Array, ""]


class Episode(NamedTuple):
    """Holds each step's state before its action. Steps after the end earn nothing."""

    states: State
    actions: Int[Array, " steps"]
    rewards: Float[Array, " steps"]


def start_at(position: Int[Array, " 2"]) -> State:
    """Makes the state in which an episode begins on this cell."""
    return State(position, jnp.int32(0), jnp.int32(0), jnp.bool_(False))


def reset(world: World, key: Array) -> State:
    """Starts an episode on a cell of bare grass, each as likely as any other.

    Args:
      world: one map.
      key: a random key.

    Returns:
      The first state: its `position` [2], `wet`, `steps` and `done`.
    """
    chex.assert_rank(world.grid, 2)
    passed = jnp.cumsum(jnp.ravel(world.grid) == GRASS)
    cell = jnp.sum(passed <= jax.random.randint(key, (), 0, passed[-1], jnp.int32))
    return start_at(jnp.stack(jnp.divmod(cell, world.grid.shape[1])))


def step(world: World, state: State, action: Int[Array, ""]) -> tuple[State, Float[Array, ""]]:
    """Takes one action. A move off the map stays put, and so does a finished agent.

    The episode ends on digging, after three steps in a row that end in a puddle, or after 50 steps.

    Args:
      world: one map.
      state: from `reset`, or from an earlier step.
      action: a scalar from 0 to 4, for up, left, down, right or dig.

    Returns:
      The next state, and the reward: 3 for digging on the goal, less 1 for ending in a puddle.
    """
    chex.assert_rank([world.grid, state.position, jnp.asarray(action)], [2, 1, 0])
    last = np.array(world.grid.shape) - 1
    position = jnp.clip(state.position + jnp.asarray(_MOVES)[action], 0, last)
    in_puddle = jnp.asarray(world.grid)[*position] == PUDDLE
    wet, steps = jnp.where(in_puddle, state.wet + 1, 0), state.steps + 1
    finds_it = (action == DIG) & jnp.all(position == world.goal)
    reward = jnp.where(finds_it, TREASURE, 0.0) - jnp.where(in_puddle, 1.0, 0.0)
    position = position.astype(state.position.dtype)  # as a scan needs, even in 64-bit mode
    moved = State(position, wet, steps, (action == DIG) | (wet == BREATH) | (steps == MAX_STEPS))
    stayed = jax.tree.map(lambda old, new: jnp.where(state.done, old, new), state, moved)
    return stayed, jnp.where(state.done, 0.0, reward)


def rollout(
    world: World, policy: Callable[[State], Float[Array, " actions"]], start: State, key: Array
) -> Episode:
    """Plays one episode.

    Args:
      world: one map.
      policy: from a state to [5] weights, in proportion to the actions' probabilities.
      start: the first state, such as `reset` gives.
      key: a random key, for the actions.

    Returns:
      The `states` before each action, the `actions` and the `rewards`, each with a leading axis of
      50 steps. Steps after the end have `states.done` set, and earn nothing.
    """

    def advance(state: State, quantile: Array) -> tuple[State, Episode]:
        passed = jnp.cumsum(policy(state))
        action = jnp.sum(passed[:-1] <= quantile * passed[-1])
        following, reward = step(world, state, action)
        return following, Episode(state, action, reward)

    _, episode = jax.lax.scan(advance, start, jax.random.uniform(key, (MAX_STEPS,), jnp.float32))
    return episode


def look_up(table: Float[Array, "*wet rows columns actions"]) -> Callable[[State], Array]:
    """Makes a policy from a table of weights for every cell, and perhaps for each `wet` too."""
    table = jnp.asarray(table, float)
    table = table.reshape(-1, *table.shape[-3:])
    return lambda state: table[jnp.minimum(state.wet, len(table) - 1), *state.position]
