"""Concept learning, second half: policy gradient from the best description."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import Arena
from l3_jax.navigation.policies import Plan

_EPISODES_AT_ONCE = 100


class Experience(NamedTuple):
    """Sums over the steps that took each action in each cell. The losses need no more than this."""

    visits: Float[Array, "maps rows columns actions"]
    returns: Float[Array, "maps rows columns actions"]
    gains: Float[Array, "maps rows columns actions"]  # of the advantages above 0
    setbacks: Float[Array, "maps rows columns actions"]  # of those below


def discounted_returns(rewards: Float[Array, " steps"], discount: float) -> Float[Array, " steps"]:
    def add(later: Array, reward: Array) -> tuple[Array, Array]:
        return (reward + discount * later,) * 2

    return jax.lax.scan(add, jnp.zeros(()), rewards, reverse=True)[1]


@dataclasses.dataclass(frozen=True)
class FineTuning:
    """REINFORCE (Williams 1992), or PPO (Schulman et al. 2017), with a linear baseline."""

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
        """The logits at the start and after each update, and the number of episodes played."""
        optimizer = optax.adam(self.learning_rate)

        def plan_of(tuned: PyTree) -> Plan:
            return agent.plan(tuned, tuned["concept"], arena.grids)

        def update(carry: Any, key: Array) -> tuple[Any, tuple[Array, Array]]:
            tuned, moments, old = carry
            experience, episodes = self.gather(old, arena, key)

            def descend(_: int, inner: Any) -> Any:
                grads = jax.grad(lambda own: self.loss(plan_of(own), old, experience))(inner[0])
                changes, moments = optimizer.update(grads, inner[1])
                return optax.apply_updates(inner[0], changes), moments

            epochs = self.ppo_epochs if self.algorithm == "ppo" else 1
            tuned, moments = jax.lax.fori_loop(0, epochs, descend, (tuned, moments))
            new = plan_of(tuned)
            return (tuned, moments, new), (new.logits, episodes)

        tuned = {"policy": params["policy"], "concept": concept}
        first = plan_of(tuned)
        if not self.updates:
            return first.logits[None], jnp.int32(0)
        start, keys = (tuned, optimizer.init(tuned), first), jax.random.split(key, self.updates)
        logits, episodes = jax.lax.scan(update, start, keys)[1]
        return jnp.concatenate([first.logits[None], logits]), episodes.sum()

    def gather(self, plan: Plan, arena: Arena, key: Array) -> tuple[Experience, Array]:
        """With the number of episodes that it took."""
        policy = jax.nn.softmax(plan.logits)

        def play_more(carry: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            sums, steps, episodes = carry
            own_key = jax.random.fold_in(key, episodes)
            maps, (states, actions, rewards) = arena.play(policy, own_key, _EPISODES_AT_ONCE)
            lengths = jnp.sum(~states.done, 1)
            needed = steps + jnp.cumsum(lengths) - lengths < self.steps
            cells = maps[:, None], *jnp.unstack(states.position, axis=-1)
            returns = jax.vmap(discounted_returns, (0, None))(rewards, self.discount)
            advantages = returns - plan.baseline[cells]
            terms = [jnp.ones_like(returns), returns, advantages.clip(0), advantages.clip(max=0)]
            counted = jnp.stack(terms, -1) * (needed[:, None] & ~states.done)[..., None]
            sums = sums.at[*cells, actions].add(counted)
            return sums, steps + lengths @ needed, episodes + needed.sum()

        start = jnp.zeros((*policy.shape, len(Experience._fields))), jnp.int32(0), jnp.int32(0)
        sums, _, episodes = jax.lax.while_loop(lambda c: c[1] < self.steps, play_more, start)
        return Experience(*jnp.unstack(sums, axis=-1)), episodes

    def loss(self, plan: Plan, old: Plan, experience: Experience) -> Array:
        """The mean over steps of -min(r A, clip(r) A), the baseline's error, and less an entropy.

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
