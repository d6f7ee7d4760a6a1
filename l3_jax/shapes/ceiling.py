"""The best that any learner can do on generated tasks: perfect sight, and Bayes over captions."""

import functools

import numpy as np

from l3_jax.shapes.captions import ANY, NOUN_CHANCES, NOUNS, RELATIONS, count_witnesses
from l3_jax.shapes.generator import CAPTIONS
from l3_jax.shapes.geometry import SHAPES
from l3_jax.shapes.rendering import COLOURS, Entities


def match_probability(scenes: Entities) -> float:
    """Gives the chance that the last scene was drawn for the caption of the others.

    A caption makes a scene more likely in proportion to the pairs that bear it out, divided by the
    chance that a random pair would. The prior knows how captions are drawn, but not which were.
    """
    rarity = np.where(NOUNS == ANY, 1, [len(COLOURS), len(SHAPES)]).prod(1)
    witnesses = [count_witnesses(scenes.select(index)) for index in range(len(scenes.shape))]
    *examples, query = np.array(witnesses) * rarity[:, None, None] * rarity
    posterior = _prior() * np.prod(examples, 0)
    same, other = np.average(query, weights=posterior), np.average(query, weights=_prior())
    return float(same / (same + other))


@functools.cache
def _prior() -> np.ndarray:
    """Each caption's chance of being among the distinct ones that the data set has."""
    chances = np.einsum("a,r,b->arb", NOUN_CHANCES, [1 / len(RELATIONS)] * 4, NOUN_CHANCES)
    draws = float(CAPTIONS)
    while (included := 1 - (1 - chances) ** draws).sum() < CAPTIONS:
        draws *= 1.01
    return included
