import jax
import jax.numpy as jnp
import numpy as np
import pytest

from launch.runtime import precision
from launch.runtime.precision import bfloat16_dot, with_precision

# bfloat16 has 7 bits after the point, so this rounds to 1.
NEAR_ONE = 1 + 2**-9
WEIGHTS = np.array([1, 2**-9], np.float32)
INPUTS = np.full(2, NEAR_ONE, np.float32)


@pytest.fixture(autouse=True, params=[True, False], ids=["bfloat16 units", "none"])
def has_units(request, monkeypatch):
    """XLA runs both programs on any CPU, if slowly."""
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: request.param)
    return request.param


def rounded(array):
    return array.astype(jnp.bfloat16).astype(np.float64)


def in_a_loop(x, w):
    return jax.lax.scan(lambda total, _: (total + x @ w, None), 0.0, length=1)[0]


def run(function, name):
    return jax.jit(with_precision(function, name))(INPUTS, WEIGHTS)


@pytest.mark.parametrize(
    "product",
    [
        jnp.dot,
        in_a_loop,
        jax.checkpoint(jnp.dot),
        lambda x, w: jax.lax.cond(x[0] > 0, jnp.dot, lambda x, w: 0.0, x, w),
        lambda x, w: jax.lax.while_loop(lambda total: total == 0, lambda _: x @ w, 0.0),
        lambda x, w: jax.lax.conv(x[None, None], w[None, None], (1,), "VALID").sum(),
        lambda x, w: jax.grad(lambda v: (jnp.stack([x, x], 1) @ v) @ w)(w)[0],
    ],
)
def test_bfloat16_rounds_the_operands_but_not_the_sum(product):
    assert run(product, "bfloat16") == 1 + 2**-9
    assert run(product, "float32") == 1 + 2**-8 + 2**-18


def test_other_arithmetic_and_exact_products_are_left_alone():
    def others(x, w):
        return {"sum": (x * w).sum(), "exact": jnp.dot(x, w, precision="highest")}

    assert run(others, "bfloat16") == dict.fromkeys(("sum", "exact"), 1 + 2**-8 + 2**-18)


@pytest.mark.parametrize(
    "subscripts", ["ij,jk->ik", "ji,jk->ik", "ji,kj->ki", "bij,ibk->jk", "ibj,bjk->ibk"]
)
def test_large_products_of_any_layout_run_for_seeds_together(subscripts):
    """XLA has other kernels for these than for small ones, and none for some layouts."""
    rng = np.random.default_rng(0)
    ranks = map(len, subscripts.partition("->")[0].split(","))
    left, right = (rng.normal(size=(32, 2, *[32] * (rank - 1))).astype("f") for rank in ranks)
    product = with_precision(lambda *operands: jnp.einsum(subscripts, *operands), "bfloat16")
    found = jax.jit(jax.vmap(product, 1))(left, right)
    for seed in 0, 1:
        expected = np.einsum(subscripts, rounded(left[:, seed]), rounded(right[:, seed]))
        np.testing.assert_allclose(found[seed], expected, atol=1e-3)


def test_a_large_dense_layers_gradient_runs():
    """JAX computes it transposed, and XLA would undo that by swapping the operands."""
    rng = np.random.default_rng(0)
    shapes = (64, 128), (128, 96), (64, 96)
    inputs, kernel, weights = (rng.normal(size=shape).astype("f") for shape in shapes)
    gradient = jax.grad(lambda kernel, inputs, weights: (inputs @ kernel * weights).sum())
    found = jax.jit(with_precision(gradient, "bfloat16"))(kernel, inputs, weights)
    np.testing.assert_allclose(found, rounded(inputs).T @ rounded(weights), atol=1e-3)


def test_operands_are_really_bfloat16_only_on_a_cpu_with_the_units(has_units):
    matrix = np.ones((4, 4), np.float32)
    traced = jax.jit(with_precision(jnp.dot, "bfloat16")).trace(matrix, matrix)
    text = traced.lower(lowering_platforms=("cpu",)).as_text()
    (product,) = (line for line in text.splitlines() if "dot_general" in line)
    assert ("bf16" in product) == has_units


def test_a_layers_dot_rounds_its_gradients_operands_too():
    left, right, gradient = np.random.default_rng(0).normal(size=(3, 5, 5)).astype(np.float32)
    product, pull_back = jax.vjp(bfloat16_dot, left, right)
    of_left, of_right = pull_back(gradient)
    np.testing.assert_allclose(product, rounded(left) @ rounded(right), atol=1e-5)
    np.testing.assert_allclose(of_left, rounded(gradient) @ rounded(right).T, atol=1e-5)
    np.testing.assert_allclose(of_right, rounded(left).T @ rounded(gradient), atol=1e-5)
