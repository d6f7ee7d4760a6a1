"""Policy-gradient estimators. A cost is the composer's loss on a tree, so lower is better."""

from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

BASELINES = ("none", "moving_average", "self_critical")
_DECAY = 0.9
PerTree = Float[Array, "*trees"]


class Averages(NamedTuple):
    cost: Float[Array, ""]
    variance: Float[Array, ""]  # of the advantages


def initial_averages(classes: int) -> Averages:
    return Averages(jnp.log(jnp.float32(classes)), jnp.ones(()))


def advantages(
    baseline: str, costs: PerTree, greedy_costs: PerTree | None, averages: Averages
) -> tuple[PerTree, Averages]:
    """(cost - baseline) / max(1, running standard deviation), and the averages after this batch.

    The moving average is read before it is updated, so that it does not depend on these trees.
    """
    if baseline == "self_critical" and greedy_costs is not None:
        centred = costs - greedy_costs
    elif baseline == "moving_average":
        centred = costs - averages.cost
    elif baseline == "none":
        centred = costs
    else:
        raise ValueError(f"baseline must be one of {BASELINES}; the last needs greedy costs")
    now = Averages(costs.mean(), centred.var(ddof=int(costs.size > 1)))
    after = jax.tree.map(lambda old, new: _DECAY * old + (1 - _DECAY) * new, averages, now)
    return centred / jnp.maximum(1, jnp.sqrt(after.variance)), after


def reinforce_loss(log_probs: PerTree, advantages: PerTree) -> Float[Array, ""]:
    """mean(A · log p), whose gradient estimates that of the expected cost (Williams 1992)."""
    chex.assert_equal_shape([log_probs, advantages])
    return jnp.mean(jax.lax.stop_gradient(advantages) * log_probs)


def ppo_loss(
    log_probs: PerTree, old_log_probs: PerTree, advantages: PerTree, epsilon: float = 0.2
) -> Float[Array, ""]:
    """mean(max(r · A, clip(r, 1 - ε, 1 + ε) · A)), with r = p / p_old (Schulman et al. 2017)."""
    chex.assert_equal_shape([log_probs, old_log_probs, advantages])
    old_log_probs, advantages = jax.lax.stop_gradient((old_log_probs, advantages))
    # A long input's ratio can overflow, and the clipped branch would then give 0 · inf.
    ratios = jnp.exp(jnp.minimum(log_probs - old_log_probs, 20))
    clipped = jnp.clip(ratios, 1 - epsilon, 1 + epsilon)
    return jnp.mean(jnp.maximum(ratios * advantages, clipped * advantages))
