import collections
import itertools

import jax
import jax.numpy as jnp
import numpy as np

from l3_jax.recurrent import GRU, Decoder

RNG = np.random.default_rng(0)
WEIGHTS = [RNG.normal(size=shape) for shape in [(3, 6), (6,), (2, 4), (2, 2)]]
CELL = GRU(*map(jnp.asarray, WEIGHTS))
TABLE, OUTPUT = jnp.asarray(RNG.normal(size=(3, 3))), jnp.asarray(RNG.normal(size=(2, 3)))
DECODER = Decoder(
    CELL,
    jnp.array([0.5, -0.5]),
    lambda token: TABLE[token],
    lambda h: jax.nn.log_softmax(h @ OUTPUT),
)


def test_the_cell_resets_before_the_product():
    inputs = np.random.default_rng(1).normal(size=(4, 3))
    kernel, bias, gates, candidate = WEIGHTS
    state = np.zeros(2)
    for x in inputs[:3]:
        reset, update = np.split(
            1 / (1 + np.exp(-(x @ kernel[:, :4] + state @ gates + bias[:4]))), 2
        )
        new = np.tanh(x @ kernel[:, 4:] + (reset * state) @ candidate + bias[4:])
        state = update * state + (1 - update) * new

    inputs = jnp.asarray(inputs)
    np.testing.assert_allclose(CELL.states(inputs, jnp.arange(4) < 3)[-1], state, atol=1e-5)
    np.testing.assert_allclose(CELL.encode(inputs, jnp.arange(4) < 3), state, atol=1e-5)
    np.testing.assert_allclose(CELL.last_state(inputs, 3, jnp.zeros(2)), state, atol=1e-5)


def test_samples_follow_the_probabilities():
    keys = jax.random.split(jax.random.key(0), 20_000)
    tokens, log_probs = jax.vmap(lambda key: DECODER.sample(key, False, 4))(keys)
    rows = list(map(tuple, tokens.tolist()))
    counts = collections.Counter(rows)
    for row in [(0, 0, 0, 0), (1, 0, 0, 0), (2, 0, 0, 0), (2, 1, 0, 0)]:
        expected = DECODER.log_prob(jnp.array(row))
        assert abs(counts[row] / len(rows) - np.exp(expected)) < 0.01
        np.testing.assert_allclose(log_probs[rows.index(row)], expected, atol=1e-5)


def test_a_temperature_flattens_the_draws_and_leaves_their_log_probabilities():
    chances = jnp.array([0.04, 0.16, 0.64]) / 0.84  # their square roots are as 1 : 2 : 4
    decoder = DECODER._replace(predict=lambda _: jnp.log(chances))
    keys = jax.random.split(jax.random.key(0), 20_000)
    tokens, log_probs = jax.vmap(lambda key: decoder.sample(key, False, 1, 2.0))(keys)
    np.testing.assert_allclose(np.bincount(tokens[:, 0]) / 20_000, [1 / 7, 2 / 7, 4 / 7], atol=0.01)
    np.testing.assert_allclose(log_probs, np.log(chances[tokens[:, 0]]), atol=1e-5)


def test_judge_agrees_with_log_prob_and_greedy_decoding():
    decoder = DECODER._replace(  # leans toward ending, so that greedy decoding does
        predict=lambda h: jax.nn.log_softmax(h @ OUTPUT + jnp.array([1.0, 0, 0]))
    )
    greedy = decoder.sample(jax.random.key(0), True, 8)[0].tolist()
    rows = [[*row, *[0] * (8 - n)] for n in range(4) for row in itertools.product([1, 2], repeat=n)]
    log_probs, exact = jax.vmap(decoder.judge)(jnp.array(rows))
    np.testing.assert_allclose(log_probs, jax.vmap(decoder.log_prob)(jnp.array(rows)), atol=1e-5)
    assert [row for row, is_exact in zip(rows, exact, strict=True) if is_exact] == [greedy]
