"""Each rival against its algorithm written out with lists and NumPy, on one unpadded input."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from tree_jax import Batch, Composer, Frame, RivalClassifier, RivalTrainer, to_nested, trees
from tree_jax.parsing import merge_noise
from tree_jax.rivals import FixedTree, GumbelTree, RLSpinn, Sequential, SoftCYK

WIDTH, PADDED, LENGTHS = 4, 11, np.array([11, 5, 2, 1, 0])
KEY, TEMPERATURE = jax.random.key(3), 0.7
X = np.float32(np.random.default_rng(0).normal(size=(len(LENGTHS), PADDED, 3)))
close = functools.partial(np.testing.assert_allclose, rtol=2e-3, atol=2e-4)


def random_params(encoder):
    rng = np.random.default_rng(1)
    shapes = jax.eval_shape(encoder.init, KEY, X[0], LENGTHS[0], None, np.arange(PADDED - 1))
    return jax.tree.map(lambda leaf: np.float32(0.7 * rng.normal(size=leaf.shape)), shapes)[
        "params"
    ]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def dense(params, x):
    return x @ params["kernel"] + params["bias"]


def join(params, left, right, context=0):
    cell, both = params["join"], np.concatenate([left[:WIDTH], right[:WIDTH]])
    if "norm" in cell:
        hidden = np.maximum(0, dense(cell["hidden"], both) + context)
        new, a, b, c = dense(cell["gates"], hidden).reshape(4, -1)
        total = sigmoid(a) * left + sigmoid(b) * right + sigmoid(c) * new
        normal = (total - total.mean()) / np.sqrt(total.var() + 1e-6)
        return normal * cell["norm"]["scale"] + cell["norm"]["bias"]
    g, i, a, b, o = (dense(cell["gates"], both) + context).reshape(5, -1)
    c = np.tanh(sigmoid(i) * np.tanh(g) + sigmoid(a) * left[WIDTH:] + sigmoid(b) * right[WIDTH:])
    return np.concatenate([sigmoid(o) * c, c])


def lstm_step(gates, c):
    i, f, g, o = gates.reshape(4, -1)
    c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
    return sigmoid(o) * np.tanh(c), c


def cyk(params, nodes, key, constants):
    chart = {(i, i + 1): (node, i) for i, node in enumerate(nodes)}
    query = params["query"] / np.linalg.norm(params["query"])
    for size in range(2, len(nodes) + 1):
        for i in range(len(nodes) - size + 1):
            pairs = [(chart[i, k], chart[k, i + size]) for k in range(i + 1, i + size)]
            parents = np.stack([join(params, left[0], right[0]) for left, right in pairs])
            energies = parents[:, :WIDTH] @ query / np.linalg.norm(parents[:, :WIDTH], axis=1)
            left, right = pairs[energies.argmax()]
            chart[i, i + size] = softmax(energies / TEMPERATURE) @ parents, (left[1], right[1])
    return *chart[0, len(nodes)], 0


def gumbel(params, nodes, key, constants):
    """`constants` keeps hard - soft from the first call, as a stopped gradient does."""
    forest = list(range(len(nodes)))
    for step in range(len(nodes) - 1):
        parents = [join(params, nodes[i], nodes[i + 1]) for i in range(len(nodes) - 1)]
        scores = np.stack(parents)[:, :WIDTH] @ params["query"]
        if key is None:
            y = np.eye(len(parents))[scores.argmax()]
        else:
            scores += np.asarray(merge_noise(key, step, PADDED - 1))[: len(parents)]
            soft = softmax(scores / TEMPERATURE)
            y = soft + constants.setdefault(step, np.eye(len(parents))[scores.argmax()] - soft)
        nodes = [
            y[i] * parent + y[i + 1 :].sum() * nodes[i] + y[:i].sum() * nodes[i + 1]
            for i, parent in enumerate(parents)
        ]
        best = scores.argmax()
        forest[best : best + 2] = [tuple(forest[best : best + 2])]
    return nodes[0], forest[0], 0


def spinn(params, nodes, key, constants):
    tracker, blank, steps = params["tracker"], (0 * nodes[0], None), 2 * PADDED - 1
    noise = np.zeros(steps) if key is None else np.asarray(jax.random.logistic(key, (steps,)))
    buffer, stack = [(node, i) for i, node in enumerate(nodes)], []
    h, c, log_prob = np.zeros(WIDTH // 2), 0, 0
    for step in range(2 * len(nodes) - 1):
        left, right, upcoming = *[blank, blank, *stack][-2:], [*buffer, blank][0]
        seen = np.concatenate([left[0][:WIDTH], right[0][:WIDTH], upcoming[0][:WIDTH], h])
        h, c = lstm_step(dense(tracker, seen), c)
        logit, reduces = h @ tracker["policy"] + tracker["policy_bias"], not buffer
        if buffer and len(stack) > 1:
            reduces = logit + noise[step] > 0
            log_prob += np.log(sigmoid(logit if reduces else -logit))
        if reduces:
            parent = join(params, left[0], right[0], h @ tracker["context_kernel"])
            stack[-2:] = [(parent, (left[1], right[1]))]
        else:
            stack.append(buffer.pop(0))
    return *stack[0], log_prob


def lstm(params, nodes, key, constants):
    reader = params["reader"]
    h, c = reader["first_state"]
    for node in nodes:
        gates = node @ reader["input_kernel"] + h @ reader["state_kernel"] + reader["bias"]
        h, c = lstm_step(gates, c)
    return h, None, 0


@pytest.mark.parametrize(
    ("encoder", "direct", "key"),
    [
        (SoftCYK(WIDTH), cyk, KEY),
        (SoftCYK(WIDTH, "gated"), cyk, None),
        (GumbelTree(WIDTH), gumbel, KEY),
        (GumbelTree(WIDTH), gumbel, None),
        (RLSpinn(WIDTH), spinn, KEY),
        (RLSpinn(WIDTH, "gated"), spinn, None),
        (Sequential(WIDTH), lstm, None),
    ],
)
def test_vectors_trees_and_gradients_equal_the_direct_ones(encoder, direct, key):
    params = random_params(encoder)
    keys = [None] * len(LENGTHS) if key is None else list(jax.random.split(key, len(LENGTHS)))

    @jax.jit
    @functools.partial(jax.grad, has_aux=True)
    def fast(params):
        found = encoder.apply({"params": params}, X, LENGTHS, key, None, TEMPERATURE)
        extra = found.choices.log_prob if found.choices else 0
        return ((jnp.sin(found.vector).sum(-1) + extra) * (LENGTHS > 0)).sum(), found

    grads, found = jax.device_get(fast(params))
    constants = [{} for _ in LENGTHS]

    def slow(params):
        total = 0
        for row, length in enumerate(LENGTHS[:-1]):
            leaves = np.tanh(dense(params["leaf"]["linear"], X[row, :length]))
            root, tree, log_prob = direct(params, list(leaves), keys[row], constants[row])
            close(found.vector[row], root[:WIDTH])
            if tree is not None:
                assert tree == to_nested(range(length), found.order[row])
                assert sorted(found.order[row]) == list(range(PADDED - 1))
            total += np.sin(root[:WIDTH]).sum() + log_prob
        return total

    # For each parameter, the slope in a random direction, by a finite difference in float64.
    values, structure = jax.tree.flatten(jax.tree.map(np.float64, params))
    base, rng = slow(structure.unflatten(values)), np.random.default_rng(2)
    for index, grad in enumerate(jax.tree.leaves(grads)):
        direction = rng.normal(size=grad.shape)
        moved = [*values[:index], values[index] + 1e-8 * direction, *values[index + 1 :]]
        close((grad * direction).sum(), (slow(structure.unflatten(moved)) - base) / 1e-8)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("left", ((((0, 1), 2), 3), 4)),
        ("balanced", (((0, 1), 2), (3, 4))),
        ("gold", (0, ((1, 2), (3, 4)))),
    ],
)
def test_fixed_trees_are_the_composer_on_those_trees(kind, expected):
    encoder, given = FixedTree(WIDTH, kind=kind), np.array([3, 1, 2, 0, *range(4, PADDED - 1)])
    variables = {"params": random_params(encoder)}
    found = jax.jit(encoder.apply)(variables, X[0], 5, None, given)
    assert to_nested(range(5), found.order) == expected
    order = trees.from_nested(expected)[1]
    close(found.vector, jax.jit(Composer(WIDTH).apply)(variables, X[0, :5], 5, order))


def test_random_trees_are_uniform_in_training_and_steady_afterwards():
    encoder = FixedTree(WIDTH, kind="random")
    run = jax.jit(functools.partial(encoder.apply, {"params": random_params(encoder)}))
    orders = np.asarray(run(np.zeros((3000, 6, 3)), np.full(3000, 4), KEY).order)
    distinct, counts = np.unique(orders, axis=0, return_counts=True)
    assert (len(distinct), abs(counts - 500).max() < 80, distinct[:, :3].max()) == (6, True, 2)
    np.testing.assert_array_equal(run(X[0], 7).order[:6], run(X[1, :7], 7).order)


@pytest.mark.parametrize("training", [False, True])
def test_soft_cyk_knows_how_much_memory_it_needs(training):
    encoder, n = SoftCYK(32), 64
    x = jax.ShapeDtypeStruct((n, 32), np.float32)
    params = jax.eval_shape(lambda x: encoder.init(KEY, x[:1], 1), x)

    def run(params, x):
        return encoder.apply(params, x, n).vector.sum()

    compiled = jax.jit(jax.grad(run) if training else run).lower(params, x).compile()
    used = compiled.memory_analysis().temp_size_in_bytes
    assert used < encoder.bytes_needed(n, training=training) < 5 * used


def test_reinforce_pushes_down_the_actions_that_cost_more_than_usual():
    model = RivalClassifier(RLSpinn(WIDTH), Frame(5, 3, embedding_scale=1.0))
    trainer = RivalTrainer(model, optax.sgd(1.0), cooling=0.5)
    batch = Batch(np.array([[1, 2, 3], [4, 2, 1]]), np.array([3, 3]), np.array([0, 2]))
    state = jax.jit(trainer.init)(KEY)
    params = state["params"]
    found = jax.jit(model.encode)(params, batch.tokens, batch.lengths, None, KEY)
    logits = model.frame.classify(params, found.vector, None)[0]
    advantages = optax.softmax_cross_entropy_with_integer_labels(logits, batch.labels) - math.log(3)
    # Three tokens leave one free choice, at even odds: d log p / d bias is 1/2 for a reduce.
    slopes = np.where(found.order[:, 0] == 0, 0.5, -0.5)
    after = jax.jit(trainer.update)(state, batch, KEY)[0]["params"]
    close(after["composer"]["layer"]["tracker"]["policy_bias"], -(advantages * slopes).mean())
    assert (after["temperature"], abs((advantages * slopes).mean()) > 0.01) == (0.5, True)
