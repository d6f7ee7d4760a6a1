"""An agent's parts: a policy, the concepts that steer it, and a prior over those."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PyTree

from l3_jax.navigation.maps import SIDE
from l3_jax.navigation.policies import Plan
from l3_jax.recurrent import PAD, Decoder, gru_params, softmax_decoder

_NAMING_SCALE = 3.0  # so that the attention settles on one word before the vectors entangle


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
        gru = gru_params(self, "writer", self.width, self.width)
        return softmax_decoder(gru, self.param("start", normal, (self.width,)), words, table, bias)


@dataclasses.dataclass(frozen=True)
class Agent:
    """Proposes descriptions and follows them, by pure functions of the parameters.

    A description is a row of tokens, and its concept is their mean vector. With no language, the
    only token is the number of a training task, and the prior is uniform.

    If the concept is `in_halves`, the policy reads the landmark from its first half and the shift
    from its second. A learned attention then picks the word that gives the first half, and all
    other words give the second, so that a landmark's name cannot say where the treasure lies.
    """

    policy: nn.Module
    width: int
    tokens: int  # how many there are, with padding
    uses_language: bool
    max_length: int = 20
    temperature: float = 1.0  # above 1, it proposes more of what training never said
    in_halves: bool = False
    recombines: bool = False  # with no language, it proposes the halves of two training tasks

    def init(self, key: Array) -> PyTree:
        """Makes the parameters: the policy, a vector for each token, and the prior if any."""
        policy_key, vector_key, prior_key = jax.random.split(key, 3)
        concept, grid = jnp.zeros(self.width), jnp.zeros((SIDE, SIDE), int)
        policy = self.policy.init(policy_key, concept, grid)["params"]
        vectors = jax.random.normal(vector_key, (self.tokens, self.width)) * self.tokens**-0.5
        params = {"policy": policy, "vectors": vectors}
        if self.uses_language:
            params["prior"] = _Prior(self.tokens, self.width).init(prior_key)["params"]
        if self.uses_language and self.in_halves:
            params["naming"] = jnp.zeros(self.tokens)
        return params

    def concept(self, params: PyTree, description: Int[Array, " words"]) -> Float[Array, " width"]:
        """Averages the vectors of a description's tokens, whole or half by half."""
        present, vectors = description != PAD, params["vectors"][description]
        if not self.in_halves:
            return present @ vectors / jnp.maximum(present.sum(), 1)
        first, second = jnp.array_split(vectors, 2, axis=1)
        if not self.uses_language:
            return jnp.concatenate([first[0], second[-1]])
        names = jax.nn.softmax(_NAMING_SCALE * params["naming"][description], where=present)
        others = present * (1 - names)
        return jnp.concatenate([names @ first, others @ second / jnp.maximum(others.sum(), 1)])

    def plan(self, params: PyTree, concept: Array, grids: Int[Array, "maps rows columns"]) -> Plan:
        """Works out the policy for a concept on every cell of each map."""
        apply: Any = jax.vmap(self.policy.apply, (None, None, 0))
        return apply({"params": params["policy"]}, concept, grids)

    def prior(self, params: PyTree) -> Any:
        """Builds q(w), the `Decoder` of instructions."""
        return _Prior(self.tokens, self.width).apply({"params": params["prior"]})

    def propose(self, params: PyTree, key: Array, greedy: Array) -> tuple[Array, Array]:
        """Draws a description with its log-probability, for `search`."""
        if self.uses_language:
            return self.prior(params).sample(key, greedy, self.max_length, self.temperature)
        count = 2 if self.recombines else 1
        tasks = jax.random.randint(key, (count,), 1, self.tokens, jnp.int32)
        return tasks, -count * jnp.log(self.tokens - 1)
