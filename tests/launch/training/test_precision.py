import jax
import jax.numpy as jnp
import numpy as np
import pytest

from launch.training.precision import with_precision

# bfloat16 has 7 bits after the point, so this rounds to 1.
NEAR_ONE = 1 + 2**-9
WEIGHTS = np.array([1, 2**-9], np.float32)
INPUTS = np.full(2, NEAR_ONE, np.float32)


def in_a_loop(x, w):
    return jax.lax.scan(lambda total, _: (total + x @ w, None), 0.0, length=1)[0]


def run(function, precision):
    return jax.jit(with_precision(function, precision))(INPUTS, WEIGHTS)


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
