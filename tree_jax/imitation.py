"""A parser with no composer, which learns from given trees rather than from a task's loss."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, Float

from tree_jax import trees
from tree_jax.beam import Beam
from tree_jax.contextual import FeatureFrame, Features
from tree_jax.frame import Noise, Params
from tree_jax.layers import Parser
from tree_jax.planning import Order
from tree_jax.structure import Lengths


@dataclasses.dataclass(frozen=True)
class Imitator:
    """Parses an encoder's features. Its parameters are the "parser" half of a `Classifier`'s.

    Attributes:
      parser: chooses the trees.
      frame: gives the features' size and their dropout. Its head is not used.
    """

    parser: Parser
    frame: FeatureFrame

    def init(self, key: jax.Array) -> Params:
        """Draws fresh parameters."""
        return {"parser": self.frame.init_half("parser", self.parser, key)}

    def parse(self, params: Params, features: Features, lengths: Lengths) -> Order:
        """Gives the greedy trees, as `Parser` does."""
        return self._run("__call__", params, features, None, lengths)

    def search(self, params: Params, features: Features, lengths: Lengths, size: int) -> Beam:
        """Gives the likeliest trees, as `Parser.search` does."""
        return self._run("search", params, features, None, lengths, size)

    def loss(
        self, params: Params, features: Features, lengths: Lengths, orders: Order, noise: Noise
    ) -> Float[Array, "*batch"]:
        """Gives minus each tree's `Parser.log_prob_of_keeping`. `noise` turns on dropout."""
        return -self._run("log_prob_of_keeping", params, features, noise, lengths, orders)

    def _run(
        self, method: str, params: Params, features: Features, noise: Noise, *others: Any
    ) -> Any:
        inputs = self.frame.embed(params, "parser", features, noise)
        variables = {"params": params["parser"]["layer"]}
        return self.parser.apply(variables, inputs, *others, method=method)


def reordered(order: Sequence[int], rng: np.random.Generator) -> list[int]:
    """Gives another order of the same tree, in which any merge that can come next is as likely."""
    waits = iter(rng.exponential(size=len(order)).tolist())
    times: list[float] = []

    def join(left: float, right: float) -> float:
        times.append(max(left, right) + next(waits))
        return times[-1]

    trees.fold([0.0] * (len(order) + 1), order, join)
    return [gap for _, gap in sorted(zip(times, order, strict=True))]
