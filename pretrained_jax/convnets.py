"""Frozen ImageNet networks, up to their last 7 x 7 x 512 map. Layers bear timm's names."""

from typing import Any

import flax.linen as nn
import jax
import numpy as np
from jaxtyping import Array, Float, UInt8

from pretrained_jax import winograd

SIDE = 224
_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# Each block's width and its layers' numbers. timm counts activations and poolings too.
_VGG16_BLOCKS = (
    (64, (0, 2)),
    (128, (5, 7)),
    (256, (10, 12, 14)),
    (512, (17, 19, 21)),
    (512, (24, 26, 28)),
)
# With the black image whose cost they share, their last maps fill whole groups of tiles.
_IMAGES_AT_ONCE = 31


class VGG16(nn.Module):
    """Runs the network of Simonyan and Zisserman (2014), up to pool5."""

    @nn.compact
    def __call__(self, x: Array) -> Array:
        for width, numbers in _VGG16_BLOCKS:
            for number in numbers:
                x = nn.relu(nn.Conv(width, (3, 3), name=f"features.{number}")(x))
            x = nn.max_pool(x, (2, 2), (2, 2))
        return x


class ResNet18(nn.Module):
    """Runs the network of He et al. (2016), up to its last block."""

    @nn.compact
    def __call__(self, x: Array) -> Array:
        def convolve(x: Array, width: int, size: int, stride: int, name: str, norm: str) -> Array:
            layer = nn.Conv(width, (size, size), stride, size // 2, use_bias=False, name=name)
            return nn.BatchNorm(use_running_average=True, name=norm)(layer(x))

        x = nn.relu(convolve(x, 64, 7, 2, "conv1", "bn1"))
        x = nn.max_pool(x, (3, 3), (2, 2), ((1, 1), (1, 1)))
        for stage, width in enumerate((64, 128, 256, 512), 1):
            for block in 0, 1:
                at, stride = f"layer{stage}.{block}", width // x.shape[-1]
                y = nn.relu(convolve(x, width, 3, stride, f"{at}.conv1", f"{at}.bn1"))
                y = convolve(y, width, 3, 1, f"{at}.conv2", f"{at}.bn2")
                if stride > 1:
                    x = convolve(x, width, 1, stride, f"{at}.downsample.0", f"{at}.downsample.1")
                x = nn.relu(x + y)
        return x


BACKBONES: dict[str, type[nn.Module]] = {"vgg16": VGG16, "resnet18": ResNet18}


@jax.numpy_rank_promotion("allow")
def pooled_features(
    network: nn.Module, variables: Any, images: UInt8[Array, "images side side 3"]
) -> Float[Array, "images 4608"]:
    """Makes the paper's features: enlarges to 224, runs the network, and averages 3 x 3."""
    maps: Any = network.apply(variables, _network_inputs(images))
    return _averaged(maps)


class VGG16OnCPU:
    """Gives `pooled_features` of `VGG16` with far less arithmetic, above all on a black ground."""

    def __init__(self, variables: Any) -> None:
        """Takes `VGG16`'s variables, as NumPy arrays."""
        params = variables["params"]
        self._blocks = [
            [winograd.Layer.of_weights(**params[f"features.{number}"]) for number in numbers]
            for _, numbers in _VGG16_BLOCKS
        ]

    def __call__(
        self, images: UInt8[np.ndarray, "images side side 3"]
    ) -> Float[np.ndarray, "images 4608"]:
        """Makes the features of any number of images."""
        batches = np.split(images, range(_IMAGES_AT_ONCE, len(images), _IMAGES_AT_ONCE))
        return np.concatenate([self._of_batch(batch) for batch in batches])

    def _of_batch(self, images: np.ndarray) -> np.ndarray:
        # With a black image first, no other repeats the work on its ground.
        with_black = np.concatenate([np.zeros_like(images[:1]), images])
        maps = winograd.Maps.of_array(np.asarray(_network_inputs(with_black), np.float32))
        for layers in self._blocks:
            for layer in layers:
                maps = winograd.convolve_and_rectify(maps, layer)
            maps = winograd.max_pool(maps)
        return np.asarray(_averaged(maps.to_array()[1:]))


@jax.jit
@jax.numpy_rank_promotion("allow")
def _network_inputs(images: Array | np.ndarray) -> Array:
    large = jax.image.resize(images / 255, (len(images), SIDE, SIDE, 3), "bilinear")
    return (large - np.array(_MEAN)) / np.array(_DEVIATION)


@jax.jit
def _averaged(maps: Array | np.ndarray) -> Array:
    return nn.avg_pool(maps, (3, 3), (2, 2)).reshape(len(maps), -1)
