"""The learned judge: how likely a rule that fits is to be right on one more row.

The proposer chooses among the rules of the language. The judge knows that the true rule may be none
of them. From a branch's circumstances, a network gives the chance that it holds for a row that is
like the examples, and for each sign the chance that it holds in spite of that sign. A row's chance
is their product, so a sign can only lower it, and the sign that lowers it most is the reason.
"""

import dataclasses
import functools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PyTree

from l3_jax.edits.confidence.signs import Sign
from l3_jax.edits.search.edge_features import Features

_FIRST_LOGITS = 2.0, 4.0  # untrained, a rule holds 88% of the time, and a sign takes 2% off that
# A task's facts all but name it, and the network would learn the tasks by heart without these.
_SCALE, _DROPOUT = 0.3, 0.35


class Cases(NamedTuple):
    """Rows on which a rule was tried."""

    facts: Float[Array, "cases facts"]
    signs: Float[Array, "cases signs"]  # 1 for each that the row shows
    right: Float[Array, " cases"]
    weights: Float[Array, " cases"]


class JudgeNetwork(nn.Module):
    """Gives the log-probability that a branch holds, and that it holds in spite of each sign."""

    width: int
    signs: int

    @nn.compact
    def __call__(self, facts: Float[Array, " facts"]) -> tuple[Array, Float[Array, " signs"]]:
        hidden = nn.relu(nn.Dense(self.width, name="read")(_SCALE * facts))
        zeros = nn.initializers.zeros
        holds = nn.Dense(1, kernel_init=zeros, name="holds")(hidden)[0]
        in_spite = nn.Dense(self.signs, kernel_init=zeros, name="in_spite")(hidden)
        first_holds, first_in_spite = _FIRST_LOGITS
        return nn.log_sigmoid(first_holds + holds), nn.log_sigmoid(first_in_spite + in_spite)

    @nn.nowrap
    def loss(self, params: PyTree, cases: Cases, key: Array) -> Array:
        """The weighted mean of minus the log-probability of being right, or wrong, as each was."""
        kept = jax.random.bernoulli(key, 1 - _DROPOUT, cases.facts.shape)
        facts = cases.facts * kept / (1 - _DROPOUT)
        holds, in_spite = jax.vmap(self.apply, (None, 0))({"params": params}, facts)
        log_right = holds + jnp.sum(jnp.asarray(in_spite) * cases.signs, axis=1)
        log_wrong = jnp.log(1e-6 - jnp.expm1(log_right))
        return -jnp.mean(cases.weights * jnp.where(cases.right > 0, log_right, log_wrong))


@functools.partial(jax.jit, static_argnums=0)
def _assess(network: JudgeNetwork, params: PyTree, facts: Array) -> tuple[Array, Array]:
    holds, in_spite = network.apply({"params": params}, facts)
    return jnp.exp(jnp.asarray(holds)), jnp.exp(jnp.asarray(in_spite))


class Chances(NamedTuple):
    """The judge's view of one branch."""

    holds: float  # for a row that is like the examples
    in_spite: dict[Sign, float]

    def of(self, signs: Iterable[Sign]) -> tuple[float, Sign | None]:
        """The chance for a row with these signs, and its gravest sign if they weigh the most."""
        chances = {sign: self.in_spite[sign] for sign in signs if sign in self.in_spite}
        product = math.prod(chances.values())
        gravest = min(chances, key=chances.__getitem__) if product < self.holds else None
        return self.holds * product, gravest


def as_vector(values: Features, names: Sequence[str]) -> np.ndarray:
    """The values in the order of the names. One that is missing is 0."""
    return np.array([values.get(name, 0.0) for name in names], np.float32)


@dataclasses.dataclass(frozen=True)
class Judge:
    """A trained network, with the names of its inputs and outputs."""

    width: int
    params: PyTree
    facts: Sequence[str]
    signs: Sequence[Sign]

    def chances(self, facts: Features) -> Chances:
        """Assesses a branch in these circumstances."""
        network = JudgeNetwork(self.width, len(self.signs))
        holds, in_spite = jax.device_get(
            _assess(network, self.params, as_vector(facts, self.facts))
        )
        return Chances(float(holds), dict(zip(self.signs, in_spite.tolist(), strict=True)))
