"""From concepts and queries to probabilities.

A query gets two signals for each concept: one from the words, and one from the examples. Learned
weights combine them. To *match* is to judge one concept alone; to *sort* is to choose among some.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Bool, Float, Int

from l3_jax.photos.naming import SHARPNESS
from l3_jax.photos.vocabulary import Space
from pretrained_jax.siglip import unit

# Whether each method heeds the words' signal, and the examples'.
METHODS = {"l3": (1.0, 0.0), "meta": (0.0, 1.0), "both": (1.0, 1.0)}
# Each signal is divided by about its deviation, so that their weights can be compared.
_MATCHING_SPREADS, _SORTING_SPREADS = (0.04, 0.08), (0.1, 0.2)
_MOST_ALIKE = (
    0.8  # a cosine. Shots of one moment are closer, and would rule out every other picture
)
_LEAD_OF_A_KIND = 0.045  # in cosine: "poodle" fits a poodle about so much better than "dog" does
_QUERIES_AT_ONCE = 256  # since each meets the whole vocabulary
Weights = Mapping[str, Mapping[str, Array]]  # by "matching" or "sorting", and then by method


class Concepts(NamedTuple):
    """Holds what is known of some concepts.

    Attributes:
      described: [classes, width], the vectors of their descriptions.
      kinds: [classes, terms], which terms name a kind of what is described.
      means: [classes, width], of their examples' vectors.
      counts: [classes], of their examples.
    """

    described: Float[np.ndarray, "classes width"]
    kinds: Bool[np.ndarray, "classes terms"]
    means: Float[np.ndarray, "classes width"]
    counts: Int[np.ndarray, " classes"]


def summarise(
    described: Sequence[np.ndarray], kinds: np.ndarray, examples: Sequence[np.ndarray]
) -> Concepts:
    """Takes each class's description as a vector, and its examples as [examples, width]."""
    counts = np.array([max(len(shown), 1) for shown in examples], np.float32)
    sums = np.stack([shown.sum(0) for shown in examples])
    return Concepts(np.stack(described), kinds, sums / counts[:, None], counts)


@jax.jit
def matching_signals(
    space: Space, concepts: Concepts, queries: Float[Array, "queries width"]
) -> Float[Array, "queries classes 2"]:
    """Says how well each query fits each concept, with no regard to the other concepts.

    The words must fit the query about as well as the vocabulary's best terms do. Terms for
    kinds of the concept are no rivals, and speak for it. The query must be about as close to the
    examples as they are to each other.
    """
    described, kinds, means, counts = concepts
    between_examples = (counts * jnp.sum(means**2, 1) - 1) / jnp.maximum(counts - 1, 1)
    usual = jnp.where(counts > 1, jnp.minimum(between_examples, _MOST_ALIKE), _MOST_ALIKE)

    def of_query(query: Array) -> Array:
        fits = space.vectors @ query
        weights = jnp.exp(SHARPNESS * (fits - fits.max()))
        of_kinds, of_rivals = (
            fits.max() + jnp.log(among @ weights + 1e-30) / SHARPNESS for among in (kinds, ~kinds)
        )
        by_words = jnp.maximum(described @ query, of_kinds - _LEAD_OF_A_KIND) - of_rivals
        return jnp.stack([by_words, means @ query - usual], -1)

    return jax.lax.map(of_query, queries, batch_size=_QUERIES_AT_ONCE) / jnp.array(
        _MATCHING_SPREADS
    )


@jax.jit
def sorting_signals(
    space: Space, concepts: Concepts, queries: Float[Array, "queries width"]
) -> Float[Array, "queries classes 2"]:
    """Gives each query's cosine with each concept, less what all the concepts have in common.

    That common part is the mean of all classes' examples, which tells nothing of any one class.
    """
    centre = concepts.means.mean(0)
    described = unit((concepts.described - space.mean) @ space.metric)
    by_words = unit((queries - centre) @ space.metric) @ unit(described - described.mean(0)).T
    by_examples = unit(queries - centre) @ unit(concepts.means - centre).T
    return jnp.stack([by_words, by_examples], -1) / jnp.array(_SORTING_SPREADS)


def setting_of(counts: np.ndarray) -> Float[np.ndarray, " 3"]:
    """What the weights depend on: a constant, how few examples there are, and how few classes."""
    return np.array([1, np.mean(1 / counts), 1 / len(counts)], np.float32)


def initial_weights() -> Weights:
    """For each method, rows for the words, the examples and a bias; a column for each setting."""
    return {job: {name: jnp.zeros((3, 3)) for name in METHODS} for job in ("matching", "sorting")}


def slopes_and_bias(
    weights: Weights, job: str, method: str, setting: Array | np.ndarray
) -> tuple[Array, Array]:
    """The weights of the two signals, and the bias, for "matching" or "sorting" by a method."""
    if (job, method) == ("matching", "l3"):  # so a description means the same with no example
        setting = setting * jnp.array([1, 0, 0])
    values = weights[job][method] @ setting
    return jnp.exp(values[:2]) * jnp.array(METHODS[method]), values[2]


def logits(
    weights: Weights,
    job: str,
    method: str,
    setting: Array | np.ndarray,
    signals: Array | np.ndarray,
) -> Array:
    """Combines signals, whose last axis holds the two, into log-odds."""
    slopes, bias = slopes_and_bias(weights, job, method, setting)
    return jnp.dot(signals, slopes) + bias


class Lesson(NamedTuple):
    """Holds one query of a training episode.

    Attributes:
      sorting: [most classes, 2], its signals. Its own class comes first.
      present: [most classes], which of those are classes, and not padding.
      matching: [2, 2], its signals for its own class, and for another.
      sorting_setting, matching_setting: as `setting_of` gives them.
    """

    sorting: Float[np.ndarray, "classes 2"]
    present: Bool[np.ndarray, " classes"]
    matching: Float[np.ndarray, "2 2"]
    sorting_setting: Float[np.ndarray, " 3"]
    matching_setting: Float[np.ndarray, " 3"]


def lesson_losses(weights: Weights, lesson: Lesson) -> dict[str, Array]:
    """Gives every method's cross-entropy at both jobs. Half of the queries to match do match."""
    losses = {}
    for method in METHODS:
        sorting = logits(weights, "sorting", method, lesson.sorting_setting, lesson.sorting)
        losses[f"sorting_{method}"] = -jax.nn.log_softmax(sorting, where=lesson.present)[0]
        matching = logits(weights, "matching", method, lesson.matching_setting, lesson.matching)
        errors = optax.sigmoid_binary_cross_entropy(matching, jnp.array([1, 0]))
        losses[f"matching_{method}"] = errors.mean()
    return losses
