"""What the tests of layers share."""

import functools

import jax
import numpy as np

close = functools.partial(np.testing.assert_allclose, rtol=2e-3, atol=2e-4)

KEY = jax.random.key(0)


def embeddings(*shape, seed=0):
    return np.float32(np.random.default_rng(seed).normal(size=(*shape, 3)))


def random_like(init, *args, seed=0, scale=0.7):
    """Larger than fresh parameters, so that the parser has opinions."""
    rng = np.random.default_rng(seed)
    shapes = jax.eval_shape(init, KEY, *args)
    return jax.tree.map(lambda leaf: np.float32(scale * rng.normal(size=leaf.shape)), shapes)
