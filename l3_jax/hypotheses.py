"""Concept learning as a search over descriptions. Nothing here knows of any task."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PyTree

Proposer = Callable[[Any, Any, Array, Array], tuple[PyTree, Array]]
Interpreter = Callable[[Any, Any, Any, Array], Array]


class Hypotheses(NamedTuple):
    """Descriptions, best first along the leading axis. One drawn twice is listed twice."""

    descriptions: PyTree
    scores: Float[Array, " hypotheses"]
    log_probs: Float[Array, " hypotheses"]


@functools.partial(
    jax.jit, static_argnames=("proposer", "interpreter", "num_hypotheses", "chunk_size")
)
def search(
    proposer: Proposer,
    interpreter: Interpreter,
    params: PyTree,
    examples: PyTree,
    key: Array,
    num_hypotheses: int,
    *,
    prior_weight: float = 0.0,
    chunk_size: int | None = None,
) -> Hypotheses:
    """Draws descriptions from q(w | examples) and ranks them by how well they explain the examples.

    This approximates argmin_w sum_j L(f(x_j; w), y_j), equation 5 of Andreas et al. (2018).

    Args:
      proposer: `(params, examples, key, greedy) -> (description, log q)` draws one description, any
        pytree of arrays. `greedy` is a traced boolean, true for the first draw alone.
      interpreter: `(params, description, examples, key) -> score`, a scalar, higher for better.
      params: handed to both functions.
      examples: one task's examples, handed to both. Work that depends on neither the key nor the
        description is done once for each chunk, not for each hypothesis.
      key: a random key.
      num_hypotheses: how many descriptions to draw.
      prior_weight: the ranking is by `score + prior_weight * log q`. Ties go to the higher log q,
        and a NaN ranks last.
      chunk_size: bounds memory by handling this many hypotheses at a time; by default, all at once.
    """
    chex.assert_scalar_positive(num_hypotheses)

    def draw_and_score(index: Array) -> Hypotheses:
        draw_key, score_key = jax.random.split(jax.random.fold_in(key, index))
        description, log_prob = proposer(params, examples, draw_key, index == 0)
        score = interpreter(params, description, examples, score_key)
        chex.assert_rank([jnp.asarray(score), jnp.asarray(log_prob)], 0)
        return Hypotheses(description, score, log_prob)

    indices = jnp.arange(num_hypotheses)
    if chunk_size is None or chunk_size >= num_hypotheses:
        drawn = jax.vmap(draw_and_score)(indices)
    else:
        drawn = jax.lax.map(draw_and_score, indices, batch_size=chunk_size)
    prior = jnp.where(prior_weight == 0, 0.0, prior_weight * drawn.log_probs)  # log q may be -inf
    order = jnp.lexsort((-drawn.log_probs, -(drawn.scores + prior)))
    return jax.tree.map(lambda leaf: leaf[order], drawn)
