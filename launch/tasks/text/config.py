"""Presets for sentiment, inference and users' own text.

docs/trees/text.md and docs/trees/encoders.md have their times and scores.

latent-tree train --config=sst2/quick --workdir=runs/sst2
latent-tree train --config=text/quick --workdir=runs/mine --data=mine.csv
"""

import functools
from typing import Any

from ml_collections import ConfigDict

from launch.settings.defaults import shorten_for_smoke
from launch.settings.requirements import POSITIVE, Requirement, between, one_of
from launch.settings.schema import Schema
from launch.sheets.delimited import QUOTES
from launch.tasks.text.corpora import PAIR_TASKS
from launch.tasks.trees import config as trees

NAMES = ("sst2", "sst5", "snli", "multinli", "text")
MAX_ROW_TOKENS = 65_536  # of a text in a data file, which is scored but never drawn
_EPOCHS = {"sst2": 1200, "sst5": 9960, "snli": 8580, "multinli": 14_700, "text": 1200}  # in steps
_QUICK_STEPS = {"sst2": 3000, "sst5": 3000, "snli": 1500, "multinli": 1500, "text": 1500}
# Where `paper` follows the authors' code, and our other presets do not.
_OUR_WAYS = {
    "estimator.fresh_dropout": False,
    "estimator.running_statistics": False,
    "head.output_bound": 0.0,
    "vectors.missing_scale": 0.1,
    "data.longest_train_pair": 0,
}


def paper(task: str) -> ConfigDict:
    """The published Tree-LSTMs on GloVe vectors. For an accelerator.

    The task `text` takes the settings of SST-2.
    """
    pairs = task in PAIR_TASKS
    updates = 5 if task in ("sst2", "text") else 1
    data: dict[str, Any] = {"seed": 0, "val_size": 2000}
    data |= {"longest_train": trees.MAX_TOKENS, "longest_train_pair": 119 if pairs else 0}
    data |= {"longest_val": MAX_ROW_TOKENS, "longest_test": MAX_ROW_TOKENS}
    data |= {"text_column": "sentence", "second_text_column": "", "label_column": "label"}
    data |= {"format": "auto", "quotes": "auto"}
    if pairs:
        data |= {"text_column": "sentence1", "second_text_column": "sentence2"}
        data |= {"longest_train": 119} | ({"snli": "paper"} if task == "multinli" else {})
    elif task == "text":
        data |= {"text_column": "text", "no_label": "-", "numbers_are_classes": False}
        data |= {"tree_column": ""}
    else:
        data |= {"shortest_phrase": 2 if task == "sst2" else 1, "distinct_phrases": False}
        data |= {"negate_phrases": False} if task == "sst2" else {}
    common = trees.common(task, _EPOCHS[task], 150, updates, entropy_weight=0.0)
    common["estimator"] |= {"fresh_dropout": True, "running_statistics": True}
    return ConfigDict(
        {
            **common,
            "batch_size": 32 if task == "sst5" else 64,
            "lower_case": task != "sst5",
            "split_on_spaces": False,
            "penn_tokens": True,
            "vectors": {
                "source": "glove.840B.300d.txt",
                "size": 0,
                "extra_words": 30_000,
                "missing_scale": 1.0 if pairs else 0.0,
            },
            "encoder": {
                "source": "",  # if there is one, it stands in for `vectors`
                "layers": 0,  # how many to use, from the lowest; 0 for all
                "tuned_layers": 0,  # of those, from the top
                "learning_rate": 1e-4,  # of the tuned layers
                "pairs_together": False,
                "precision": "bfloat16",  # of the operands of its products
            },
            "parser": {
                **trees.half(300, "lstm" if pairs else "affine"),
                "tunes_vectors": not pairs,
            },
            "composer": {**trees.half(300, "lstm"), "tunes_vectors": not pairs},
            "head": {
                "width": 1024 if pairs else 300,
                "batch_norm": True,
                "output_bound": 0.005 if pairs else 0.002,
            },
            "dropout": 0.1 if pairs else 0.5,
            "word_dropout": 0.0,
            "batches": {"ends": (12, 18, 28, 48) if pairs else (3, 8, 16, 32), "balanced": False},
            "rehearsal": {**trees.rehearsal(), "early_windows": 3},
            "data": data,
        }
    )


