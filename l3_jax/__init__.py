"""Learning with Latent Language (Andreas, Klein and Levine, NAACL 2018) in JAX."""

from l3_jax.hypotheses import Hypotheses, search

__all__ = ["Hypotheses", "search"]
