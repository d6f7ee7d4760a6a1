"""A config's `optimizer` section as an optax transformation."""

from typing import Any

import jax
import jax.numpy as jnp
import optax
from ml_collections import ConfigDict


def schedule(settings: ConfigDict, steps: int) -> optax.Schedule:
    """Rises over the warm-up, holds, then falls linearly toward 0 over the last `decay_share`."""

    def rate(step: jax.typing.ArrayLike) -> jax.Array:
        rising = (step + 1) / (settings.warmup_steps + 1)
        falling = (steps - step) / max(1.0, settings.decay_share * steps)
        return settings.learning_rate * jnp.minimum(1.0, jnp.minimum(rising, falling))

    return rate


def make_optimizer(settings: ConfigDict, steps: int) -> optax.GradientTransformation:
    """AdamW, or Muon for the weight matrices and AdamW for the rest, at one rate."""
    rate = schedule(settings, steps)
    if settings.name == "muon":
        descent = optax.contrib.muon(
            rate,
            beta=0.9,
            adam_b2=settings.b2,
            weight_decay=settings.weight_decay,
            muon_weight_dimension_numbers=_mark_matrices,
            consistent_rms=0.2,  # the usual size of AdamW's updates
        )
    else:
        descent = optax.adamw(rate, b2=settings.b2, weight_decay=settings.weight_decay)
    clip = optax.clip_by_global_norm(settings.clip_norm) if settings.clip_norm else optax.identity()
    return optax.chain(clip, descent)


def _mark_matrices(params: optax.Params) -> Any:
    def mark(path: jax.tree_util.KeyPath, leaf: jax.Array) -> Any:
        is_matrix = leaf.ndim == 2 and "kernel" in str(path[-1])
        return optax.contrib.MuonDimensionNumbers() if is_matrix else None

    return jax.tree.map_with_path(mark, params)
