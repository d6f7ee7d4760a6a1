"""Policy-gradient estimators. A cost is the composer's loss on a tree, so lower is better."""

from typing import NamedTuple

import chex
import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

BASELINES = ("none", "moving_average", "self_critical")
_DECAY = 0.9
PerTree = Float[Array, "*trees"]


class Averages(NamedTuple):
    """Running averages over batches, for the baseline and the advantages' scale."""

    cost: Float[Array, ""]
    variance: Float[Array, ""]  # of the advantages


def initial_averages(cost: ArrayLike) -> Averages:
    """Starts the averages at this cost, and a variance of 1."""
    return Averages(jnp.float32(cost), jnp.float32(1))


def advantages(
    baseline: str, costs: PerTree, greedy_costs: PerTree | None, averages: Averages
) -> tuple[PerTree, Averages]:
    """Gives (cost - baseline) / max(1, running deviation), and the averages after this batch.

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
    now = Averages(costs.mean(), centred.var(ddof=1 if costs.size > 1 else 0))
    after = jax.tree.map(lambda old, new: _DECAY * old + (1 - _DECAY) * new, averages, now)
    return centred / jnp.maximum(1, jnp.sqrt(after.variance)), after


def reinforce_loss(log_probs: PerTree, advantages: PerTree) -> Float[Array, ""]:
    """Gives a loss whose gradient estimates that of the expected cost (Williams 1992).

    The loss is mean(A · log p).

    Args:
      log_probs: `[*trees]`, the log-probability of each sampled tree.
      advantages: `[*trees]`, each tree's cost less a baseline, so that lower is better. No gradient
        passes through them.

    Returns:
      A scalar to minimise.
    """
    chex.assert_equal_shape([log_probs, advantages])
    return jnp.mean(jax.lax.stop_gradient(advantages) * log_probs)


def ppo_loss(
    log_probs: PerTree, old_log_probs: PerTree, advantages: PerTree, epsilon: float = 0.2
) -> Float[Array, ""]:
    """Gives PPO's clipped loss, for several updates on the same trees (Schulman et al. 2017).

    The loss is mean(max(r · A, clip(r, 1 - ε, 1 + ε) · A)), with r = p / p_old.

    Args:
      log_probs: `[*trees]`, the log-probability of each sampled tree now.
      old_log_probs: `[*trees]`, the same when it was sampled. No gradient passes through them.
      advantages: `[*trees]`, each tree's cost less a baseline, so that lower is better. No gradient
        passes through them.
      epsilon: how far r may move from 1, in the good direction, before its gradient stops.

    Returns:
      A scalar to minimise.
    """
    chex.assert_equal_shape([log_probs, old_log_probs, advantages])
    old_log_probs, advantages = jax.lax.stop_gradient((old_log_probs, advantages))
    # A long input's ratio can overflow, and the clipped branch would then give 0 · inf.
    ratios = jnp.exp(jnp.minimum(log_probs - old_log_probs, 20))
    clipped = jnp.clip(ratios, 1 - epsilon, 1 + epsilon)
    return jnp.mean(jnp.maximum(ratios * advantages, clipped * advantages))
