"""A ListOps model, ready to answer."""

import collections
import dataclasses
import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from ml_collections import ConfigDict

from l3_jax.batching import Batching, round_up
from launch import configs, devices, models
from tree_jax import Classifier, Composer, Parser, to_nested
from tree_jax.tasks.listops.expressions import CLASSES, TOKENS, read_expression, words

_SHORTEST_PADDING = 16
_TOKENS_AT_ONCE = 8192  # on each device
_FREE_AFTER_TRAINING = ("eval_batch_size", "data.")
_predict = jax.jit(Classifier.predict, static_argnums=0)


class Parse(NamedTuple):
    label: int
    probability: float
    tokens: list[str]
    order: list[int]

    @property
    def tree(self) -> Any:
        """Nested pairs of tokens."""
        return to_nested(self.tokens, self.order)


@dataclasses.dataclass(frozen=True)
class ListOpsModel:
    classifier: Classifier
    params: Any
    batch_size: int  # the most inputs at once on each device

    def parse(self, text: str) -> Parse:
        """The answer and the greedy tree. A malformed expression raises ValueError."""
        return dataclasses.replace(self, batch_size=1).parse_tokens([read_expression(text)])[0]

    def parse_tokens(self, inputs: Sequence[bytes]) -> list[Parse]:
        """Inputs are padded to a power of two, each of which is compiled once."""
        by_size = collections.defaultdict(list)
        for tokens in dict.fromkeys(inputs):
            by_size[round_up(len(tokens), _SHORTEST_PADDING)].append(tokens)
        params = jax.device_put(self.params, devices.replicated())
        predict = functools.partial(_predict, self.classifier, params)
        parses = {}
        for size, group in by_size.items():
            rows = min(self.batch_size, _TOKENS_AT_ONCE // size) * jax.device_count()
            items = [
                (np.frombuffer(tokens.ljust(size, b"\0"), np.uint8), np.int32(len(tokens)))
                for tokens in group
            ]
            outputs = Batching(rows, devices.data_parallel()).map(lambda x: predict(*x), items)
            for tokens, (chances, order) in zip(group, outputs, strict=True):
                merges = order[: len(tokens) - 1].tolist()
                answer = int(chances.argmax()), float(chances.max())
                parses[tokens] = Parse(*answer, words(tokens), merges)
        return [parses[tokens] for tokens in inputs]


def make_classifier(config: ConfigDict, *, quadratic: bool = False) -> Classifier:
    parser, composer = config.parser, config.composer
    return Classifier(
        Parser(parser.width, parser.cell, parser.leaves, quadratic),
        Composer(composer.width, composer.cell, composer.leaves, quadratic),
        len(TOKENS),
        CLASSES,
        config.embedding_scale,
    )


def open_model(
    name: str | Path, overrides: Mapping[str, str]
) -> tuple[ListOpsModel, ConfigDict, models.StoredModel]:
    """A stored model ready for use, and its config with the overrides."""
    stored = models.load(name, "latent-tree")
    config = configs.after_training(stored.config, overrides, _FREE_AFTER_TRAINING)
    return (
        ListOpsModel(make_classifier(config), stored.params, config.eval_batch_size),
        config,
        stored,
    )
