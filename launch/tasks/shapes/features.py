"""The frozen front end, from pixels to features. A backbone's are computed once and kept."""

import dataclasses
import functools
import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors.numpy
from ml_collections import ConfigDict

from l3_jax.shapes import Tasks, backbones
from l3_jax.shapes.glimpses import take_glimpses
from launch.data.files import file_digest, write_whole
from launch.data.pretrained import model_file
from launch.runtime import devices, hosts
from launch.runtime.errors import UserError
from launch.runtime.progress import progress_bar

_PUBLISHED = {"vgg16": "timm/vgg16.tv_in1k", "resnet18": "timm/resnet18.a1_in1k"}
_IMAGES_ON_A_CPU = 8  # at once
_TASKS_IN_A_FILE = 100  # so an interruption loses a few minutes at most
_glimpses = jax.jit(jax.vmap(take_glimpses))
_pooled = jax.jit(backbones.pooled_features, static_argnums=0)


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
        source = (self.digest + devices.rounding()).encode() + images.tobytes()
        name = hashlib.sha256(source).hexdigest()
        path = devices.cache_folder() / "features" / f"{name}.npy"
        if not all(hosts.gather(_is_whole(path))):
            content = io.BytesIO()
            np.save(content, self(images))
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content.getvalue())
        return np.load(path)


def _is_whole(path: Path) -> bool:
    """Whether a file of features is there and undamaged. No image's features are all zeros."""
    try:
        return bool(np.load(path).any(1).all())
    except (OSError, ValueError, EOFError):
        return False


def open_front_end(settings: ConfigDict) -> FrontEnd:
    """For a config's section `features`. A backbone is downloaded on first use."""
    if settings.kind not in backbones.BACKBONES:
        return FrontEnd(_on_devices(_glimpses) if settings.kind == "glimpses" else None)
    path = model_file(settings.weights or _PUBLISHED[settings.kind], "--config.features.weights")
    network = backbones.BACKBONES[settings.kind]()
    try:
        variables = backbones.from_timm(network, safetensors.numpy.load_file(path))
    except (ValueError, safetensors.SafetensorError) as error:
        raise UserError(f"{path}: not timm's {settings.kind} as safetensors: {error}") from None
    if settings.kind == "vgg16" and not devices.is_accelerator():
        return FrontEnd(backbones.VGG16OnCPU(variables), file_digest(path))
    pooled = functools.partial(_pooled, network, devices.on_all(variables))
    return FrontEnd(_on_devices(pooled), file_digest(path))


def _on_devices(of_batch: Callable[[Any], Any]) -> Callable[[np.ndarray], list[np.ndarray]]:
    """Runs a compiled function in batches of one size, which all the devices share."""

    def of_all(images: np.ndarray) -> list[np.ndarray]:
        batching = devices.batching(on_cpu=_IMAGES_ON_A_CPU).at_most(len(images))
        return batching.map(of_batch, list(images))

    return of_all
