"""The precision of matrix products. Their sums, and all other arithmetic, stay in float32."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend import core

# It only marks the products to round. XLA on a CPU ignores it in some, and fails on others.
_MARK = jax.lax.DotAlgorithmPreset.BF16_BF16_F32
_BITS = 8, 7  # of bfloat16's exponent and fraction


def with_precision(function: Callable[..., Any], precision: str) -> Callable[..., Any]:
    """A product that names its own precision keeps it."""

    def in_float32(*args: Any) -> Any:
        with jax.default_matmul_precision("highest"):
            return function(*args)

    def in_bfloat16(*args: Any) -> Any:
        with jax.default_matmul_precision(_MARK.name):
            program, shapes = jax.make_jaxpr(function, return_shape=True)(*args)
        leaves = core.jaxpr_as_fun(_round_products(program))(*jax.tree.leaves(args))
        return jax.tree.unflatten(jax.tree.structure(shapes), leaves)

    return {"default": function, "float32": in_float32, "bfloat16": in_bfloat16}[precision]


def _round_products(value: Any) -> Any:
    """Of a traced program, or an operation's parameter, which may hold loop bodies or branches."""
    if isinstance(value, core.Jaxpr):
        return value.replace(eqns=[_round_operands(equation) for equation in value.eqns])
    if isinstance(value, core.ClosedJaxpr):
        return value.replace(jaxpr=_round_products(value.jaxpr))
    if hasattr(value, "transpose_solve"):  # a linear solver's named tuple of programs
        return type(value)(*map(_round_products, value))
    return tuple(map(_round_products, value)) if type(value) is tuple else value


def _round_operands(equation: core.JaxprEqn) -> core.JaxprEqn:
    params = equation.params
    if params.get("precision") is not _MARK:
        return equation.replace(params={name: _round_products(params[name]) for name in params})
    dtype = getattr(equation.outvars[0].aval, "dtype", None)
    unmarked = {**params, "precision": None, "preferred_element_type": dtype}
    if dtype != jnp.float32:
        return equation.replace(params=unmarked)

    def narrow(*operands: jax.Array) -> Any:
        return equation.primitive.bind(
            *(operand.astype(jnp.bfloat16) for operand in operands), **unmarked
        )

    def emulated(*operands: jax.Array) -> Any:
        rounded = (jax.lax.reduce_precision(operand.astype(dtype), *_BITS) for operand in operands)
        return equation.primitive.bind(*rounded, **unmarked)

    @jax.jit  # so that it traces to one equation, which can take the other's place
    def product(*operands: jax.Array) -> Any:
        return jax.lax.platform_dependent(*operands, cpu=emulated, default=narrow)

    (call,) = jax.make_jaxpr(product)(*(operand.aval for operand in equation.invars)).eqns
    return call.replace(invars=equation.invars, outvars=equation.outvars)
