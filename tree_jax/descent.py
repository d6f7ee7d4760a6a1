"""What training changes, and one gradient step for a half of it."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypedDict, TypeVar, cast

import jax
import optax
from jax.typing import ArrayLike

from tree_jax import estimators
from tree_jax.frame import Params

Optimizer: TypeAlias = optax.GradientTransformation
Metrics = dict[str, jax.Array]


class State(TypedDict):
    """All that an update changes. It is a plain dict, whose keys are a checkpoint's paths.

    Attributes:
      params: the model's, with its batch statistics and frozen vectors.
      optimizers: the state of each trained half's optimizer.
      averages: of the costs and the advantages.
    """

    params: Params
    optimizers: dict[str, optax.OptState]
    averages: estimators.Averages


S = TypeVar("S", bound=State | dict[str, Any])  # a caller's state may have further keys


def initial_state(params: Params, optimizers: Mapping[str, Optimizer], cost: ArrayLike) -> State:
    """Starts each named half's optimizer, and the running mean of the costs at `cost`."""
    moments = {half: optimizer.init(params[half]) for half, optimizer in optimizers.items()}
    return State(params=params, optimizers=moments, averages=estimators.initial_averages(cost))


def descend(state: S, half: str, optimizer: Optimizer, grads: Params, rate_scale: ArrayLike) -> S:
    """Moves `params[half]` against its gradients, by the optimizer's step times `rate_scale`."""
    params, optimizers = state["params"], state["optimizers"]
    changes, moments = optimizer.update(grads, optimizers[half], params[half])
    changed = optax.apply_updates(params[half], optax.tree.scale(rate_scale, changes))
    params, optimizers = {**params, half: changed}, {**optimizers, half: moments}
    return replaced(state, params=params, optimizers=optimizers)


def replaced(state: S, **changes: Any) -> S:
    """Gives the state with other values under some keys."""
    return cast(S, {**state, **changes})
