"""A BERT-family model's `config.json` and safetensors, as `pretrained_jax.bert` takes them."""

from pathlib import Path
from typing import Any

import numpy as np

from launch.data.files import JsonObject, read_json_object
from launch.pretrained.weights import open_weights, shapes_of
from launch.runtime.errors import UserError
from pretrained_jax.bert import Architecture, Embedding, Packed
from pretrained_jax.transformer import Layer

FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta")
# Our name for each part of a layer, then BERT's and DistilBERT's.
_PARTS = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "attended": ("attention.output.dense", "attention.out_lin"),
    "attended_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "hidden": ("intermediate.dense", "ffn.lin1"),
    "output": ("output.dense", "ffn.lin2"),
    "output_norm": ("output.LayerNorm", "output_layer_norm"),
}
_TABLES = {
    "pieces": "word_embeddings",
    "positions": "position_embeddings",
    "segments": "token_type_embeddings",
    "norm": "LayerNorm",
}
_OLDER_NAMES = {"gamma": "weight", "beta": "bias"}


def read_architecture(path: Path, source: str) -> Architecture:
    """Refuses a family or a variant that `pretrained_jax.bert` does not compute."""
    fields = read_json_object(path)
    family = fields.get("model_type")
    if family not in FAMILIES:
        raise UserError(f"{source} is a {family} model. An encoder must be: {', '.join(FAMILIES)}")
    needs = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
    for name, needed in (needs | {"is_decoder": False}).items():
        if fields.get(name, needed) != needed:
            raise UserError(f"{source} has {name} {fields[name]}, and only {needed} is supported")
    try:
        return _architecture(fields)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path}: a size is missing, or is no number: {error}") from None


def _architecture(fields: JsonObject) -> Architecture:
    family = fields["model_type"]
    if family == "distilbert":
        segments, names = 0, ("n_layers", "dim", "n_heads", "hidden_dim")
    else:
        segments = int(fields.get("type_vocab_size", 2))
        names = ("num_hidden_layers", "hidden_size", "num_attention_heads", "intermediate_size")
    layers, width, heads, hidden = (int(fields[name]) for name in names)
    return Architecture(
        pieces=int(fields["vocab_size"]),
        positions=int(fields["max_position_embeddings"]),
        first_position=int(fields.get("pad_token_id", 1)) + 1 if "roberta" in family else 0,
        segments=segments,
        layers=layers,
        width=width,
        heads=heads,
        hidden=hidden,
        epsilon=float(fields.get("layer_norm_eps", 1e-12)),
    )


def read_weights(path: Path, sizes: Architecture) -> tuple[dict[str, Any], str]:
    """The parameters, and their digest, which a file's layout and further heads do not change."""
    piece: Any = np.zeros(1, np.int32)
    of_embedding = shapes_of(Embedding(sizes), Packed(piece, piece, piece))["params"]
    of_layer = shapes_of(Layer(sizes), np.zeros((1, sizes.width)))["params"]
    is_distilled = not sizes.segments
    stack = "transformer" if is_distilled else "encoder"
    parts = {ours: theirs[is_distilled] for ours, theirs in _PARTS.items()}
    with open_weights(path, _plain_name, hashed=True) as file:
        embedding = file.fill(of_embedding, "embeddings.", _TABLES)
        layers = [file.fill(of_layer, f"{stack}.layer.{n}.", parts) for n in range(sizes.layers)]
        return {"embedding": embedding, "layers": layers}, file.digest


def _plain_name(name: str) -> str:
    """Without the family's name, which a model with a head puts first."""
    *path, last = name.split(".")
    if path and path[0] in FAMILIES:
        path = path[1:]
    return ".".join([*path, _OLDER_NAMES.get(last, last)])
