"""The precision of matrix products. Their sums, and all other arithmetic, stay in float32."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend import core

from pretrained_jax.transformer import Dot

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


@jax.custom_vjp
def bfloat16_dot(left: jax.Array, right: jax.Array) -> jax.Array:
    """Multiplies two matrices in bfloat16, for a layer in a program of any precision."""
    product: jax.Array = with_precision(jnp.dot, "bfloat16")(left, right)
    return product


def _dot_gradients(
    operands: tuple[jax.Array, jax.Array], gradient: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """JAX's own rule would multiply the gradient in float32, and so lose the speed."""
    left, right = operands
    return bfloat16_dot(gradient, right.T), bfloat16_dot(left.T, gradient)


bfloat16_dot.defvjp(lambda *operands: (bfloat16_dot(*operands), operands), _dot_gradients)
DOTS: dict[str, Dot] = {"bfloat16": bfloat16_dot, "float32": jnp.dot}  # by an encoder's precision


@functools.cache
def cpu_has_bfloat16() -> bool:
    """Whether Linux lists such instructions. Without them, XLA's product takes twice as long."""
    processors = Path("/proc/cpuinfo")
    return processors.exists() and "bf16" in processors.read_text()


def usable(precision: str) -> str:
    """For a frozen network. It is float32 on a CPU that could only imitate bfloat16, and slowly."""
    return precision if jax.default_backend() != "cpu" or cpu_has_bfloat16() else "float32"


def with_kernels_in(precision: str, params: Any) -> Any:
    """Rounds a frozen network's kernels once, on the host, and not at each product."""

    def rounded(path: jax.tree_util.KeyPath, array: Any) -> Any:
        return array.astype(precision, copy=False) if path[-1].key == "kernel" else array

    return jax.tree.map_with_path(rounded, params)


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

    def narrow_on_cpu(left: jax.Array, right: jax.Array) -> Any:
        """XLA has a bfloat16 kernel only for a left operand whose summed axes come last."""
        (summed, summed_on_right), no_batch = params["dimension_numbers"]
        last = tuple(range(left.ndim - len(summed), left.ndim))
        left = _fix_layout(jnp.moveaxis(left, summed, last).astype(jnp.bfloat16))
        if right.dtype != jnp.bfloat16:  # a frozen kernel is ready, and a copy would take time
            right = _fix_layout(right.astype(jnp.bfloat16))
        reordered = {**unmarked, "dimension_numbers": ((last, summed_on_right), no_batch)}
        return _fix_layout(equation.primitive.bind(left, right, **reordered))

    on_cpu = narrow_on_cpu if cpu_has_bfloat16() and _is_plain_dot(equation) else emulated

    @jax.jit  # so that it traces to one equation, which can take the other's place
    def product(*operands: jax.Array) -> Any:
        return jax.lax.platform_dependent(*operands, cpu=on_cpu, default=narrow)

    (call,) = jax.make_jaxpr(product)(*(operand.aval for operand in equation.invars)).eqns
    return call.replace(invars=equation.invars, outvars=equation.outvars)


def _is_plain_dot(equation: core.JaxprEqn) -> bool:
    """Not a convolution, nor a batch of products, which are mostly too small to gain."""
    if equation.primitive is not jax.lax.dot_general_p:
        return False
    _, (batch_axes, _) = equation.params["dimension_numbers"]
    return not batch_axes


def _fix_layout(array: jax.Array) -> jax.Array:
    """Else XLA folds a transposition of an operand or result into the product, and has no kernel.

    Flat, it also keeps the axis of a later `vmap` over seeds in front.
    """
    flat: jax.Array = jax.lax.optimization_barrier(array.ravel())
    return flat.reshape(array.shape)
