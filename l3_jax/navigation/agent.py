"""An agent's parts: a policy, the concepts that steer it, and a prior over those."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PyTree

from l3_jax.navigation.maps import SIDE
from l3_jax.navigation.policies import Plan
from l3_jax.recurrent import PAD, Decoder, gru_params


class _Prior(nn.Module):
    """q(w): a GRU language model of instructions."""

    vocabulary_size: int
    width: int

    @nn.compact
    def __call__(self) -> Decoder:
        normal = nn.initializers.normal(self.width**-0.5)
        words = self.param("words", normal, (self.vocabulary_size, self.width))
        table = self.param("table", normal, (self.width, self.vocabulary_size))
        bias = self.param("bias", nn.initializers.zeros, (self.vocabulary_size,))
        return Decoder(
            gru_params(self, "writer", self.width, self.width),
            self.param("start", normal, (self.width,)),
            embed=lambda tokens: words[tokens],
            predict=lambda state: jax.nn.log_softmax(state @ table + bias),
        )


@dataclasses.dataclass(frozen=True)
class Agent:
    """Pure functions of the parameters.

    A description is a row of tokens, and its concept is their mean vector. With no language, the
    only token is the number of a training task, and the prior is uniform.
    """

    policy: nn.Module
    width: int
    tokens: int  # how many there are, with padding
    uses_language: bool
    max_length: int = 20

    def init(self, key: Array) -> PyTree:
        keys = jax.random.split(key, 3)
        blank = jnp.zeros(self.width), jnp.zeros((SIDE, SIDE), int)
        params = {
            "policy": self.policy.init(keys[0], *blank)["params"],
            "vectors": jax.random.normal(keys[1], (self.tokens, self.width)) * self.tokens**-0.5,
        }
        if self.uses_language:
            params["prior"] = _Prior(self.tokens, self.width).init(keys[2])["params"]
        return params

    def concept(self, params: PyTree, description: Int[Array, " words"]) -> Float[Array, " width"]:
        present = description != PAD
        return present @ params["vectors"][description] / jnp.maximum(present.sum(), 1)

    def plan(self, params: PyTree, concept: Array, grids: Int[Array, "maps rows columns"]) -> Plan:
        apply: Any = jax.vmap(self.policy.apply, (None, None, 0))
        return apply({"params": params["policy"]}, concept, grids)

    def prior(self, params: PyTree) -> Any:
        return _Prior(self.tokens, self.width).apply({"params": params["prior"]})

    def propose(self, params: PyTree, key: Array, greedy: Array) -> tuple[Array, Array]:
        if self.uses_language:
            return self.prior(params).sample(key, greedy, self.max_length)
        return jax.random.randint(key, (1,), 1, self.tokens), -jnp.log(self.tokens - 1)
