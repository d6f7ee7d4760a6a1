"""Tiny encoders with random weights, saved as the published ones are."""

import itertools
import json
import math
import re

import numpy as np
import safetensors.numpy

WIDTH, HEADS, HIDDEN, LAYERS, WINDOW = 8, 2, 12, 2, 16
PIECES = (
    *("[CLS]", "[PAD]", "[SEP]", "[UNK]", ".", "'", "[", "]", "t", "sep", "doesn", "##s", "##ing"),
    *("a", "the", "so", "one", "not", "it", "is", "good", "fine", "bad", "dull", "film", "play"),
)
BERT = {
    **{name: f"attention.self.{name}" for name in ("query", "key", "value")},
    **{"mixed": "attention.output.dense", "norm": "attention.output.LayerNorm"},
    **{"up": "intermediate.dense", "down": "output.dense", "last_norm": "output.LayerNorm"},
}
DISTILBERT = {
    **{name: f"attention.{name[0]}_lin" for name in ("query", "key", "value")},
    **{"mixed": "attention.out_lin", "norm": "sa_layer_norm"},
    **{"up": "ffn.lin1", "down": "ffn.lin2", "last_norm": "output_layer_norm"},
}


def layer_names(family, number):
    stack, parts = ("transformer", DISTILBERT) if family == "distilbert" else ("encoder", BERT)
    return {role: f"{stack}.layer.{number}.{name}" for role, name in parts.items()}


def save(folder, family="bert", seed=0):
    """Writes the three files, and gives the weights."""
    rng, first = np.random.default_rng(seed), 2 if "roberta" in family else 0
    segments = {"bert": 2, "distilbert": 0}.get(family, 1)
    tables = {"word": len(PIECES), "position": first + WINDOW, "token_type": segments}
    shapes = {
        f"embeddings.{n}_embeddings.weight": (rows, WIDTH) for n, rows in tables.items() if rows
    }
    modules = {"embeddings.LayerNorm": (WIDTH,)}
    special = {
        "norm": (WIDTH,),
        "last_norm": (WIDTH,),
        "up": (HIDDEN, WIDTH),
        "down": (WIDTH, HIDDEN),
    }
    for number in range(LAYERS):
        for role, name in layer_names(family, number).items():
            modules[name] = special.get(role, (WIDTH, WIDTH))
    for name, shape in modules.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {name: rng.normal(0, 0.2, shape).astype("f") for name, shape in shapes.items()}
    weights |= {f"{n}.weight": 1 + weights[f"{n}.weight"] for n, s in modules.items() if not s[1:]}

    config = {"model_type": family, "vocab_size": len(PIECES), "pad_token_id": 1}
    config["max_position_embeddings"] = first + WINDOW
    if family == "distilbert":
        config |= {"n_layers": LAYERS, "dim": WIDTH, "n_heads": HEADS, "hidden_dim": HIDDEN}
    else:
        config |= {"num_hidden_layers": LAYERS, "hidden_size": WIDTH, "type_vocab_size": segments}
        config |= {"num_attention_heads": HEADS, "intermediate_size": HIDDEN}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer(family)))
    prefix = family.removeprefix("xlm-")
    stored = {f"{prefix}.{name}": array for name, array in weights.items()}
    safetensors.numpy.save_file(stored, folder / "model.safetensors")
    return weights


def grammar_flags(folder):
    """Writes an encoder, and 108 sentences both raw and as a treebank. The flags read the raw."""
    save(folder / "bert")
    nouns = ["film", "play"]
    subjects = ["(N it)", *(f"(NP (D {d}) (N {n}))" for d in ("a", "the") for n in nouns)]
    subjects += [f"(NP (D one) (NP (A {a}) (N {n})))" for a in ("good", "bad") for n in nouns]
    qualities = [f"(A {a})" for a in ("good", "fine", "bad", "dull")]
    qualities += [f"(AP (R {r}) {quality})" for r in ("so", "not") for quality in qualities]
    trees = [
        f"(S {subject} (VP (V is) {quality}) (. .))"
        for subject, quality in itertools.product(subjects, qualities)
    ]
    sentences = [" ".join(re.findall(r"([^ ()]+)\)", tree)) for tree in trees]
    (folder / "trees.mrg").write_text("\n".join(trees) + "\n")
    (folder / "sentences.txt").write_text("\n".join(sentences).replace(" .", ".") + "\n")
    return [f"--data={folder}/sentences.txt", f"--config.encoder.source={folder}/bert"]


def tokenizer(family):
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 100, "vocab": {p: n for n, p in enumerate(PIECES)}}
    marks = {"cls": ["[CLS]", 0], "sep": ["[SEP]", 2], "type": "BertProcessing"}
    if "roberta" in family:
        marks |= {"type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": False}
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    cleaning = dict.fromkeys(("clean_text", "handle_chinese_chars", "lowercase"), True)
    return {
        "version": "1.0",
        "added_tokens": [
            {"id": n, "content": PIECES[n], "special": True, **plain} for n in range(4)
        ],
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "normalizer": {"type": "BertNormalizer", "strip_accents": None, **cleaning},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": marks,
        "model": model,
    }


def states(weights, family, pieces, second_from=None, layers=LAYERS, attention=None):
    """The published equations, one head at a time, in float64. `attention` collects each head's."""

    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    places = np.arange(len(pieces))
    x = weights["embeddings.word_embeddings.weight"][list(map(PIECES.index, pieces))].astype(float)
    x += weights["embeddings.position_embeddings.weight"][places + 2 * ("roberta" in family)]
    if family != "distilbert":
        is_second = (places >= (second_from or len(pieces))) & (family == "bert")
        x += weights["embeddings.token_type_embeddings.weight"][is_second.astype(int)]
    x = norm("embeddings.LayerNorm", x)
    for number in range(layers):
        names, heads = layer_names(family, number), []
        for columns in np.split(np.arange(WIDTH), HEADS):
            q, k, v = (linear(names[role], x)[:, columns] for role in ("query", "key", "value"))
            odds = np.exp(q @ k.T / math.sqrt(len(columns)))
            if attention is not None:
                attention.append(odds / odds.sum(1, keepdims=True))
            heads.append(odds / odds.sum(1, keepdims=True) @ v)
        x = norm(names["norm"], x + linear(names["mixed"], np.hstack(heads)))
        up = linear(names["up"], x)
        gelu = up * (1 + np.vectorize(math.erf)(up / math.sqrt(2))) / 2
        x = norm(names["last_norm"], x + linear(names["down"], gelu))
    return x
