"""Language learning by DAgger (Ross, Gordon and Bagnell 2011)."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, PyTree

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.environment import Episode, World, look_up, reset, rollout


class Lesson(NamedTuple):
    """Holds a world with its instruction, the expert's advice, and who acts in each episode."""

    world: World
    description: Int[Array, " words"]
    prior_text: Int[Array, " words"]  # what the prior learns from
    advice: Bool[Array, "wet rows columns actions"]  # the expert's
    expert_drives: Bool[Array, " episodes"]


def lesson_totals(agent: Agent, params: PyTree, lesson: Lesson, key: Array) -> dict[str, Array]:
    """Plays some episodes, and sums -log f(the expert's advice | state) over the states visited."""
    world, concept = lesson.world, agent.concept(params, lesson.description)
    log_probs = jax.nn.log_softmax(agent.plan(params, concept, world.grid[None]).logits[0])
    pupil, expert = look_up(jnp.exp(jax.lax.stop_gradient(log_probs))), look_up(lesson.advice)

    def play(driven: Array, keys: Array) -> Episode:
        start_key, action_key = keys
        start = reset(world, start_key)
        return rollout(world, lambda s: jnp.where(driven, expert(s), pupil(s)), start, action_key)

    keys = jax.random.split(key, (len(lesson.expert_drives), 2))
    states, _, rewards = jax.vmap(play)(lesson.expert_drives, keys)
    advised = jax.nn.logsumexp(jnp.where(lesson.advice, log_probs, -jnp.inf), -1)
    visited = advised.at[states.wet, *jnp.unstack(states.position, axis=-1)].get(mode="clip")
    loss, steps = -jnp.sum(visited, where=~states.done), jnp.sum(~states.done)
    totals = {"action_loss": loss, "steps": steps, "reward": rewards.sum(1).mean()}
    if agent.uses_language:
        totals["description_loss"] = -agent.prior(params).log_prob(lesson.prior_text)
    return totals


def imitation_losses(agent: Agent, params: PyTree, lessons: Lesson, key: Array) -> dict[str, Array]:
    """Computes a batch's loss: nats for each action, plus nats for each description."""
    keys = jax.random.split(key, len(lessons.advice))
    totals = jax.vmap(lesson_totals, (None, None, 0, 0))(agent, params, lessons, keys)
    means = jax.tree.map(jnp.mean, totals)
    means["action_loss"] /= means.pop("steps")
    return {"loss": means["action_loss"] + means.get("description_loss", 0), **means}