def quick(task: str) -> ConfigDict:
    """A model for two CPU cores, on RoBERTa's table of word embeddings alone."""
    config = paper(task)
    config.update_from_flattened_dict(_OUR_WAYS)
    config.update(steps=_QUICK_STEPS[task], batch_size=64, lower_case=True, embedding_scale=0.3)
    config.update(log_every=100, eval_every=250, checkpoint_every=250)
    config.update(dropout=0.3, word_dropout=0.05)
    config.vectors.update(source="FacebookAI/roberta-base", size=768)
    config.parser.update(width=16, leaves="affine", tunes_vectors=False)
    config.composer.update(width=96, leaves="lstm", tunes_vectors=False)
    config.head.update(width=128, batch_norm=False)
    both = {"b2": 0.98, "clip_norm": 1.0}
    config.parser.optimizer.update(name="adamw", learning_rate=1e-3, **both)
    config.composer.optimizer.update(name="muon", learning_rate=3e-3, weight_decay=0.1, **both)
    config.estimator.update(updates=2, entropy_weight=0.01)
    config.schedule.update(warmup_steps=20, decay_share=0.8, halve_patience=0, stop_patience=0)
    if task.startswith("sst"):
        config.data.update(shortest_phrase=1, distinct_phrases=True)
    return config


def encoder(task: str) -> ConfigDict:
    """Trees over RoBERTa's features of each sentence alone. Our best model of single texts.

    latent-tree train --config=text/encoder --workdir=runs/mine --data=mine.csv
    """
    config = quick(task)
    config.update(steps=600 if task == "text" else 3000, batch_size=32)
    config.update(dropout=0.1, word_dropout=0.0)
    config.vectors.update(source="", size=0)
    config.encoder.update(source="FacebookAI/roberta-base", layers=10)
    config.composer.update(width=96, leaves="affine")
    config.composer.optimizer.learning_rate = 1e-3
    if task.startswith("sst"):
        config.batches.ends = (8, 16, 32)
    if task == "sst2":
        config.steps, config.data.negate_phrases = 5000, True
    return config


def together(task: str) -> ConfigDict:
    """`encoder` for pairs, which RoBERTa reads as one input. The paper's models may not.

    latent-tree train --config=multinli/together --workdir=runs/multinli
    """
    config = encoder(task)
    config.encoder.update(pairs_together=True, layers=9)
    return config


def formal(task: str) -> ConfigDict:
    """The recipe of ListOps and logic, for a formal language with spaces between its tokens.

    latent-tree train --config=text/formal --workdir=runs/mine --data=mine.csv
    """
    config = paper(task)
    config.update_from_flattened_dict(_OUR_WAYS)
    trees.use_formal_recipe(config)
    config.update(steps=12_000, eval_every=2400)
    config.update(split_on_spaces=True, lower_case=False, dropout=0.0)
    config.vectors.source = ""
    config.head.update(width=128, batch_norm=False)
    config.batches.update(ends=(7, 12, 20), balanced=True)
    config.rehearsal.start = 0.6
    config.restarts.update(rounds=3, enough=0.7)
    return config


def smoke(task: str) -> ConfigDict:
    """A tiny `paper`, with no word vectors, that checks an installation in seconds."""
    config = paper(task)
    shorten_for_smoke(config)
    config.vectors.source = ""
    for half in config.parser, config.composer:
        half.update(width=8, leaves="affine")
    config.head.width, config.estimator.updates, config.batches.ends = 8, 1, (32,)
    config.data.val_size = 100
    return config


def _are_ends(ends: tuple[Any, ...]) -> bool:
    are_lengths = all(type(end) is int and 1 <= end <= trees.MAX_TOKENS for end in ends)
    return bool(ends) and are_lengths and list(ends) == sorted(set(ends))


def schema_of(task: str) -> Schema:
    """Of one of `NAMES`, with the presets that suit it."""
    makers = [paper, quick, encoder]
    makers += [] if task.startswith("sst") else [together]
    makers += [formal, smoke] if task == "text" else [smoke]
    presets = {
        make.__name__: functools.update_wrapper(functools.partial(make, task), make)
        for make in makers
    }
    return Schema(
        task,
        presets,
        _requirements(task),
        (*trees.FREE_AFTER_TRAINING, "encoder.source"),  # whose weights are checked
        validation_steers=trees.validation_steers,
    )


def _requirements(task: str) -> dict[str, Requirement]:
    named = Requirement("a column's name or number", lambda name: bool(name.strip()))
    second = named if task in PAIR_TASKS else Requirement("empty", lambda name: not name)
    return {
        **({} if task == "text" else {"data.second_text_column": second}),
        **trees.REQUIREMENTS,
        "task": one_of(task),
        "dropout": between(0, 0.99),
        "word_dropout": between(0, 0.99),
        "encoder.precision": one_of("bfloat16", "float32"),
        "head.width": between(0, 65_536),
        "batches.ends": Requirement(
            f"a tuple of rising lengths from 1 to {trees.MAX_TOKENS}", _are_ends
        ),
        "rehearsal.early_windows": POSITIVE,
        "data.longest_train": between(1, trees.MAX_TOKENS),
        "data.text_column": named,
        "data.label_column": named,
        "data.format": one_of("auto", "lines", "label_first"),
        "data.quotes": one_of(*QUOTES),
    }
