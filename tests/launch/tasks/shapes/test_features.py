"""VGG-16 on a CPU, from a file of weights to the features that are kept."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import safetensors.numpy
from ml_collections import ConfigDict

from l3_jax.shapes import generate_tasks
from launch import UserError
from launch.pretrained.weights import open_weights, shapes_of
from launch.tasks.shapes.features import FrontEnd, open_front_end
from pretrained_jax import convnets


def read_variables(network, weights, folder):
    safetensors.numpy.save_file(weights, folder / "written.safetensors")
    with open_weights(folder / "written.safetensors") as file:
        return file.fill(shapes_of(network, np.zeros((1, 224, 224, 3), np.float32)))


class Tiny(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Conv(2, (32, 32), 32, name="features.0")(x)


def test_timms_layout_and_the_papers_pooling(tmp_path):
    weight = np.zeros((2, 3, 32, 32), np.float32)  # out, in, height, width
    weight[1, 0, 16, 0] = 1
    weights = {"features.0.weight": weight, "features.0.bias": np.array([5.0, 0.0])}
    image = np.zeros((1, 224, 224, 3), np.uint8)
    image[0, 16, 192, 0] = 255  # in the top right cell of 7 x 7, and so in one window of 3 x 3
    found = convnets.pooled_features(Tiny(), read_variables(Tiny(), weights, tmp_path), image)
    expected = np.tile([5, -0.485 / 0.229], (3, 3, 1))
    expected[0, 2, 1] += 1 / 0.229 / 9
    np.testing.assert_allclose(found[0], expected.ravel(), atol=1e-4)
    with pytest.raises(UserError, match=r"lacks features\.0\.bias"):
        read_variables(Tiny(), {"features.0.weight": weight}, tmp_path)


@pytest.mark.parametrize(("name", "size"), [("vgg16", 14_714_688), ("resnet18", 11_176_512)])
def test_backbones_have_their_published_sizes_less_the_classifier(name, size):
    run = convnets.BACKBONES[name]().init_with_output
    maps, variables = jax.eval_shape(run, jax.random.key(0), jnp.zeros((1, 224, 224, 3)))
    assert maps.shape == (1, 7, 7, 512)
    assert sum(leaf.size for leaf in jax.tree.leaves(variables["params"])) == size


def random_vgg16():
    rng, weights = np.random.default_rng(0), {}
    image = np.zeros((1, 32, 32, 3), np.float32)
    shapes = jax.eval_shape(convnets.VGG16().init, jax.random.key(0), image)
    for name, layer in shapes["params"].items():
        *_, inputs, outputs = layer["kernel"].shape
        bound = (6 / (9 * inputs)) ** 0.5  # keeps the scale from layer to layer
        weights[f"{name}.weight"] = bound * (2 * rng.random((outputs, inputs, 3, 3), "f") - 1)
        weights[f"{name}.bias"] = 0.1 * rng.standard_normal(outputs, "f")
    return weights


@pytest.mark.long
def test_vgg16s_features_are_those_of_the_plain_network(tmp_path, monkeypatch):
    monkeypatch.setattr(convnets, "_IMAGES_AT_ONCE", 2)
    weights, path = random_vgg16(), tmp_path / "model.safetensors"
    safetensors.numpy.save_file(weights, path)
    images = generate_tasks("val", 1).images[0, :3]
    found = open_front_end(ConfigDict({"kind": "vgg16", "weights": str(path)}))(images)

    network = convnets.VGG16()
    plain = jax.jit(convnets.pooled_features, static_argnums=0)
    expected = plain(network, read_variables(network, weights, tmp_path), images)
    assert found.dtype == np.float16
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("ending", [b"", bytes(8)], ids=["cut short", "zeros"])
def test_damaged_features_are_made_again(tmp_path, monkeypatch, ending):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    front_end = FrontEnd(lambda images: np.ones((len(images), 4)), "digest")
    tasks = generate_tasks("val", 1)
    front_end.of_tasks(tasks)
    (kept,) = tmp_path.glob("latent-jax/features/*/*")
    kept.write_bytes(kept.read_bytes()[:-8] + ending)
    assert front_end.of_tasks(tasks).images.tolist() == [[[1] * 4] * 5]
