"""A task as a learner meets it: maps to look at, and rewards for acting. The goals stay inside."""

from collections.abc import Callable
from typing import NamedTuple

import jax
from jaxtyping import Array, Float, Int

from l3_jax.navigation.environment import Episode, World, look_up, reset, rollout

Policy = Float[Array, "maps *wet rows columns actions"]  # weights, as `rollout` takes them


class Arena(NamedTuple):
    """Shows a learner a task's maps and lets it play, but hides the goals."""

    grids: Int[Array, "maps rows columns"]
    # From a policy, a key and a count, to each episode's map and what happened on it.
    play: Callable[[Policy, Array, int], tuple[Int[Array, " episodes"], Episode]]


def open_arena(worlds: World) -> Arena:
    """Wraps a task's worlds in an arena.

    Maps and starts depend on the key alone, so that policies can be compared on equal terms.
    """

    def play(policy: Policy, key: Array, count: int) -> tuple[Array, Episode]:
        policy = policy.reshape(len(policy), -1, *policy.shape[-3:])

        def episode(keys: Array) -> tuple[Array, Episode]:
            map_key, start_key, action_key = keys
            number = jax.random.randint(map_key, (), 0, len(worlds.grid), "int32")
            world = World(worlds.grid[number], worlds.goal[number])
            start = reset(world, start_key)
            return number, rollout(world, look_up(policy[number]), start, action_key)

        return jax.vmap(episode)(jax.random.split(key, (count, 3)))

    return Arena(worlds.grid, play)
