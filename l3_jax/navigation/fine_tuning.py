"""Concept learning, second half: policy gradient from the best description."""

import dataclasses
from typing import Any, NamedTuple, TypedDict

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree

from l3_jax.descent import descend
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import Arena
from l3_jax.navigation.policies import Plan

_EPISODES_AT_ONCE = 100


class Tuned(TypedDict):
    """Holds what fine-tuning changes."""

    policy: PyTree
    concept: Array


class Experience(NamedTuple):
    """Sums over the steps that took each action in each cell. The losses need no more."""

    visits: Float[Array, "maps rows columns actions"]
    returns: Float[Array, "maps rows columns actions"]
    gains: Float[Array, "maps rows columns actions"]  # of the advantages above 0
    setbacks: Float[Array, "maps rows columns actions"]  # of those below


def discounted_returns(rewards: Float[Array, " steps"], discount: float) -> Float[Array, " steps"]:
    """Computes G_t = r_t + discount * G_{t+1} for each step."""

    def add(later: Array, reward: Array) -> tuple[Array, Array]:
        total = reward + discount * later
        return total, total

    _, returns = jax.lax.scan(add, jnp.zeros(()), rewards, reverse=True)
    return returns


@dataclasses.dataclass(frozen=True)
class FineTuning:
    """Tunes by REINFORCE (Williams 1992) or PPO (Schulman et al. 2017), with a baseline."""

    algorithm: str = "reinforce"
    updates: int = 16
    steps: int = 5000  # an update plays whole episodes until it has this many
    learning_rate: float = 1e-3
    discount: float = 0.9
    entropy_weight: float = 1e-3
    ppo_epochs: int = 4
    epsilon: float = 0.2

    def run(
        self, agent: Agent, params: PyTree, concept: Array, arena: Arena, key: Array
    ) -> tuple[Float[Array, "updates+1 maps rows columns actions"], Array]:
        """Gives the logits at the start and after each update, and the episodes played."""
        optimizer = optax.adam(self.learning_rate)

        def plan_of(tuned: Tuned) -> Plan:
            return agent.plan(tuned, tuned["concept"], arena.grids)

        def update(carry: Any, key: Array) -> tuple[Any, Any]:
            tuned, moments, old = carry
            experience, episodes = self.gather(old, arena, key)

            def loss(tuned: Tuned) -> Array:
                return self.loss(plan_of(tuned), old, experience)

            epochs = self.ppo_epochs if self.algorithm == "ppo" else 1
            tuned, moments = descend(loss, optimizer, tuned, moments, epochs)
            new = plan_of(tuned)
            return (tuned, moments, new), (new.logits, episodes)

        tuned = Tuned(policy=params["policy"], concept=concept)
        first = plan_of(tuned)
        if not self.updates:
            return first.logits[None], jnp.int32(0)
        start, keys = (tuned, optimizer.init(tuned), first), jax.random.split(key, self.updates)
        _, (logits, episodes) = jax.lax.scan(update, start, keys)
        return jnp.concatenate([first.logits[None], logits]), episodes.sum()

    def gather(self, plan: Plan, arena: Arena, key: Array) -> tuple[Experience, Array]:
        """Plays enough episodes for one update, and gives their sums and their number."""
        policy = jax.nn.softmax(plan.logits)

        def too_few(carry: tuple[Array, Array, Array]) -> Array:
            _, steps, _ = carry
            return steps < self.steps

        def play_more(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            sums, steps, episodes = carry
            play_key = jax.random.fold_in(key, episodes)
            maps, (states, actions, rewards) = arena.play(policy, play_key, _EPISODES_AT_ONCE)
            lengths = jnp.sum(~states.done, 1)
            needed = steps + jnp.cumsum(lengths) - lengths < self.steps
            cells = maps[:, None], *jnp.unstack(states.position, axis=-1)
            returns = jax.vmap(discounted_returns, (0, None))(rewards, self.discount)
            advantages = returns - plan.baseline[cells]
            terms = [jnp.ones_like(returns), returns, advantages.clip(0), advantages.clip(max=0)]
            counted = jnp.stack(terms, -1) * (needed[:, None] & ~states.done)[..., None]
            sums = sums.at[*cells, actions].add(counted)
            return sums, steps + lengths @ needed, episodes + needed.sum()

        start = jnp.zeros((*policy.shape, len(Experience._fields))), jnp.array(0), jnp.array(0)
        sums, _, episodes = jax.lax.while_loop(too_few, play_more, start)
        return Experience(*jnp.unstack(sums, axis=-1)), episodes

    def loss(self, plan: Plan, old: Plan, experience: Experience) -> Array:
        """Averages over steps -min(r A, clip(r) A), plus the baseline's error, less an entropy.

        At the old policy, its gradient is REINFORCE's.
        """
        visits, returns, gains, setbacks = experience
        log_probs = jax.nn.log_softmax(plan.logits)
        ratios = jnp.exp(jnp.where(visits > 0, log_probs - jax.nn.log_softmax(old.logits), 0))
        surrogate = gains * ratios.clip(max=1 + self.epsilon)
        surrogate += setbacks * ratios.clip(1 - self.epsilon)
        baseline = plan.baseline[..., None]
        error = visits * baseline**2 - 2 * returns * baseline  # squared, less a constant
        entropy = -visits.sum(-1, keepdims=True) * jnp.exp(log_probs) * log_probs
        return jnp.sum(error - surrogate - self.entropy_weight * entropy) / visits.sum()
