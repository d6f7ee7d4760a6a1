"""VGG-16 on a CPU, from a file of weights to the features that are kept."""

import jax
import numpy as np
import pytest
import safetensors.numpy
from ml_collections import ConfigDict

from l3_jax.shapes import backbones, generate_tasks
from launch.tasks.shapes.features import FrontEnd, open_front_end


def random_vgg16():
    rng, weights = np.random.default_rng(0), {}
    image = np.zeros((1, 32, 32, 3), np.float32)
    shapes = jax.eval_shape(backbones.VGG16().init, jax.random.key(0), image)
    for name, layer in shapes["params"].items():
        *_, inputs, outputs = layer["kernel"].shape
        bound = (6 / (9 * inputs)) ** 0.5  # keeps the scale from layer to layer
        weights[f"{name}.weight"] = bound * (2 * rng.random((outputs, inputs, 3, 3), "f") - 1)
        weights[f"{name}.bias"] = 0.1 * rng.standard_normal(outputs, "f")
    return weights


@pytest.mark.long
def test_vgg16s_features_are_those_of_the_plain_network(tmp_path, monkeypatch):
    monkeypatch.setattr(backbones, "_IMAGES_AT_ONCE", 2)
    weights, path = random_vgg16(), tmp_path / "model.safetensors"
    safetensors.numpy.save_file(weights, path)
    images = generate_tasks("val", 1).images[0, :3]
    found = open_front_end(ConfigDict({"kind": "vgg16", "weights": str(path)}))(images)

    network = backbones.VGG16()
    plain = jax.jit(backbones.pooled_features, static_argnums=0)
    expected = plain(network, backbones.from_timm(network, weights), images)
    assert found.dtype == np.float16
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("ending", [b"", bytes(8)], ids=["cut short", "zeros"])
def test_damaged_features_are_made_again(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    front_end = FrontEnd(lambda images: np.ones((len(images), 4)), "digest")
    tasks = generate_tasks("val", 1)
    front_end.of_tasks(tasks)
    (kept,) = tmp_path.glob("latent-jax/features/*")
    kept.write_bytes(kept.read_bytes()[:-8] + ending)
    assert front_end.of_tasks(tasks).images.tolist() == [[[1] * 4] * 5]
