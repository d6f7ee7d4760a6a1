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
