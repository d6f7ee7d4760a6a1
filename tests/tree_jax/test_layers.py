"""The linear algorithm against the direct one, and against sums over every order of merges."""

import collections
import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.tree_jax.helpers import close, embeddings, random_like
from tests.tree_jax.paths import linear_cell, taking
from tree_jax import Composer, Parser, composition, parsing, ppo_loss, reinforce_loss, replaying
from tree_jax.cells import BilinearCell, DeepBilinearCell, GatedCell, TreeLSTMCell
from tree_jax.leaves import Leaves
from tree_jax.planning import plan_tree

KEY = jax.random.key(0)


def everything(cell, quadratic):
    """A function that gives trees, their scores, roots, and the gradients of all three."""
    parser, composer = Parser(4, cell, "affine", quadratic), Composer(4, cell, "affine", quadratic)

    @jax.jit
    def run(seed_key, params, x, lengths):
        greedy = parser.apply(params[0], x, lengths)
        sampled = parser.apply(params[0], x, lengths, seed_key)

        def total(params, x):
            log_prob, entropy = parser.apply(params[0], x, lengths, sampled, method="replay")
            roots = composer.apply(params[1], x, lengths, sampled)
            return (log_prob + 3 * entropy + jnp.sin(roots).sum(-1)).sum(), (
                log_prob,
                entropy,
                roots,
            )

        grads, values = jax.grad(total, (0, 1), has_aux=True)(params, x)
        return greedy, sampled, values, *grads

    def with_seed(seed, x, lengths):
        params = (
            random_like(parser.init, x[0, :1], 1, seed=seed),
            random_like(composer.init, x[0, :1], 1, np.arange(0), seed=seed),
        )
        return run(jax.random.key(seed), params, x, lengths)

    return with_seed


@pytest.mark.parametrize(
    "cell",
    [
        "lstm",
        "bilinear",
        *(pytest.param(cell, marks=pytest.mark.long) for cell in ("gated", "deep_bilinear")),
    ],
)
def test_the_fast_path_equals_the_direct_one(cell):
    fast, direct = everything(cell, False), everything(cell, True)
    lengths = np.array([12, 12, 11, 7, 3, 2, 1, 0])
    for seed in range(8):
        x = embeddings(8, 12, seed=seed)
        ours, theirs = fast(seed, x, lengths), direct(seed, x, lengths)
        np.testing.assert_array_equal(ours[:2], theirs[:2])
        assert (ours[0] != ours[1]).any()
        jax.tree.map(close, ours[2:], theirs[2:])


def test_padding_changes_nothing_and_gradients_are_finite():
    run, lengths = everything("lstm", False), np.array([30, 2, 1, 0])
    x = embeddings(4, 30)
    padded = np.pad(
        x, ((0, 0), (0, 110), (0, 0)), constant_values=np.nan
    )  # over one block of merges
    short, long = run(0, x, lengths), run(0, padded, lengths)
    for order, padded_order in zip(short[:2], long[:2], strict=True):
        np.testing.assert_array_equal(order, padded_order[:, :29])
        assert (padded_order[:, 29:] == np.arange(29, 139)).all()
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(long))
    jax.tree.map(close, short[2:4], long[2:4])
    close(short[4], long[4][:, :30])


def test_one_token_needs_no_padding():
    greedy, _, (log_prob, entropy, roots), *_ = everything("lstm", False)(
        0, embeddings(1, 1), np.array([1])
    )
    assert (greedy.shape, log_prob[0], entropy[0], roots.shape) == ((1, 0), 0, 0, (1, 4))


@pytest.fixture(scope="module")
def enumerated():
    """A parser, and its log-probabilities for all 24 orders over five tokens, padded to six."""
    parser, x = Parser(4), embeddings(6)
    orders = np.array([[*order, 4] for order in itertools.permutations(range(4))])

    def log_probs(params):
        xs = jnp.broadcast_to(x, (24, 6, 3))
        return parser.apply(params, xs, np.full(24, 5), orders, method="replay").log_prob

    return parser, random_like(parser.init, x, 5, scale=1.5), x, orders, jax.jit(log_probs)


def test_probabilities_of_all_orders_sum_to_one_and_samples_follow_them(enumerated):
    parser, params, x, orders, log_probs = enumerated
    chances, count = np.exp(log_probs(params)), 20_000
    assert chances.sum() == pytest.approx(1, abs=1e-5)
    assert chances.max() > 3 * chances.min()
    drawn = jax.jit(parser.apply)(params, np.tile(x, (count, 1, 1)), np.full(count, 5), KEY)
    counts = collections.Counter(map(tuple, drawn.tolist()))
    shares = np.array([counts[tuple(order)] for order in orders.tolist()]) / count
    assert (abs(shares - chances) < 4 * np.sqrt(chances / count) + 1e-4).all()


def test_each_estimators_expected_gradient_is_the_exact_one(enumerated):
    _, params, _, _, log_probs = enumerated
    costs = np.float32(np.random.default_rng(0).random(24))
    values, pull_back = jax.vjp(log_probs, params)
    exact = pull_back(jax.grad(lambda logs: jnp.exp(logs) @ costs)(values))
    assert max(abs(leaf).max() for leaf in jax.tree.leaves(exact)) > 0.01
    losses = reinforce_loss, lambda logs, advantage: ppo_loss(logs, logs, advantage)
    for loss, baseline in itertools.product(losses, (0, 2.3, costs[values.argmax()])):
        one_sample = jax.vmap(jax.grad(loss))(values, costs - baseline)
        jax.tree.map(close, pull_back(np.exp(values) * one_sample), exact)


