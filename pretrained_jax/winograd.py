"""Convolutions for a CPU, on a batch of images that are mostly like its first one.

Two things save work. Winograd's F(4 x 4, 3 x 3) makes a tile of 16 outputs with 36 products of
channels in place of 144 (Lavin and Gray 2016). And a tile is skipped where an image gives what the
first does. How many tiles remain depends on the images, so NumPy picks them, and JAX computes.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int
from numpy.lib.stride_tricks import sliding_window_view

_TILE, _PATCH = 4, 6  # the sides of a tile of outputs, and of the inputs that it reads
_TILES_AT_ONCE = 128  # enough to be worth reading a kernel for, and few enough for the cache
_PADDING_ROW = 0

# Lavin and Gray's Bᵀ, G and Aᵀ. In one dimension, outputs = Aᵀ ((G kernel) * (Bᵀ inputs)).
_OF_INPUTS = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_OF_KERNEL = (
    np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
)
_OF_PRODUCTS = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)


class Maps(NamedTuple):
    """Holds a batch of feature maps, which share the vectors that they have in common.

    Attributes:
      vectors: a table whose first row is zeros, for padding.
      rows: the row of each pixel. Where an image is known to equal the first, it has the same row.
    """

    vectors: Float[np.ndarray, "vectors channels"]
    rows: Int[np.ndarray, "images height width"]

    @classmethod
    def of_array(cls, images: Float[np.ndarray, "images height width channels"]) -> "Maps":
        """Finds the pixels that equal those of the first image."""
        is_own = (images != images[:1]).any(-1)
        is_own[0] = True
        return cls._of_own(images[is_own], is_own)

    @classmethod
    def _of_own(
        cls, vectors: np.ndarray, is_own: Bool[np.ndarray, "images height width"]
    ) -> "Maps":
        """Takes a vector for each marked pixel, in order. The others get the first image's."""
        rows = np.cumsum(is_own).reshape(is_own.shape)
        return cls(np.pad(vectors, ((1, 0), (0, 0))), np.where(is_own, rows, rows[:1]))

    def to_array(self) -> Float[np.ndarray, "images height width channels"]:
        """Writes out every pixel."""
        return self.vectors[self.rows]


class Layer(NamedTuple):
    """Holds a 3 x 3 convolution's weights, with the kernel as Winograd's algorithm needs it."""

    kernel: Float[Array, "36 inputs outputs"]
    bias: Float[Array, " outputs"]

    @classmethod
    def of_weights(
        cls, kernel: Float[np.ndarray, "3 3 inputs outputs"], bias: np.ndarray
    ) -> "Layer":
        """Transforms a kernel that is laid out as Flax's."""
        return cls(_transform(_OF_KERNEL, kernel.reshape(9, *kernel.shape[2:])), jnp.asarray(bias))


def convolve_and_rectify(maps: Maps, layer: Layer) -> Maps:
    """Gives relu(convolution + bias), with a border of zeros that keeps the maps' size."""
    _, height, width = maps.rows.shape
    borders = (0, 0), (1, 1 + -height % _TILE), (1, 1 + -width % _TILE)
    padded = np.pad(maps.rows, borders, constant_values=_PADDING_ROW)
    is_own = _any_in_windows(_own_pixels(padded), size=3, stride=1)
    is_needed = _any_in_windows(is_own, size=_TILE, stride=_TILE)
    patches = _windows(padded, _PATCH, _TILE)[is_needed].reshape(-1, _PATCH**2)

    # Whole groups, so that a layer compiles once. The tiles that fill the last are never read.
    filled = np.pad(patches, ((0, -len(patches) % _TILES_AT_ONCE), (0, 0)))
    vectors = np.zeros((1 + len(filled) * _TILE**2, len(layer.bias)), np.float32)
    tiles = vectors[1:].reshape(len(filled), _TILE**2, -1)
    for start in range(0, len(filled), _TILES_AT_ONCE):
        group = slice(start, start + _TILES_AT_ONCE)
        outputs = _tiles_of(maps.vectors.take(filled[group].T, axis=0), layer)
        tiles[group] = np.asarray(outputs).swapaxes(0, 1)

    # A tile's pixels lie in consecutive rows of the new table.
    tile_numbers = np.cumsum(is_needed).reshape(is_needed.shape) - 1
    within_tile = np.arange(_TILE**2).reshape(_TILE, 1, _TILE)
    rows = (1 + tile_numbers[:, :, None, :, None] * _TILE**2 + within_tile).reshape(is_own.shape)
    return Maps(vectors, np.where(is_own, rows, rows[:1])[:, :height, :width])


def max_pool(maps: Maps) -> Maps:
    """Takes the largest of each 2 x 2 pixels."""
    is_own = _any_in_windows(_own_pixels(maps.rows), size=2, stride=2)
    first, *others = _windows(maps.rows, size=2, stride=2)[is_own].reshape(-1, 4).T
    largest = maps.vectors.take(first, axis=0)
    for rows in others:
        np.maximum(largest, maps.vectors.take(rows, axis=0), out=largest)
    return Maps._of_own(largest, is_own)


@jax.jit
@jax.numpy_rank_promotion("allow")
def _tiles_of(
    patches: Float[np.ndarray, "36 tiles inputs"], layer: Layer
) -> Float[Array, "16 tiles outputs"]:
    # In NumPy this is as fast alone, but its threads stall when another program wants a core.
    products = _transform(_OF_INPUTS, patches) @ layer.kernel
    return jax.nn.relu(_transform(_OF_PRODUCTS, products) + layer.bias)


def _transform(matrix: np.ndarray, squares: Array | np.ndarray) -> Array:
    """Applies a matrix to both sides of squares, whose pixels lie along the first axis."""
    return jnp.tensordot(np.kron(matrix, matrix).astype(np.float32), squares, 1)


def _own_pixels(rows: np.ndarray) -> np.ndarray:
    """Marks all of the first image, and the others' pixels that may differ from it."""
    is_own = rows != rows[:1]
    is_own[0] = True
    return is_own


def _windows(images: np.ndarray, size: int, stride: int) -> np.ndarray:
    return sliding_window_view(images, (size, size), axis=(1, 2))[:, ::stride, ::stride]


def _any_in_windows(marks: np.ndarray, size: int, stride: int) -> np.ndarray:
    # With the window's axes first, NumPy's inner loop runs along a whole line of pixels.
    by_offset = np.ascontiguousarray(_windows(marks, size, stride).transpose(3, 4, 0, 1, 2))
    return np.asarray(by_offset.any((0, 1)))
