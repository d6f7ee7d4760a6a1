"""Learning with Latent Language (Andreas, Klein and Levine, NAACL 2018) in JAX."""

from l3_jax.domain import DomainModel, Episode
from l3_jax.hypotheses import Hypotheses, search
from l3_jax.methods import Method
from l3_jax.pairs.tasks import Task
from l3_jax.recurrent import TokenDecoder
from l3_jax.words import Vocabulary

__all__ = [
    "DomainModel",
    "Episode",
    "Hypotheses",
    "Method",
    "Task",
    "TokenDecoder",
    "Vocabulary",
    "search",
]
