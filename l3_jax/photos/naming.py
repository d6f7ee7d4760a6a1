"""The search: which terms explain the examples of each class."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from l3_jax.hypotheses import Hypotheses, rank
from pretrained_jax.siglip import unit

SHARPNESS = 100.0  # from a cosine to a logit; SigLIP's own is 117
_CONTRAST = 1.5  # how much it counts that a term fits no other class
_CONTRAST_OF_A_PAIR = 6.0  # log p(class | term) spans less with few classes
_KINSHIP = 12.0  # how much it counts that a term is of the other classes' kind
_NEIGHBOURS = 12  # of a term, with itself
_TRUST_IN_NEIGHBOURS = 0.6  # their share in a term's fit
_COST_OF_RARITY = 0.1


@functools.partial(jax.jit, static_argnames="count")
def best_terms(
    candidates: Float[Array, "terms width"], means: Float[Array, "classes width"], count: int
) -> Hypotheses:
    """Ranks every candidate for every class, and gives the best ones' numbers and scores.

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

    def ranked(own_scores: Array, priors: Array) -> Hypotheses:
        every = Hypotheses(jnp.arange(len(candidates)), own_scores + prior_weight * priors, priors)
        return jax.tree.map(lambda field: field[:count], rank(every))

    return jax.vmap(ranked)(scores, to_others)


def neighbourhoods(
    terms: Float[np.ndarray, "some width"], vocabulary: Float[np.ndarray, "terms width"]
) -> Float[np.ndarray, "some width"]:
    """Gives each term the mean of the vocabulary's terms that are nearest to it in meaning."""
    centre = vocabulary.mean(0)
    centred = vocabulary - centre
    likeness = (terms - centre) @ centred.T / (np.linalg.norm(centred, axis=1) + 1e-12)
    count = min(_NEIGHBOURS, len(vocabulary))
    return vocabulary[np.argpartition(-likeness, count - 1, axis=1)[:, :count]].mean(1)


def oddness(
    terms: Float[np.ndarray, "some width"],
    around: Float[np.ndarray, "some width"],
    rarities: Float[np.ndarray, " some"],
    mean: Float[np.ndarray, " width"],
) -> Float[np.ndarray, " some"]:
    """What to take off terms' scores, so that everyday words come first. The median is 0.

    A term is odd if it is rare, as "mariposa" is, or if it fits far better than its neighbours do:
    "Pongo" fits a dalmatian only as a dog's name.

    Args:
      terms: their vectors.
      around: their `neighbourhoods`.
      rarities: minus the logarithms of their frequencies, or an estimate.
      mean: of the examples' vectors.
    """
    costs = _TRUST_IN_NEIGHBOURS * SHARPNESS * (terms - around) @ mean + _COST_OF_RARITY * rarities
    return costs - np.median(costs)
