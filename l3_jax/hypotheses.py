"""Concept learning as a search over descriptions. Nothing here knows of any task."""

from collections.abc import Callable
from typing import Any, NamedTuple

import chex
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PyTree

Proposer = Callable[[Any, Any, Array, Array], tuple[PyTree, Array]]
Interpreter = Callable[[Any, Any, Any, Array], Array]


class Hypotheses(NamedTuple):
    """Holds descriptions, best first along the leading axis. One drawn twice is listed twice.

    Attributes:
      descriptions: the proposer's pytree, with a leading axis [hypotheses] on each array.
      scores: [hypotheses], the interpreter's, without the prior.
      log_probs: [hypotheses], log q(description | examples).
    """

    descriptions: PyTree
    scores: Float[Array, " hypotheses"]
    log_probs: Float[Array, " hypotheses"]


@jax.jit(static_argnames=("proposer", "interpreter", "num_hypotheses", "chunk_size"))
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
    suggestions: PyTree | None = None,
    suggestion_log_probs: Float[Array, " suggestions"] | None = None,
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
      num_hypotheses: how many descriptions to draw. With suggestions, it may be 0.
      prior_weight: the ranking is by `score + prior_weight * log q`. Ties go to the higher log q,
        and a NaN ranks last.
      chunk_size: bounds memory by handling this many hypotheses at a time; by default, all at once.
      suggestions: descriptions from outside, such as a user's list, to be scored and ranked beside
        the drawn ones. Each array is shaped as the proposer's, with a leading axis [suggestions].
      suggestion_log_probs: [suggestions], their log q. By default it is 0, so that the prior never
        counts against a suggestion.

    Returns:
      All the descriptions, drawn and suggested, best first, with their scores and log q.
    """
    num_suggestions = 0 if suggestions is None else len(jax.tree.leaves(suggestions)[0])
    chex.assert_scalar_non_negative(num_hypotheses)
    chex.assert_scalar_positive(num_hypotheses + num_suggestions)

    def draw_and_score(index: Array) -> Hypotheses:
        draw_key, score_key = jax.random.split(jax.random.fold_in(key, index))
        description, log_prob = proposer(params, examples, draw_key, index == 0)
        score = interpreter(params, description, examples, score_key)
        chex.assert_rank([jnp.asarray(score), jnp.asarray(log_prob)], 0)
        return Hypotheses(description, score, log_prob)

    def score_suggestion(index: Array) -> Hypotheses:
        description = jax.tree.map(lambda leaf: leaf[index], suggestions)
        score_key = jax.random.fold_in(key, num_hypotheses + index)
        log_prob: Any = 0.0 if suggestion_log_probs is None else suggestion_log_probs[index]
        score = interpreter(params, description, examples, score_key)
        return Hypotheses(description, score, log_prob)

    def in_chunks(function: Callable[[Array], Hypotheses], count: int) -> Hypotheses:
        if chunk_size is None or chunk_size >= count:
            return jax.vmap(function)(jnp.arange(count))
        return jax.lax.map(function, jnp.arange(count), batch_size=chunk_size)

    found = in_chunks(draw_and_score, num_hypotheses)
    if num_suggestions:
        if suggestion_log_probs is not None:
            chex.assert_shape(suggestion_log_probs, (num_suggestions,))
        suggested = in_chunks(score_suggestion, num_suggestions)
        found = jax.tree.map(lambda *leaves: jnp.concatenate(leaves), found, suggested)
    return rank(found, prior_weight)


def rank(found: Hypotheses, prior_weight: float = 0.0) -> Hypotheses:
    """Sorts hypotheses by `score + prior_weight * log q`, best first, and then by log q."""
    prior = jnp.where(prior_weight == 0, 0.0, prior_weight * found.log_probs)  # log q may be -inf
    order = jnp.lexsort((-found.log_probs, -(found.scores + prior)))
    return jax.tree.map(lambda leaf: leaf[order], found)