def test_the_composer_follows_the_given_tree():
    leaves = jnp.array([[1.0], [2.0], [4.0], [8.0], [99.0]])
    for order, expected in ([0, 1, 2, 3], -13), ([2, 1, 0, 3], -5), ([2, 0, 1, 3], 3):
        plan = plan_tree(jnp.array(order), 4)
        assert composition.compose(linear_cell(1, -1), leaves, 4, plan)[0] == expected


def test_a_parser_with_equal_scores_is_uniform():
    def flat(nodes):
        return 0 * nodes[..., 0]

    plan = plan_tree(jnp.array([2, 0, 3, 1]), 5)
    found = replaying.replay(linear_cell(), flat, jnp.ones((5, 1)), 5, plan)
    close(found, (-np.log(24), 1))


@pytest.mark.parametrize(
    ("path", "per_merge"), [("cpu", 3 + 3 + 1), ("accelerator", 3 + (16 + 3) + 16)]
)
@pytest.mark.parametrize("n", [32, 80])
def test_cell_evaluations_are_linear_in_length_even_for_a_chain(path, per_merge, n):
    """The sampler's, the replay's and the composer's. A chain leaves 15 places of a wave idle."""
    evaluated, adding = [], linear_cell()

    def cell(*args, method="__call__"):
        if method in ("__call__", "finish"):
            jax.debug.callback(lambda rows: evaluated.append(rows.size), args[-1])
        return adding(*args, method=method)

    @jax.jit
    def run(leaves):
        counted, score = jax.tree_util.Partial(cell), lambda nodes: nodes[..., 0]
        plan = plan_tree(parsing.choose_merges(counted, score, leaves, n), n)
        found = replaying.replay(counted, score, leaves, n, plan)
        return plan.order, found, composition.compose(counted, leaves, n, plan)

    with taking(path):
        order, *_ = run(np.ones((n, 1), np.float32))
    jax.effects_barrier()
    assert order.tolist() == list(range(n - 1))
    assert sum(evaluated) == per_merge * (n - 1)


def logistic(x):
    return 1 / (1 + np.exp(-x))


def test_the_tree_lstm_cell_by_its_formula():
    cell, left, right = TreeLSTMCell(1), np.array([0.5, -0.3]), np.array([-0.2, 0.9])
    fresh = cell.init(KEY, left, right)["params"]["gates"]
    assert fresh["bias"].tolist() == [0, 0, 1, 1, 0]
    close(fresh["kernel"] @ fresh["kernel"].T, np.eye(2))
    g, i, f_left, f_right, o = np.array([0.5, -0.2]) @ fresh["kernel"] + fresh["bias"]
    c = np.tanh(logistic(i) * np.tanh(g) - 0.3 * logistic(f_left) + 0.9 * logistic(f_right))
    close(cell.apply({"params": {"gates": fresh}}, left, right), [logistic(o) * c, c])


def test_the_gated_cell_by_its_formula():
    cell, (left, right) = GatedCell(3), embeddings(2)
    params = random_like(cell.init, left, right)
    hidden, gates, norm = (params["params"][name] for name in ("hidden", "gates", "norm"))
    middle = np.maximum(0, np.r_[left, right] @ hidden["kernel"] + hidden["bias"])
    new, a, b, c = (middle @ gates["kernel"] + gates["bias"]).reshape(4, 3)
    mixed = logistic(a) * left + logistic(b) * right + logistic(c) * new
    expected = (mixed - mixed.mean()) / mixed.std() * norm["scale"] + norm["bias"]
    close(cell.apply(params, left, right), expected)


@pytest.mark.parametrize("kind", [BilinearCell, DeepBilinearCell])
def test_the_bilinear_cells_by_their_formula(kind):
    cell, (h_left, c_left, h_right, c_right) = kind(3), embeddings(4)
    left, right = np.r_[h_left, c_left], np.r_[h_right, c_right]
    params = random_like(cell.init, left, right)
    hidden, gates, norm = (params["params"][name] for name in ("hidden", "gates", "norm"))
    x = np.r_[h_left, h_right] @ hidden["kernel"] + hidden["bias"]
    if kind is DeepBilinearCell:
        factors = params["params"]["factors"]
        x = np.tanh(x) @ factors["kernel"] + factors["bias"]
    u, v = x.reshape(2, -1)
    new, a, b, i = (u * np.maximum(0, v) @ gates["kernel"] + gates["bias"]).reshape(4, 3)
    c = logistic(a) * c_left + logistic(b) * c_right + logistic(i) * new
    h = (c - c.mean()) / c.std() * norm["scale"] + norm["bias"]
    close(cell.apply(params, left, right), np.r_[h, c])


@pytest.mark.parametrize(
    ("kind", "reach"),
    [("affine", [4]), ("lstm", range(4, 9)), ("bilstm", range(9)), ("conv", range(1, 8))],
)
def test_leaves_see_their_context_and_no_padding(kind, reach):
    leaves, x = Leaves(kind, 6, 2), embeddings(12)
    run = jax.jit(functools.partial(leaves.apply, random_like(leaves.init, x, 9, scale=0.5)))
    before = run(x, 9)[:9]
    close(before, run(x[:9], 9))
    x[4] += 1
    assert np.flatnonzero((run(x, 9)[:9] != before).any(1)).tolist() == list(reach)


def test_mistakes_are_named():
    x = embeddings(2, 5)
    with pytest.raises(ValueError, match="cell must be a Flax module, or one of"):
        Parser(4, "gru").init(KEY, x, np.array([5, 5]))
    with pytest.raises(AssertionError, match="shape"):
        Composer(4).init(KEY, x, np.array([5, 5]), np.zeros((2, 5), int))
