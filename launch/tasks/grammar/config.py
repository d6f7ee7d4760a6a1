"""Presets for grammar. docs/trees/grammar.md has their times and scores.

latent-tree train --config=grammar/quick --workdir=runs/grammar --data=sentences.txt
"""

from ml_collections import ConfigDict

from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.requirements import COMMON, POSITIVE, between, one_of
from launch.settings.schema import Schema, flatten
from launch.tasks.text import config as text
from launch.tasks.trees import config as trees

# What makes a parser, and so what `--init_from` gives the config of a text task.
OF_THE_PARSER = ("parser.width", "parser.cell", "parser.leaves", "encoder.source", "encoder.layers")
_LONGEST = 256  # the teacher's time is cubic in a sentence's length


def quick() -> ConfigDict:
    """A parser on RoBERTa's features, taught by its attention or by a treebank."""
    return ConfigDict(
        {
            **loop("grammar", trees.IMITATION, steps=4000, batch_size=32),
            "encoder": {"source": "FacebookAI/roberta-base", "layers": 10, "precision": "bfloat16"},
            "penn_tokens": True,
            "teacher": {
                "heads": 30,  # how many of the encoder's to listen to
                "choice_size": 300,  # how many sentences they are chosen on
                "right_weight": 1.4,
            },
            "parser": {"width": 64, "cell": "lstm", "leaves": "bilstm"},
            "dropout": 0.35,
            "optimizer": {
                **adam(3e-3),
                **{"name": "muon", "b2": 0.98, "weight_decay": 0.1, "clip_norm": 1.0},
                **{"warmup_steps": 20, "decay_share": 0.8},
            },
            "batches": {"ends": (10, 16, 24, 36)},
            "data": {
                "seed": 0,
                "val_size": 500,
                "train_size": 12_000,  # the most sentences to train on
                "longest_train": 64,
                "text_column": "text",
                "format": "auto",
                "quotes": "auto",
            },
        }
    )


def smoke() -> ConfigDict:
    """A tiny `quick`, which checks an installation in seconds once it has the encoder."""
    config = quick()
    shorten_for_smoke(config)
    config.encoder.layers, config.batches.ends = 2, (64,)
    config.teacher.update(heads=4, choice_size=20)
    config.parser.update(width=8, leaves="affine")
    config.data.update(val_size=20, train_size=100)
    return config


def as_text_config(config: ConfigDict) -> ConfigDict:
    """The config of the text task that reads files and features as this one does."""
    fields, as_text = flatten(config.to_dict()), text.encoder("text")
    shared = fields.keys() & flatten(as_text.to_dict()).keys() - {"task"}
    as_text.update_from_flattened_dict({name: fields[name] for name in shared})
    return as_text


_OF_TEXT = text.schema_of("text").requirements
SCHEMA = Schema(
    "grammar",
    {"quick": quick, "smoke": smoke},
    {
        **{name: _OF_TEXT[name] for name in flatten(quick().to_dict()) if name in _OF_TEXT},
        **COMMON,
        "task": one_of("grammar"),
        "method": one_of(trees.IMITATION),
        "teacher.heads": POSITIVE,
        "teacher.choice_size": between(1, 10_000),
        "teacher.right_weight": POSITIVE,
        "data.train_size": POSITIVE,
        "data.longest_train": between(3, _LONGEST),
    },
    (*trees.FREE_AFTER_TRAINING, "encoder.source"),  # whose weights are checked
)
