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
    grid: Int[Array, "rows columns"]  # indices into `maps.CELLS`
    goal: Int[Array, " 2"]  # row and column; no agent sees it


class State(NamedTuple):
    position: Int[Array, " 2"]
    wet: Int[Array, ""]  # steps in a row that have ended in a puddle
    steps: Int[Array, ""]
    done: Bool[Array, ""]


class Episode(NamedTuple):
    """Each step's state before its action. Steps after the end earn nothing."""

    states: State
    actions: Int[Array, " steps"]
    rewards: Float[Array, " steps"]


def start_at(position: Int[Array, " 2"]) -> State:
    return State(position, jnp.int32(0), jnp.int32(0), jnp.bool_(False))


def reset(world: World, key: Array) -> State:
    """On a random cell of bare grass."""
    chex.assert_rank(world.grid, 2)
    passed = jnp.cumsum(jnp.ravel(world.grid) == GRASS)
    cell = jnp.sum(passed <= jax.random.randint(key, (), 0, passed[-1]))
    return start_at(jnp.stack(jnp.divmod(cell, world.grid.shape[1])))


def step(world: World, state: State, action: Int[Array, ""]) -> tuple[State, Float[Array, ""]]:
    """The next state and the reward. A move off the map stays put, and so does a finished agent."""
    chex.assert_rank([world.grid, state.position, jnp.asarray(action)], [2, 1, 0])
    last = np.array(world.grid.shape) - 1
    position = jnp.clip(state.position + jnp.asarray(_MOVES)[action], 0, last)
    in_puddle = jnp.asarray(world.grid)[position[0], position[1]] == PUDDLE
    wet, steps = jnp.where(in_puddle, state.wet + 1, 0), state.steps + 1
    reward = TREASURE * ((action == DIG) & jnp.all(position == world.goal)) - in_puddle
    moved = State(position, wet, steps, (action == DIG) | (wet == BREATH) | (steps == MAX_STEPS))
    stayed = jax.tree.map(lambda old, new: jnp.where(state.done, old, new), state, moved)
    return stayed, jnp.where(state.done, 0.0, reward)


def rollout(
    world: World, policy: Callable[[State], Float[Array, " actions"]], start: State, key: Array
) -> Episode:
    """`policy` gives a weight for each action, in proportion to its probability."""

    def advance(state: State, quantile: Array) -> tuple[State, Episode]:
        passed = jnp.cumsum(policy(state))
        action = jnp.sum(passed[:-1] <= quantile * passed[-1])
        following, reward = step(world, state, action)
        return following, Episode(state, action, reward)

    return jax.lax.scan(advance, start, jax.random.uniform(key, (MAX_STEPS,)))[1]


def look_up(table: Float[Array, "*wet rows columns actions"]) -> Callable[[State], Array]:
    """A policy that has been worked out for every cell, and perhaps for each `wet` as well."""
    table = jnp.asarray(table, float)
    table = table.reshape(-1, *table.shape[-3:])
    return lambda state: table[jnp.minimum(state.wet, len(table) - 1), *state.position]
