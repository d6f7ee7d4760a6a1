"""Concept learning as a search over descriptions. Nothing here knows of any task."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from etils import epy
from jaxtyping import Array, Float, PyTree

with epy.lazy_imports():  # a search whose trace is cached needs none of it
    import chex

Proposer = Callable[[Any, Any, Array, Array], tuple[PyTree, Array]]
Interpreter = Callable[[Any, Any, Any, Array], Array]
_FEWEST_AT_ONCE, _MOST_ROUNDS = 8, 8  # where only distinct descriptions are scored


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


@jax.jit(static_argnames=("proposer", "interpreter", "num_hypotheses", "chunk_size", "score_once"))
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
    score_once: bool = False,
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
      score_once: a description that is drawn several times is scored once, with one of their keys.
        That pays on a CPU, if the interpreter costs more than the proposer.

    Returns:
      All the descriptions, drawn and suggested, best first, with their scores and log q.
    """
    num_suggestions = 0 if suggestions is None else len(jax.tree.leaves(suggestions)[0])
    chex.assert_scalar_non_negative(num_hypotheses)
    chex.assert_scalar_positive(num_hypotheses + num_suggestions)

    def keys_of(index: Array) -> Array:
        return jax.random.split(jax.random.fold_in(key, index))

    def draw(index: Array) -> Hypotheses:
        description, log_prob = proposer(params, examples, keys_of(index)[0], index == 0)
        chex.assert_rank(jnp.asarray(log_prob), 0)
        return Hypotheses(description, jnp.zeros(()), log_prob)

    def score_draw(description: PyTree, index: Array) -> Array:
        score = interpreter(params, description, examples, keys_of(index)[1])
        chex.assert_rank(jnp.asarray(score), 0)
        return score

    def draw_and_score(index: Array) -> Hypotheses:
        drawn = draw(index)
        return drawn._replace(scores=score_draw(drawn.descriptions, index))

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

    if score_once and num_hypotheses > _FEWEST_AT_ONCE:
        at_once = max(_FEWEST_AT_ONCE, num_hypotheses // _MOST_ROUNDS)
        drawn = in_chunks(draw, num_hypotheses)
        found = _score_distinct(score_draw, drawn, min(at_once, chunk_size or at_once))
    else:
        found = in_chunks(draw_and_score, num_hypotheses)
    if num_suggestions:
        if suggestion_log_probs is not None:
            chex.assert_shape(suggestion_log_probs, (num_suggestions,))
        suggested = in_chunks(score_suggestion, num_suggestions)
        found = jax.tree.map(lambda *leaves: jnp.concatenate(leaves), found, suggested)
    return rank(found, prior_weight)


def _score_distinct(
    score: Callable[[PyTree, Array], Array], drawn: Hypotheses, at_once: int
) -> Hypotheses:
    """Scores `at_once` distinct descriptions in each round of a loop, until none is left."""
    count = len(drawn.log_probs)
    # Equal descriptions have equal log q, so this makes them neighbours. Any that a tie with
    # another description parts are only scored twice.
    order = jnp.argsort(drawn.log_probs)
    differs = [
        (leaf[order[1:]] != leaf[order[:-1]]).reshape(count - 1, -1).any(1)
        for leaf in jax.tree.leaves(drawn.descriptions)
    ]
    is_new = jnp.pad(jnp.stack(differs).any(0), (1, 0), constant_values=True)
    numbers = jnp.cumsum(is_new) - 1  # of each sorted draw's description, among the distinct
    distinct = jnp.zeros(count + -count % at_once, int).at[numbers].max(order).reshape(-1, at_once)

    def score_at(indices: Array) -> Array:
        return jax.vmap(score)(
            jax.tree.map(lambda leaf: leaf[indices], drawn.descriptions), indices
        )

    def score_round(number: Array, scores: Array) -> Array:
        return scores.at[number].set(score_at(distinct[number]).astype(scores.dtype))

    rounds = numbers[-1] // at_once + 1
    scores = jax.lax.fori_loop(0, rounds, score_round, jnp.zeros(distinct.shape)).ravel()
    return drawn._replace(scores=jnp.zeros(count).at[order].set(scores[numbers]))


def rank(found: Hypotheses, prior_weight: float = 0.0) -> Hypotheses:
    """Sorts hypotheses by `score + prior_weight * log q`, best first, and then by log q."""
    prior = jnp.where(prior_weight == 0, 0.0, prior_weight * found.log_probs)  # log q may be -inf
    order = jnp.lexsort((-found.log_probs, -(found.scores + prior)))
    return jax.tree.map(lambda leaf: leaf[order], found)
