"""SigLIP's `config.json` and safetensors, as `pretrained_jax.siglip` takes them."""

from pathlib import Path
from typing import Any

import numpy as np

from launch.data.files import read_json_object
from launch.pretrained.weights import Weights, open_weights, shapes_of
from launch.runtime.errors import UserError
from pretrained_jax.siglip import Architecture, Tower
from pretrained_jax.transformer import Layer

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
# The file's name for each part of a layer, and of the head that pools a picture.
_MLP = {"hidden": "mlp.fc1", "output": "mlp.fc2"}
_LAYER = {
    "query": "self_attn.q_proj",
    "key": "self_attn.k_proj",
    "value": "self_attn.v_proj",
    "attended": "self_attn.out_proj",
    "attended_norm": "layer_norm1",
    "output_norm": "layer_norm2",
    **_MLP,
}
_POOLING = {"attended": "attention.out_proj", "output_norm": "layernorm", **_MLP}
_PIECES_OF_SIGLIP_2 = 256_000  # its config has no other sign, but it pads texts in another way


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
    states = np.zeros((1, sizes.width), np.float32)
    of_layer = shapes_of(Layer(sizes), states)["params"]
    with open_weights(path, lambda name: name.removeprefix(f"{tower}_model.")) as file:
        layers = [file.fill(of_layer, f"encoder.layers.{n}.", _LAYER) for n in range(sizes.layers)]
        read_ends = _picture_ends if tower == "vision" else _text_ends
        return {**read_ends(file, of_layer), "layers": layers}


def _picture_ends(file: Weights, of_layer: Any) -> dict[str, Any]:
    head = {
        **file.fill({"norm": of_layer["output_norm"]}, parts={"norm": "post_layernorm"}),
        **file.fill({part: of_layer[part] for part in _POOLING}, "head.", _POOLING),
        "probe": file.array("head.probe"),
    }
    kernels = np.split(file.array("head.attention.in_proj_weight").T, 3, axis=1)
    biases = np.split(file.array("head.attention.in_proj_bias"), 3)
    for name, kernel, bias in zip(("query", "key", "value"), kernels, biases, strict=True):
        head[name] = {"kernel": kernel, "bias": bias}
    convolution = file.array("embeddings.patch_embedding.weight")
    patches = {
        "kernel": convolution.reshape(len(convolution), -1).T,  # as one product over a patch
        "bias": file.array("embeddings.patch_embedding.bias"),
    }
    positions = {"embedding": file.array("embeddings.position_embedding.weight")}
    return {"embedding": {"patches": patches, "positions": positions}, "head": head}


def _text_ends(file: Weights, of_layer: Any) -> dict[str, Any]:
    embedding = {
        "pieces": {"embedding": file.array("embeddings.token_embedding.weight")},
        "positions": {"embedding": file.array("embeddings.position_embedding.weight")},
    }
    of_head = {"norm": of_layer["output_norm"], "projection": of_layer["attended"]}
    head = file.fill(of_head, parts={"norm": "final_layer_norm", "projection": "head"})
    return {"embedding": embedding, "head": head}
