"""The expert, which knows where the treasure is."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from l3_jax.navigation.environment import ACTIONS, BREATH, MAX_STEPS, World, start_at, step

# Breaks ties in favour of short paths. All the steps of an episode cost less than one puddle.
_STEP_COST = 1 / 64


def action_values(world: World) -> Float[Array, "wet rows columns actions"]:
    """Iterates Q(s, a) = r + max_a' Q(s', a') on the environment's own `step`."""
    states = (BREATH, *world.grid.shape)
    shape = (*states, len(ACTIONS))

    def transition(wet: Array, row: Array, column: Array, action: Array) -> tuple[Array, ...]:
        state, reward = step(world, start_at(jnp.stack([row, column]))._replace(wet=wet), action)
        following = jnp.ravel_multi_index((state.wet, *state.position), states, mode="clip")
        return following, state.done, reward - _STEP_COST

    following, done, rewards = jax.vmap(transition)(*jnp.indices(shape).reshape(4, -1))

    def back_up(_: int, values: Array) -> Array:
        return rewards + jnp.where(done, 0, values.reshape(-1, len(ACTIONS)).max(1)[following])

    return jax.lax.fori_loop(0, MAX_STEPS - 1, back_up, rewards).reshape(shape)


def best_actions(world: World) -> Bool[Array, "wet rows columns actions"]:
    """Finds the actions that earn the most reward, undiscounted, in the fewest steps.

    They maximise Q(s, a) = r + max_a' Q(s', a'). Where the treasure lies beyond three puddles or
    more, the best is to dig at once.

    Args:
      world: one map, with its goal.

    Returns:
      [3, rows, columns, 5] booleans, by `state.wet`, cell and action. Several may be best.
    """
    values = action_values(world)
    return values > values.max(-1, keepdims=True) - _STEP_COST / 2
