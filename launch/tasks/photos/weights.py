"""SigLIP's `config.json` and safetensors, as `l3_jax.photos.siglip` takes them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import safetensors

from l3_jax.photos.siglip import Architecture, Tower
from launch.data.files import read_json_object
from launch.runtime.errors import UserError

_SIZES = {
    "layers": "num_hidden_layers",
    "width": "hidden_size",
    "heads": "num_attention_heads",
    "hidden": "intermediate_size",
    "epsilon": "layer_norm_eps",
    "side": "image_size",
    "patch": "patch_size",
    "pieces": "vocab_size",
    "positions": "max_position_embeddings",
}
_MLP = {"hidden": "mlp.fc1", "output": "mlp.fc2"}
_PRODUCTS = {
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "attended": "self_attn.out_proj",
    **_MLP,
}
_NORMS = {"attended_norm": "layer_norm1", "output_norm": "layer_norm2"}
_PIECES_OF_SIGLIP_2 = 256_000  # its config has no other sign, but it pads texts in another way
Read = Callable[[str], np.ndarray]  # an array, by its name within a tower


def read_architecture(path: Path, tower: str) -> Architecture:
    """The sizes of the "vision" or the "text" tower."""
    fields = read_json_object(path)
    if fields.get("model_type") != "siglip":
        raise UserError(f"{path}: this is a {fields.get('model_type')} model, and not SigLIP")
    if fields.get("text_config", {}).get("vocab_size") == _PIECES_OF_SIGLIP_2:
        raise UserError(f"{path}: this is SigLIP 2, and only the first SigLIP is supported")
    given = fields.get(f"{tower}_config", {})
    return Architecture(
        **{ours: given[theirs] for ours, theirs in _SIZES.items() if theirs in given}
    )


def read_tower(path: Path, tower: str, sizes: Architecture) -> Tower:
    """The parameters of the "vision" or the "text" tower. The other is not read."""
    try:
        with safetensors.safe_open(path, "numpy") as file:

            def read(name: str) -> np.ndarray:
                return np.asarray(file.get_tensor(f"{tower}_model.{name}"), np.float32)

            ends = _picture_ends(read) if tower == "vision" else _text_ends(read)
            layers = [_layer(read, f"encoder.layers.{n}") for n in range(sizes.layers)]
    except safetensors.SafetensorError as error:
        raise UserError(f"{path}: damaged, or not SigLIP's weights: {error}") from None
    return {**ends, "layers": layers}


def _layer(read: Read, name: str) -> dict[str, Any]:
    products = {ours: _dense(read, f"{name}.{theirs}") for ours, theirs in _PRODUCTS.items()}
    return products | {ours: _norm(read, f"{name}.{theirs}") for ours, theirs in _NORMS.items()}


def _picture_ends(read: Read) -> dict[str, Any]:
    kernels = np.split(read("head.attention.in_proj_weight").T, 3, axis=1)
    biases = np.split(read("head.attention.in_proj_bias"), 3)
    head = {
        "norm": _norm(read, "post_layernorm"),
        "probe": read("head.probe"),
        "attended": _dense(read, "head.attention.out_proj"),
        "output_norm": _norm(read, "head.layernorm"),
        **{ours: _dense(read, f"head.{theirs}") for ours, theirs in _MLP.items()},
    }
    for name, kernel, bias in zip(("query", "key", "value"), kernels, biases, strict=True):
        head[name] = {"kernel": kernel, "bias": bias}
    embedding = {
        "patches": _dense(read, "embeddings.patch_embedding"),
        "positions": {"embedding": read("embeddings.position_embedding.weight")},
    }
    return {"embedding": embedding, "head": head}


def _text_ends(read: Read) -> dict[str, Any]:
    embedding = {
        "pieces": {"embedding": read("embeddings.token_embedding.weight")},
        "positions": {"embedding": read("embeddings.position_embedding.weight")},
    }
    head = {"norm": _norm(read, "final_layer_norm"), "projection": _dense(read, "head")}
    return {"embedding": embedding, "head": head}


def _dense(read: Read, name: str) -> dict[str, Any]:
    """PyTorch keeps a kernel transposed, and a convolution's with three axes of inputs."""
    weight = read(f"{name}.weight")
    kernel = jax.device_put(weight.reshape(len(weight), -1)).T
    return {"kernel": kernel, "bias": read(f"{name}.bias")}


def _norm(read: Read, name: str) -> dict[str, Any]:
    return {"scale": read(f"{name}.weight"), "bias": read(f"{name}.bias")}
