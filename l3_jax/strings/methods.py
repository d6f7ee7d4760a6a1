"""What string editing adds to the four methods: a baseline that does nothing, and exact fit."""

import dataclasses
from typing import Any, ClassVar

import jax.numpy as jnp
from jaxtyping import Array, PyTree

from l3_jax import methods
from l3_jax.domain import Concept
from l3_jax.strings.architecture import Architecture
from l3_jax.strings.tasks import Pairs

_FIT_BONUS = 1e4  # in nats for each example reproduced; more than likelihoods differ by


@dataclasses.dataclass(frozen=True)
class Method(methods.Method):
    """Trains a string model by one of the four methods, or stands for `identity`."""

    model: Architecture
    _: dataclasses.KW_ONLY
    vector_scale: float = 0.0
    fit_first: bool = False  # rank by examples reproduced, and only then by likelihood

    names: ClassVar[tuple[str, ...]] = (*methods.Method.names, "identity")

    def init(self, key: Array) -> PyTree:
        """Makes the parameters, whose shapes depend on no word's length."""
        letter = jnp.ones((1, 1), int)
        return {} if self.name == "identity" else self.init_params(key, Pairs(letter, letter))

    def search_score(self, model: Any, concept: Concept, examples: Pairs) -> Array:
        """With `fit_first`, an example that is not reproduced outweighs all likelihoods."""
        scores, reproduced = model.judge(concept, examples)
        if self.fit_first:
            scores -= jnp.where(reproduced, 0.0, _FIT_BONUS)
        return jnp.sum(scores, where=model.present(examples))
