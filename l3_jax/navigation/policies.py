"""Interpreters: from a concept and a map to a policy.

A policy depends on the map and the agent's cell alone, so each is worked out for all the cells at
once, and an episode only looks it up. The goal is never an input.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from l3_jax.navigation.environment import ACTIONS
from l3_jax.navigation.maps import CELLS, SIDE

_VIEW, _BLOCK = 5, 4
_unit_scaling = nn.initializers.lecun_uniform()


class Plan(NamedTuple):
    """Holds a policy for every cell of a map."""

    logits: Float[Array, "rows columns actions"]
    baseline: Float[Array, "rows columns"]  # the return to expect, for policy gradient


def views(grid: Int[Array, "10 10"]) -> Float[Array, "10 10 700"]:
    """Gives what each cell sees: the 5 x 5 around it, and the map centred on it, pooled 4 x 4."""
    places = np.indices(grid.shape).transpose(1, 2, 0) / SIDE
    cells = jnp.concatenate([jax.nn.one_hot(grid, len(CELLS)), places], -1)
    near = jnp.pad(cells, ((_VIEW // 2, _VIEW // 2), (_VIEW // 2, _VIEW // 2), (0, 0)))
    far = jnp.pad(cells, ((SIDE - 1, SIDE), (SIDE - 1, SIDE), (0, 0)))
    far = nn.max_pool(far[None], (_BLOCK, _BLOCK))[0]

    def around(padded: Array, stride: int) -> Array:
        reach = np.arange(SIDE)[:, None] + stride * np.arange(_VIEW)
        return padded[reach[:, None, :, None], reach[None, :, None, :]].reshape(SIDE, SIDE, -1)

    return jnp.concatenate([around(near, 1), around(far, _BLOCK)], -1)


class BilinearPolicy(nn.Module):
    """Computes the paper's policy, f(a | x; w) ∝ exp(rep(w)ᵀ W_a rep(x))."""

    width: int

    @nn.compact
    def __call__(self, concept: Array, grid: Array) -> Plan:
        def dense(size: int, name: str) -> nn.Dense:
            return nn.Dense(size, kernel_init=_unit_scaling, name=name)

        features = jnp.tanh(dense(self.width, "first")(views(grid)))
        features = jnp.tanh(dense(self.width, "second")(features))
        matrix = dense(self.width * len(ACTIONS), "bilinear")(concept).reshape(self.width, -1)
        baseline = dense(1, "baseline")(jax.lax.stop_gradient(features))
        return Plan(features @ matrix, baseline[..., 0])


class PlanningPolicy(nn.Module):
    """Plans by value iteration (Tamar et al. 2016) toward a goal that the concept picks.

    It starts knowing nothing: where each action leads, what each kind of cell costs, and which
    action pays on the goal are all learned.
    """

    width: int
    iterations: int
    in_halves: bool = False  # whether the concept's first half says what, and its second where

    @nn.compact
    @jax.numpy_rank_promotion("allow")
    def __call__(self, concept: Array, grid: Array) -> Plan:
        def learned(name: str, *shape: int) -> Array:
            # From a random start, a wrong geometry can take hold.
            return self.param(name, nn.initializers.zeros, shape)

        kinds = jax.nn.one_hot(jnp.pad(grid, 1, constant_values=len(CELLS)), len(CELLS) + 1)
        thing, place = jnp.array_split(concept, 2) if self.in_halves else (None, concept)
        hidden = nn.relu(nn.Dense(self.width, name="hidden")(place))
        naming = hidden if thing is None else thing
        what = jax.nn.softmax(nn.Dense(kinds.shape[-1], name="what")(naming))
        where = jax.nn.softmax(nn.Dense(9, name="where")(hidden))
        # One unit of attention, shared by the cells of a kind, so that rare kinds are not drowned.
        attended = kinds @ (what / jnp.maximum(kinds.sum((0, 1)), 1))
        goal = jnp.tensordot(where, _neighbours(attended), 1)

        # Each action leads to a mixture of the 3 x 3 cells around, and of the episode's end.
        leads = jax.nn.softmax(3 * learned("leads", len(ACTIONS), 10))[:, :9]
        costs = jnp.exp(3 * learned("costs", kinds.shape[-1]) - 3)
        payoffs = jnp.exp(3 * learned("payoffs", len(ACTIONS), 1, 1))
        paid = payoffs * goal + learned("biases", len(ACTIONS), 1, 1)
        rewards = paid - jnp.tensordot(leads, _neighbours(kinds @ costs), 1)

        def back_up(values: Array, _: None) -> tuple[Array, None]:
            return rewards + jnp.tensordot(leads, _neighbours(jnp.pad(values.max(0), 1)), 1), None

        values, _ = jax.lax.scan(back_up, rewards, length=self.iterations)
        best = jax.lax.stop_gradient(values.max(0))[..., None]
        baseline = nn.Dense(1, kernel_init=nn.initializers.zeros, name="baseline")(best)
        logits = jnp.moveaxis(values, 0, -1) * jnp.exp(2 + learned("sharpness"))
        return Plan(logits, baseline[..., 0])


def _neighbours(padded: Float[Array, "rows+2 columns+2"]) -> Float[Array, "9 rows columns"]:
    rows, columns = np.array(padded.shape) - 2
    return jnp.stack([padded[r : r + rows, c : c + columns] for r, c in np.ndindex(3, 3)])
