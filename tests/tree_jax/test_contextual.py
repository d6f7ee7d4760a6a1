"""Features in place of tokens, tuned layers, and answers at every node."""

import jax
import numpy as np
import pytest

from pretrained_jax.bert import Architecture
from tree_jax import Classifier, Composer, Parser, RivalClassifier, drawing
from tree_jax.contextual import FeatureFrame
from tree_jax.rivals import DistanceTree, MeanPool
from tree_jax.rivals.distance import order_by_distance

SIZES = Architecture(0, 0, 0, 0, layers=1, width=4, heads=2, hidden=6, epsilon=1e-5)


def random_like(tree, seed=0):
    rng = np.random.default_rng(seed)
    return jax.tree.map(lambda leaf: rng.normal(0, 0.5, leaf.shape).astype("f"), tree)


def model_of(**fields):
    model = Classifier(Parser(3), Composer(5), FeatureFrame(1, 2, vector_size=4, **fields))
    return model, random_like(jax.eval_shape(model.init, jax.random.key(0)))


@pytest.mark.long
def test_a_nodes_answer_is_that_of_its_phrase_alone():
    model, params = model_of()
    features = random_like(np.zeros((4, 4)))
    nodes = jax.jit(model.predict_nodes)(params, features, 3, np.array([1, 0, 2]))
    logits = jax.jit(lambda *given: model.logits(params, *given)[0])
    for node, first, length, order in (2, 2, 1, [0, 1]), (4, 1, 2, [0, 1]), (5, 0, 3, [1, 0]):
        alone = logits(np.roll(features, -first, 0), length, np.array([*order, 2]))
        np.testing.assert_allclose(nodes[node], jax.nn.softmax(alone), atol=1e-5)


@pytest.mark.parametrize("together", [False, True])
def test_tuned_layers_serve_the_composer_alone_and_ignore_padding(together):
    model, params = model_of(texts=2, sizes=SIZES, tuned_layers=1, together=together)
    embed = jax.jit(lambda half, x: model.frame.embed(params, half, x, None), static_argnums=0)
    pair = random_like(np.zeros((2, 3, 4)))
    np.testing.assert_array_equal(embed("parser", pair), pair)
    found = embed("composer", pair)
    padded = embed("composer", np.pad(pair, ((0, 0), (0, 2), (0, 0))))
    np.testing.assert_allclose(padded[:, :3], found, atol=1e-5)
    with_other_second = embed("composer", pair * np.float32([1, -1])[:, None, None])
    assert np.allclose(with_other_second[0], found[0], atol=1e-5) != together


def test_mean_pooling_averages_the_real_leaves():
    model = RivalClassifier(MeanPool(3), FeatureFrame(1, 2, vector_size=4))
    params = random_like(jax.eval_shape(model.init, jax.random.key(0)))
    features, linear = random_like(np.zeros((5, 4))), params["composer"]["layer"]["leaf"]["linear"]
    found = model.encode(params, features, 2)
    expected = np.tanh(features[:2] @ linear["kernel"] + linear["bias"]).mean(0)
    np.testing.assert_allclose(found.vector, expected, atol=1e-6)
    assert found.order is None


def at_angles(*degrees):
    return np.float32([[np.cos(angle), np.sin(angle)] for angle in np.radians(degrees)])


@pytest.mark.parametrize(("lean", "order"), [(0, [0, 2, 1]), (1, [2, 0, 1]), (3, [2, 1, 0])])
def test_alike_neighbours_merge_first_unless_the_lean_outweighs_that(lean, order):
    # The distances are 0, 1 and 0.5, which is 0, 2.45 and 1.22 standard deviations.
    vectors = np.pad(at_angles(0, 0, 90, 150) * np.float32([[1], [7], [2], [1]]), ((0, 2), (0, 0)))
    assert order_by_distance(vectors, 4, lean).tolist() == [*order, 3, 4]


def test_a_tree_by_distance_ignores_a_gold_one():
    model = RivalClassifier(DistanceTree(3), FeatureFrame(1, 2, vector_size=2))
    params = random_like(jax.eval_shape(model.init, jax.random.key(0)))
    found = jax.jit(model.encode)(params, at_angles(0, 0, 90, 150), 4, np.arange(3))
    assert found.order.tolist() == [2, 0, 1]


def test_an_outline_has_a_line_for_each_node():
    notes = {(0, 0): "no", (1, 1): "-", (2, 2): "no", (1, 2): "no", (0, 2): "yes"}
    assert drawing.as_outline(["not", "so", "bad"], [1, 0], notes).splitlines() == [
        "yes  not so bad",
        " no  ├ not",
        " no  └ so bad",
        "  -    ├ so",
        " no    └ bad",
    ]
