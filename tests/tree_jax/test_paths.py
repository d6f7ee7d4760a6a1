"""A CPU's path and an accelerator's, each on a CPU, against the direct algorithm."""

import operator

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from tests.tree_jax.helpers import close, embeddings, random_like
from tests.tree_jax.paths import PATHS, linear_cell, taking
from tree_jax import Batch, Classifier, Composer, Frame, Parser, Trainer
from tree_jax.composition import compose
from tree_jax.planning import WAVE, plan_tree

N = 8
GAPS = np.arange(N - 1)
TREES = {  # a length, and the order of its merges
    "left chain": (N, GAPS),
    "right chain": (N, GAPS[::-1]),
    "balanced": (N, [0, 2, 4, 6, 1, 5, 3]),
    "uneven": (N, [5, 1, 2, 6, 0, 4, 3]),
    "padded": (5, [3, 0, 1, 2]),
    "two tokens": (2, [0]),
    "one token": (1, []),
    "no token": (0, []),
}
LENGTHS = np.array([length for length, _ in TREES.values()])
ORDERS = np.array([[*order, *GAPS[len(order) :]] for _, order in TREES.values()])


def values_and_gradients(cell, leaves, quadratic, n=N):
    parser, composer = Parser(4, cell, leaves, quadratic), Composer(4, cell, "affine", quadratic)
    x, lengths, orders = embeddings(len(TREES), n), np.minimum(LENGTHS, n), ORDERS[:, : n - 1]
    one = x[0, :1], 1
    params = random_like(parser.init, *one), random_like(composer.init, *one, GAPS[:0])

    def total(params, x):
        log_prob, entropy = parser.apply(params[0], x, lengths, orders, method="replay")
        roots = composer.apply(params[1], x, lengths, orders)
        return (log_prob + 3 * entropy + jnp.sin(roots).sum(-1)).sum(), (log_prob, entropy, roots)

    return jax.jit(jax.grad(total, (0, 1), has_aux=True))(params, x)


@pytest.mark.parametrize(
    ("cell", "leaves", "n"), [("lstm", "lstm", N), ("gated", "affine", N), ("lstm", "lstm", 1)]
)
def test_both_paths_equal_the_direct_algorithm(cell, leaves, n):
    expected = values_and_gradients(cell, leaves, True, n)
    for path in PATHS:
        with taking(path):
            jax.tree.map(close, values_and_gradients(cell, leaves, False, n), expected)


@pytest.mark.long
def test_seeds_under_vmap_on_an_accelerators_path_update_as_a_lone_direct_one_does():
    class TokenByToken(Frame):
        """A subclass's words are not projected ahead."""

    def trainer(frame, quadratic):
        halves = Parser(4, "lstm", "lstm", quadratic), Composer(4, quadratic=quadratic)
        return Trainer(Classifier(*halves, frame(3, 2)), optax.sgd(1.0), optax.sgd(1.0), updates=2)

    fast, direct, rng = trainer(Frame, False), trainer(TokenByToken, True), np.random.default_rng(0)
    batch = Batch(rng.integers(3, size=(4, 6)), np.array([6, 6, 4, 1]), np.array([0, 1, 1, 0]))
    keys = jax.random.split(jax.random.key(0))
    states = jax.tree.map(abs, random_like(lambda _: jax.vmap(fast.init)(keys), scale=0.3))
    with taking("accelerator"):
        together = jax.jit(jax.vmap(fast.update, (0, None, 0)))(states, batch, keys)
    alone = jax.jit(direct.update)
    for seed, key in enumerate(keys):
        state, found = jax.tree.map(operator.itemgetter(seed), jax.device_get((states, together)))
        jax.tree.map(close, found, alone(state, batch, key, 0.0))


@pytest.mark.parametrize("path", PATHS)
def test_a_gradient_has_a_gradient(path):
    def cubed_root(leaves):  # the root is (a - b) - (c - d)
        return compose(linear_cell(1, -1), leaves, 4, plan_tree(np.array([0, 2, 1]), 4))[0] ** 3

    with taking(path):
        second = jax.jit(jax.grad(lambda leaves: jax.grad(cubed_root)(leaves)[0, 0]))
        close(second(np.float32([[1], [2], [4], [8]]))[:, 0], 6 * 3 * np.array([1, -1, -1, 1]))


@pytest.mark.parametrize(("path", "taken"), [("cpu", "sine"), ("accelerator", "cosine")])
def test_a_path_is_taken_even_in_a_program_for_a_gpu(path, taken):
    def either(x):
        return jax.lax.platform_dependent(x, cpu=jnp.sin, default=jnp.cos)

    with taking(path):
        program = jax.jit(either).trace(1.0).lower(lowering_platforms=("cuda",))
    assert f"stablehlo.{taken}" in program.as_text()


def test_a_plan_equals_merging_a_list():
    n, rng = 70, np.random.default_rng(0)
    balanced = np.concatenate([np.arange(size - 1, 63, 2 * size) for size in (1, 2, 4, 8, 16, 32)])
    for length in (n, n, 64, 33, 2, 1):
        order = balanced if length == 64 else rng.permutation(length - 1)
        plan = jax.device_get(plan_tree(np.r_[order, length - 1 : n - 1], length))
        nodes, gaps = [-1, *range(length), -1], [-1, *range(length)]
        for merge, gap in enumerate(order):
            place = gaps.index(gap)
            assert plan.windows[merge].tolist() == nodes[place - 1 : place + 3]
            assert plan.gaps[merge].tolist() == gaps[place - 1 : place + 2]
            nodes[place : place + 2] = [n + merge]
            gaps.remove(gap)
        made = list(range(n))
        for wave in plan.waves:
            merges = wave[wave < n - 1]
            assert set(plan.children[merges].ravel()) <= set(made)
            made += list(n + merges)
        assert sorted(made) == list(range(n + length - 1))
        if order is balanced:
            assert (plan.waves < n - 1).sum(1)[:8].tolist() == [WAVE, WAVE, 16, 8, 4, 2, 1, 0]
