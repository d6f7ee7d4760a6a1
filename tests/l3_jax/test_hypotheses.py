import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax import search

PRIOR = jnp.array([0.1, 0.2, 0.3, 0.4])


def propose(params, examples, key, greedy):
    index = jnp.where(greedy, PRIOR.argmax(), jax.random.choice(key, 4, p=PRIOR))
    return {"index": index}, jnp.log(PRIOR[index])


def interpret(params, description, examples, key):
    return params * examples[description["index"]]


def ranking(scores, **options):
    found = search(propose, interpret, 1.0, jnp.array(scores), jax.random.key(0), 200, **options)
    return list(dict.fromkeys(found.descriptions["index"].tolist()))


def test_ranks_by_score():
    assert ranking([3.0, 1.0, 2.0, 0.0]) == [0, 2, 1, 3]


def test_ties_go_to_the_likelier_description():
    assert ranking([1.0, 1.0, 1.0, 0.0]) == [2, 1, 0, 3]


def test_prior_weight_trades_score_for_probability():
    # 1 + log 0.1 = -1.30, which lies between log 0.2 = -1.61 and log 0.3 = -1.20.
    assert ranking([1.0, 0.0, 0.0, 0.0], prior_weight=1.0) == [3, 2, 0, 1]


def test_nan_ranks_last():
    assert ranking([0.0, jnp.nan, -jnp.inf, 1.0]) == [3, 0, 2, 1]


def test_one_hypothesis_is_the_greedy_one():
    for seed in range(8):
        found = search(propose, interpret, 2.0, jnp.arange(4.0), jax.random.key(seed), 1)
        assert found.descriptions["index"].tolist() == [3]
        assert found.scores.tolist() == [6.0]
        np.testing.assert_allclose(found.log_probs, np.log([0.4]), rtol=1e-5)


def test_chunks_change_nothing():
    arguments = (propose, interpret, 1.0, jnp.arange(4.0), jax.random.key(1), 23)
    jax.tree.map(np.testing.assert_allclose, search(*arguments), search(*arguments, chunk_size=5))


def test_each_hypothesis_is_scored_with_a_key_of_its_own():
    def noisy(params, description, examples, key):
        return jax.random.uniform(key)

    assert len(set(search(propose, noisy, None, None, jax.random.key(0), 9).scores.tolist())) == 9


def test_needs_a_hypothesis():
    with pytest.raises(AssertionError):
        search(propose, interpret, 1.0, jnp.arange(4.0), jax.random.key(0), 0)


def always_first(params, examples, key, greedy):
    return {"index": jnp.array(0)}, jnp.array(-1.0)


def with_suggestions(draws, **options):
    scores, suggestions = jnp.array([1.0, 3.0, 0.0, 1.0]), {"index": jnp.array([2, 3, 1])}
    options["suggestions"] = suggestions
    return search(always_first, interpret, 1.0, scores, jax.random.key(0), draws, **options)


@pytest.mark.parametrize("chunk_size", [None, 2])
def test_suggestions_are_ranked_beside_the_draws(chunk_size):
    found = with_suggestions(2, chunk_size=chunk_size)
    assert found.descriptions["index"].tolist() == [1, 3, 0, 0, 2]
    assert found.scores.tolist() == [3, 1, 1, 1, 0]
    assert found.log_probs.tolist() == [0, 0, -1, -1, 0]


def test_a_suggestions_log_probability_counts_as_a_draws_does():
    found = with_suggestions(1, suggestion_log_probs=jnp.array([-0.5, -2, -9]), prior_weight=1.0)
    assert found.descriptions["index"].tolist() == [0, 2, 3, 1]  # 0, -0.5, -1 and -6


def test_suggestions_can_be_ranked_alone():
    assert with_suggestions(0).descriptions["index"].tolist() == [1, 3, 2]


@pytest.mark.parametrize(("kinds", "most_calls"), [(3, 8), (1000, 40)])
def test_scoring_each_description_once_changes_no_result(kinds, most_calls):
    calls = []

    def draw(params, examples, key, greedy):
        word = jax.random.randint(key, (), 0, kinds)
        return {"word": word}, -1.0 * word

    def judge(params, description, examples, key):
        jax.debug.callback(calls.append, description["word"])
        return jnp.cos(1.0 * description["word"])

    plain = search(draw, judge, None, None, jax.random.key(0), 37)
    jax.effects_barrier()
    calls.clear()
    once = search(draw, judge, None, None, jax.random.key(0), 37, score_once=True)
    jax.effects_barrier()
    jax.tree.map(np.testing.assert_allclose, once, plain)
    assert len(calls) == most_calls
