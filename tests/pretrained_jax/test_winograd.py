"""Winograd's convolution on shared vectors, against sums written out."""

import numpy as np
import pytest

from pretrained_jax import winograd


def plain_convolution(images, kernel, bias):
    _, height, width, _ = images.shape
    padded = np.pad(images.astype(np.float64), ((0, 0), (1, 1), (1, 1), (0, 0)))
    total = sum(
        padded[:, down : down + height, across : across + width] @ kernel[down, across]
        for down, across in np.ndindex(3, 3)
    )
    return np.maximum(total + bias, 0)


def plain_pool(images):
    count, height, width, channels = images.shape
    even = images[:, : height // 2 * 2, : width // 2 * 2]
    return even.reshape(count, height // 2, 2, width // 2, 2, channels).max((2, 4))


def random_weights(rng):
    return rng.normal(0, 0.3, (3, 3, 3, 3)).astype(np.float32), rng.random(3, np.float32)


@pytest.mark.parametrize("size", [(2, 2), (14, 14), (16, 24), (29, 35)])
def test_layers_match_plain_ones_however_much_images_differ(size):
    rng = np.random.default_rng(size)
    changed_shares = np.array([0, 0.005, 0, 0.05, 1])[:, None, None, None]
    images = rng.normal(size=(len(changed_shares), *size, 3)).astype(np.float32)
    images = np.where(rng.random(images.shape) < changed_shares, images, images[:1])
    maps = winograd.Maps.of_array(images)
    for pools in False, True, False:
        kernel, bias = random_weights(rng)
        maps = winograd.convolve_and_rectify(maps, winograd.Layer.of_weights(kernel, bias))
        images = plain_convolution(images, kernel, bias)
        if pools:
            maps, images = winograd.max_pool(maps), plain_pool(images)
        np.testing.assert_allclose(maps.to_array(), images, atol=1e-4)


def test_only_tiles_that_a_difference_reaches_are_computed(monkeypatch):
    monkeypatch.setattr(winograd, "_TILES_AT_ONCE", 1)
    images = np.ones((2, 16, 16, 3), np.float32)
    images[1, 5, 5] = 2  # reaches rows and columns 4 to 6, and then 3 to 7
    layer = winograd.Layer.of_weights(*random_weights(np.random.default_rng(0)))
    maps = winograd.Maps.of_array(images)
    for own_tiles in 1, 4:
        maps = winograd.convolve_and_rectify(maps, layer)
        assert len(maps.vectors) == 1 + 16 * 16 + own_tiles * 4 * 4
