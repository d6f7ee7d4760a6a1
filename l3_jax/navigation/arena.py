"""A task as a learner meets it: maps to look at, and rewards for acting. The goals stay inside."""

from collections.abc import Callable
from typing import NamedTuple

import jax
from jaxtyping import Array, Float, Int

from l3_jax.navigation.environment import Episode, World, look_up, reset, rollout

Policy = Float[Array, "maps *wet rows columns actions"]  # weights, as `rollout` takes them


class Arena(NamedTuple):
    grids: Int[Array, "maps rows columns"]
    # From a policy, a key and a count, to each episode's map and what happened on it.
    play: Callable[[Policy, Array, int], tuple[Int[Array, " episodes"], Episode]]


def open_arena(worlds: World) -> Arena:
    """Maps and starts depend on the key alone, so that policies can be compared on equal terms."""

    def play(policy: Policy, key: Array, count: int) -> tuple[Array, Episode]:
        policy = policy.reshape(len(policy), -1, *policy.shape[-3:])

        def episode(keys: Array) -> tuple[Array, Episode]:
            number = jax.random.randint(keys[0], (), 0, len(worlds.grid))
            world = World(worlds.grid[number], worlds.goal[number])
            return number, rollout(world, look_up(policy[number]), reset(world, keys[1]), keys[2])

        return jax.vmap(episode)(jax.random.split(key, (count, 3)))

    return Arena(worlds.grid, play)
