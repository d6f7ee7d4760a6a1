"""Trees as tables, a user's own cell, and what is refused outside `jit`."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.tree_jax.helpers import KEY, close, embeddings, random_like
from tests.tree_jax.paths import PATHS, taking
from tree_jax import Composer, Parser, from_nested, structure_of, trees
from tree_jax.rivals import FixedTree

X, LENGTHS = embeddings(3, 5), np.array([5, 3, 1])
ORDERS = np.array([[2, 0, 3, 1], [1, 0, 2, 3], [0, 1, 2, 3]])


class Product(nn.Module):
    """No linear map of the two children side by side gives this."""

    @nn.compact
    def __call__(self, left, right):
        return jnp.tanh(nn.Dense(left.shape[-1])(left * jnp.sin(right)) + left)


def test_a_padded_tree_worked_out_on_paper():
    _, order = from_nested(("a", ("b", "c")), size=4)
    found = jax.jit(structure_of)(order, 3)
    assert found.children.tolist() == [[0, 0], [1, 1], [2, 2], [3, 3], [1, 2], [0, 4], [6, 6]]
    assert found.spans.tolist() == [[0, 1], [1, 2], [2, 3], [0, 0], [1, 3], [0, 3], [0, 0]]
    assert found.mask.tolist() == [True, True, True, False, True, True, False]
    assert found.root == 5
    assert structure_of(np.zeros(0, int), 1).spans.tolist() == [[0, 1]]


def test_spans_are_those_of_folding_each_tree():
    rng, n = np.random.default_rng(0), 9
    lengths = rng.integers(1, n + 1, (4, 10))
    orders = np.array([[*rng.permutation(k - 1), *range(k - 1, n - 1)] for k in lengths.ravel()])
    found = jax.tree.map(
        lambda array: np.reshape(array, (40, *array.shape[2:])),
        structure_of(orders.reshape(4, 10, -1), lengths),
    )
    for order, length, children, spans, mask, root in zip(
        orders, lengths.flat, *found, strict=True
    ):
        expected = [[first, last + 1] for first, last in trees.merged_spans(order, length)]
        assert spans[n:][mask[n:]].tolist() == expected
        assert spans[root].tolist() == [0, length]
        assert (spans[children[:, 0], 0] == spans[:, 0]).all()
        assert (spans[children[:, 1], 1] == spans[:, 1]).all()


def test_the_last_node_is_the_root_of_a_padded_row_too():
    composer = Composer(4)
    params = random_like(composer.init, X, LENGTHS, ORDERS)
    nodes = composer.apply(params, X, LENGTHS, ORDERS, method="nodes")
    roots = composer.apply(params, X, LENGTHS, ORDERS)
    close(nodes[:, -1], roots)
    close(nodes[np.arange(3), structure_of(ORDERS, LENGTHS).root], roots)


@pytest.mark.parametrize("path", PATHS)
def test_a_cell_of_ones_own_gives_what_the_direct_algorithm_gives(path):
    params = random_like(Parser(4, Product()).init, X, LENGTHS)
    of_composer = random_like(Composer(4, Product()).init, X, LENGTHS, ORDERS)

    def results(quadratic):
        parser, composer = (
            layer(4, Product(), quadratic=quadratic) for layer in (Parser, Composer)
        )

        def total(params, of_composer):
            replayed = parser.apply(params, X, LENGTHS, ORDERS, method="replay")
            return sum(replayed).sum() + composer.apply(of_composer, X, LENGTHS, ORDERS).sum()

        return parser.apply(params, X, LENGTHS), jax.value_and_grad(total, (0, 1))(
            params, of_composer
        )

    with taking(path):
        fast, direct = (jax.jit(results, static_argnums=0)(slow) for slow in (False, True))
    jax.tree.map(close, fast, direct)
    assert np.any(fast[1][1][0]["params"]["cell"]["Dense_0"]["kernel"])


def test_a_cell_made_inside_a_users_module_is_shared_with_it():
    class Model(nn.Module):
        @nn.compact
        def __call__(self, x):
            cell = Product(name="shared")
            orders = Parser(4, cell)(x, LENGTHS)
            return Composer(4, cell)(x, LENGTHS, orders)

    roots, variables = jax.eval_shape(Model().init_with_output, KEY, X)
    assert roots.shape == (3, 4) and "shared" in variables["params"]


def test_a_cell_that_changes_a_nodes_size_is_refused():
    class Wider(nn.Module):
        def __call__(self, left, right):
            return jnp.concatenate([left, right], -1)

    with pytest.raises(ValueError, match="the cell makes"):
        jax.eval_shape(Parser(4, Wider()).init, KEY, X, LENGTHS)


@pytest.mark.parametrize(
    ("order", "length", "message"),
    [
        ([0, 0, 1, 2], 5, "no tree"),
        ([1, 0, 0, 0], 3, "no tree"),
        ([2, 0, 1, 3], 3, "no tree"),
        ([0, 1, 2, 4], 5, "no tree"),
        ([0, 1, 2, 3], 6, "padded to 5"),
        ([0, 1, 2, 3], -1, "padded to 5"),
    ],
)
def test_a_bad_order_or_length_is_refused(order, length, message):
    order, x = np.array(order), X[0]
    parser, composer, fixed = Parser(4), Composer(4), FixedTree(4, kind="gold")
    calls = [
        lambda: structure_of(order, length),
        lambda: parser.apply(random_like(parser.init, x, 5), x, length, order, method="replay"),
        lambda: composer.apply(random_like(composer.init, x, 5, order), x, length, order),
        lambda: fixed.apply(random_like(fixed.init, x, 5, None, order), x, length, None, order),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=message):
            call()
