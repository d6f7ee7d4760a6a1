"""A config's `optimizer` section as an optax transformation."""

from collections.abc import Callable
from typing import Any, Protocol

import jax
import jax.numpy as jnp
import optax
from ml_collections import ConfigDict

from launch.training.experiment import Batch, Metrics, Params, TrainState, Update

ROWS = "rows"  # the name of the axis that `mean_over_rows` maps


class DescentState(TrainState):
    optimizer: optax.OptState


def rate_share(settings: ConfigDict, steps: int) -> optax.Schedule:
    """Rises to 1 over the warm-up, holds, then falls linearly over the last `decay_share`."""

    def share(step: jax.typing.ArrayLike) -> jax.Array:
        rising = (step + 1) / (settings.warmup_steps + 1)
        falling = (steps - step) / max(1.0, settings.decay_share * steps)
        return jnp.minimum(1.0, jnp.minimum(rising, falling))

    return share


def schedule(settings: ConfigDict, steps: int) -> optax.Schedule:
    """The learning rate at each step."""
    share = rate_share(settings, steps)
    return lambda step: settings.learning_rate * share(step)


class Losses(Protocol):
    """What an experiment lowers."""

    def __call__(self, params: Params, batch: Batch, key: jax.Array, /) -> Metrics:
        """Gives the scalar "loss", and any other numbers to log."""


def mean_over_rows(loss: Callable[[Params, Batch, jax.Array], tuple[jax.Array, Metrics]]) -> Losses:
    """From a function of one row, which gives its loss and that loss's parts."""

    def means(params: Params, batch: Batch, key: jax.Array) -> Metrics:
        keys = jax.random.split(key, len(jax.tree.leaves(batch)[0]))
        losses, parts = jax.vmap(loss, (None, 0, 0), axis_name=ROWS)(params, batch, keys)
        return jax.tree.map(jnp.mean, {"loss": losses, **parts})

    return means


def descent(
    config: ConfigDict, initial_params: Callable[[jax.Array], Params], losses: Losses
) -> tuple[Callable[[jax.Array], DescentState], Update[DescentState]]:
    """An experiment's `init` and `update`, by the config's `optimizer` and `steps`."""
    optimizer = _clipped_descent(config.optimizer, schedule(config.optimizer, config.steps))

    def init(key: jax.Array) -> DescentState:
        params = initial_params(key)
        return {"params": params, "optimizer": optimizer.init(params)}

    def update(state: DescentState, batch: Batch, key: jax.Array) -> tuple[DescentState, Metrics]:
        def loss(params: Params) -> tuple[jax.Array, Metrics]:
            metrics = losses(params, batch, key)
            return metrics["loss"], metrics

        grads, metrics = jax.grad(loss, has_aux=True)(state["params"])
        changes, moments = optimizer.update(grads, state["optimizer"], state["params"])
        params: Params = optax.apply_updates(state["params"], changes)
        return {"params": params, "optimizer": moments}, metrics

    return init, update


def at_constant_rate(settings: ConfigDict) -> optax.GradientTransformation:
    """For a trainer that scales the updates itself."""
    clip = clip_by_largest(settings.clip_largest) if settings.clip_largest else optax.identity()
    return optax.chain(clip, _clipped_descent(settings, settings.learning_rate))


def clip_by_largest(limit: float) -> optax.GradientTransformation:
    """Scales all gradients alike, so that their infinity norm is at most `limit`."""

    def clip(grads: optax.Updates, _: optax.Params | None) -> optax.Updates:
        largest = optax.tree.norm(grads, ord="inf")
        return optax.tree.scale(limit / jnp.maximum(largest, limit), grads)

    return optax.stateless(clip)


def _clipped_descent(
    settings: ConfigDict, rate: optax.ScalarOrSchedule
) -> optax.GradientTransformation:
    """Adadelta with an L2 penalty, AdamW, or Muon for weight matrices and AdamW for the rest."""
    if settings.name == "muon":
        rule = optax.contrib.muon(
            rate,
            beta=0.9,
            adam_b2=settings.b2,
            weight_decay=settings.weight_decay,
            muon_weight_dimension_numbers=_mark_matrices,
            consistent_rms=0.2,  # the usual size of AdamW's updates
        )
    elif settings.name == "adadelta":
        rule = optax.adadelta(rate, weight_decay=settings.weight_decay)
    else:
        rule = optax.adamw(rate, b2=settings.b2, weight_decay=settings.weight_decay)
    clip = optax.clip_by_global_norm(settings.clip_norm) if settings.clip_norm else optax.identity()
    return optax.chain(clip, rule)


def _mark_matrices(params: optax.Params) -> Any:
    def mark(path: jax.tree_util.KeyPath, leaf: jax.Array) -> Any:
        is_matrix = leaf.ndim == 2 and "kernel" in str(path[-1])
        return optax.contrib.MuonDimensionNumbers() if is_matrix else None

    return jax.tree.map_with_path(mark, params)
