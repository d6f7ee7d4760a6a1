"""The frozen front end, from pixels to features. A backbone's are computed once and kept."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks
from l3_jax.shapes.glimpses import take_glimpses
from launch.data.files import file_digest
from launch.pretrained.cache import FeatureCache, key_of
from launch.pretrained.hub import model_file
from launch.pretrained.weights import open_weights, shapes_of
from launch.runtime import devices, hosts
from launch.runtime.progress import progress_bar
from pretrained_jax import convnets

_PUBLISHED = {"vgg16": "timm/vgg16.tv_in1k", "resnet18": "timm/resnet18.a1_in1k"}
_IMAGES_ON_A_CPU = 8  # at once
_TASKS_IN_A_FILE = 100  # so an interruption loses a few minutes at most
_glimpses = jax.jit(jax.vmap(take_glimpses))
_pooled = jax.jit(convnets.pooled_features, static_argnums=0)


@dataclasses.dataclass(frozen=True)
class FrontEnd:
    """Called on `uint8[images, 64, 64, 3]`, it gives their features in float16."""

    function: Callable[[np.ndarray], Any] | None  # None when the data comes as features
    digest: str = ""  # of a backbone's weights

    def __call__(self, images: np.ndarray) -> np.ndarray:
        if self.function is None:
            raise ValueError("this model was trained on stored features, and cannot read images")
        return np.array(self.function(images), np.float16)

    def of_tasks(self, tasks: Tasks) -> Tasks:
        """The tasks with features in place of their pictures."""
        if self.function is None:
            return tasks
        parts = []
        with progress_bar("features", len(tasks.images), "task") as bar:
            for start in range(0, len(tasks.images), _TASKS_IN_A_FILE):
                images = tasks.images[start : start + _TASKS_IN_A_FILE]
                features = (self._cached if self.digest else self)(np.concatenate(images))
                parts.append(features.reshape(*images.shape[:2], *features.shape[1:]))
                bar.update(len(images))
        return tasks._replace(images=np.concatenate(parts))

    def _cached(self, images: np.ndarray) -> np.ndarray:
        cache, key = FeatureCache(self.digest), key_of(images.tobytes())
        features = cache.load(key)
        # All hosts' devices compute them together, so each takes part unless all have them.
        if not all(hosts.gather(features is not None)) or features is None:
            cache.save(key, features := self(images))
        return features


def open_front_end(settings: ConfigDict) -> FrontEnd:
    """For a config's section `features`. A backbone is downloaded on first use."""
    if settings.kind not in convnets.BACKBONES:
        return FrontEnd(_on_devices(_glimpses) if settings.kind == "glimpses" else None)
    path = model_file(settings.weights or _PUBLISHED[settings.kind], "--config.features.weights")
    network = convnets.BACKBONES[settings.kind]()
    with open_weights(path) as file:
        variables = file.fill(
            shapes_of(network, np.zeros((1, convnets.SIDE, convnets.SIDE, 3), "f"))
        )
    if settings.kind == "vgg16" and not devices.is_accelerator():
        return FrontEnd(convnets.VGG16OnCPU(variables), file_digest(path))
    pooled = functools.partial(_pooled, network, devices.on_all(variables))
    return FrontEnd(_on_devices(pooled), file_digest(path))


def _on_devices(of_batch: Callable[[Any], Any]) -> Callable[[np.ndarray], list[np.ndarray]]:
    """Runs a compiled function in batches of one size, which all the devices share."""

    def of_all(images: np.ndarray) -> list[np.ndarray]:
        batching = devices.batching(on_cpu=_IMAGES_ON_A_CPU).at_most(len(images))
        return batching.map(of_batch, list(images))

    return of_all
