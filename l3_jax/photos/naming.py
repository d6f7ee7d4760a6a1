"""The search: which terms explain the examples of each class."""

import functools

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from l3_jax.hypotheses import Hypotheses, rank
from l3_jax.photos.siglip import unit

SHARPNESS = 100.0  # from a cosine to a logit; SigLIP's own is 117
_CONTRAST = 1.5  # how much it counts that a term fits no other class
_CONTRAST_OF_A_PAIR = 6.0  # log p(class | term) spans less with few classes
_KINSHIP = 12.0  # how much it counts that a term is of the other classes' kind


@functools.partial(jax.jit, static_argnames="count")
def best_terms(
    candidates: Float[Array, "terms width"], means: Float[Array, "classes width"], count: int
) -> Int[Array, "classes count"]:
    """Ranks every candidate for every class, and gives the numbers of the best.

    A term's score is log p(term | examples) + c log p(class | term): it must fit this class, and
    not the others. Its prior is its likeness to the other classes' terms, since classes that are
    sorted together are mostly of one kind: beside shoes and skirts, "trousers" beats "floral".

    Args:
      candidates: the terms' vectors.
      means: for each class, the mean of its examples' vectors.
      count: how many terms to give for each class.
    """
    classes = len(means)
    contrast = max(_CONTRAST, _CONTRAST_OF_A_PAIR * 2 / classes)
    fits = SHARPNESS * means @ candidates.T
    scores = jax.nn.log_softmax(fits, 1) + contrast * jax.nn.log_softmax(fits, 0)
    centred = candidates - candidates.mean(0)
    likeness = unit(jax.nn.softmax(scores, 1) @ centred) @ unit(centred).T
    to_others = (likeness.sum(0) - likeness) / max(classes - 1, 1)
    # One other class shows no kind, and is what this class must be told from.
    prior_weight = _KINSHIP * max(classes - 2, 0) / classes

    def ranked(own_scores: Array, priors: Array) -> Array:
        every = Hypotheses(jnp.arange(len(candidates)), own_scores, priors)
        return rank(every, prior_weight).descriptions[:count]

    return jax.vmap(ranked)(scores, to_others)
