"""The beam, against sums over every order of merges."""

import collections
import functools
import itertools

import jax
import numpy as np
import pytest

from tests.tree_jax.helpers import close, embeddings, random_like
from tree_jax import Classifier, Composer, Frame, Parser
from tree_jax.trees import spans

PARSER = Parser(4)
search = jax.jit(functools.partial(PARSER.apply, method="search"), static_argnums=3)


def every_order(length, padded):
    padding = range(length - 1, padded - 1)
    return np.array(
        [[*order, *padding] for order in itertools.permutations(range(length - 1))], int
    )


def enumerated(params, x, length):
    """Each tree's probability, by the direct algorithm."""
    orders = every_order(length, len(x))
    inputs = np.tile(x, (len(orders), 1, 1)), np.full(len(orders), length)
    replay = jax.jit(functools.partial(Parser(4, quadratic=True).apply, method="replay"))
    chances = collections.Counter()
    for order, log_prob in zip(orders, replay(params, *inputs, orders).log_prob, strict=True):
        chances[frozenset(spans(order, length))] += np.exp(float(log_prob))
    return chances


def found_in(orders, log_probs, length):
    pairs = zip(np.array(orders), np.array(log_probs), strict=True)
    return [(frozenset(spans(order, length)), np.exp(p)) for order, p in pairs if p > -np.inf]


@pytest.mark.parametrize(("length", "trees"), [(1, 1), (2, 1), (4, 5), (6, 42)])
def test_a_wide_beam_is_exact_and_a_narrow_one_gives_lower_bounds(length, trees):
    for seed in range(3):
        x = embeddings(7, seed=seed)
        params = random_like(PARSER.init, x, 1, seed=seed, scale=1.5)
        true = enumerated(params, x, length)
        wide = found_in(*search(params, x, length, 64), length)
        assert len(wide) == len(true) == trees
        close([chance for _, chance in wide], sorted(true.values(), reverse=True))
        close([chance for _, chance in wide], [true[tree] for tree, _ in wide])

        narrow = found_in(*search(params, x, length, 3), length)
        assert 1 <= len(dict(narrow)) == len(narrow) <= 3
        assert all(chance <= true[tree] + 1e-5 for tree, chance in narrow)


def test_one_place_gives_the_greedy_order_with_its_probability():
    x, lengths = embeddings(6, 20), np.array([20, 19, 9, 3, 2, 1])
    params = random_like(PARSER.init, x, lengths)
    beam, greedy = search(params, x, lengths, 1), PARSER.apply(params, x, lengths)
    np.testing.assert_array_equal(beam.orders[:, 0], greedy)
    close(beam.log_probs[:, 0], PARSER.apply(params, x, lengths, greedy, method="replay").log_prob)


def test_a_lone_token_and_a_size_of_nothing():
    x = embeddings(1)
    params = random_like(PARSER.init, x, 1)
    assert search(params, x, 1, 2).log_probs.tolist() == [0, -np.inf]
    with pytest.raises(ValueError, match="at least 1"):
        search(params, x, 1, 0)


@pytest.mark.parametrize("texts", [1, 2])
def test_the_answer_is_the_mean_over_all_trees(texts):
    model = Classifier(PARSER, Composer(4, "bilinear"), Frame(5, 3, texts=texts))
    params = random_like(model.init)
    tokens, lengths = np.array([[1, 2, 3, 4], [4, 2, 1, 0]]), np.array([4, 3])
    orders = np.array(list(itertools.product(every_order(4, 4), every_order(3, 4))))
    if texts == 1:
        tokens, lengths, orders = tokens[0], lengths[0], every_order(4, 4)
    repeated = [np.stack([array] * len(orders)) for array in (tokens, lengths)]
    chances = np.exp(jax.jit(model.replay)(params, *repeated, orders).log_prob)
    logits, _ = jax.jit(model.logits)(params, *repeated, orders)
    found = jax.jit(model.search, static_argnums=3)(params, tokens[None], lengths[None], 8)
    close(found.probabilities[0], chances @ jax.nn.softmax(logits))
    assert np.ptp(jax.nn.softmax(logits), 0).max() > 0.01  # the trees do disagree
