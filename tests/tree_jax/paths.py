"""For running each platform's path on any platform."""

from unittest import mock

import jax
import jax.numpy as jnp

PATHS = ("cpu", "accelerator")


def taking(path):
    """What is traced inside takes this path."""

    def choose(*args, cpu, default):
        return {"cpu": cpu, "accelerator": default}[path](*args)

    return mock.patch.object(jax.lax, "platform_dependent", choose)


def linear_cell(left_weight=1.0, right_weight=1.0):
    """A cell of width 1, whose parent is a weighted sum of its children."""
    methods = {
        "__call__": lambda left, right: left_weight * left + right_weight * right,
        "kernels": lambda: [jnp.full((1, 1), left_weight), jnp.full((1, 1), right_weight)],
        "mix": lambda outputs: left_weight * outputs[..., :1] + right_weight * outputs[..., 1:],
        "finish": lambda mixed, left, right: mixed,
    }
    return jax.tree_util.Partial(lambda *args, method="__call__": methods[method](*args))
