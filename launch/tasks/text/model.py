"""A model of a text task, ready to answer."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.storage import models
from launch.tasks.text import data
from launch.tasks.text.config import schema_of
from launch.tasks.text.records import layout_of
from launch.tasks.trees import predictor as predicting
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.methods import make_classifier
from launch.tasks.trees.parses import Parse, parse_of
from tree_jax import Frame, analysis
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Words, tokenise
from tree_jax.tasks.text.vocabulary import Vocabulary


@dataclasses.dataclass(frozen=True)
class TextModel:
    predictor: predicting.Predictor
    config: ConfigDict
    vocabulary: Mapping[str, Any]  # words, labels, and the sizes of the embedding tables

    @property
    def texts(self) -> int:
        return self.predictor.classifier.frame.texts

    def parse(self, *texts: str) -> Parse:
        """The label and the tree of a raw sentence, or of a pair. Bad input raises ValueError."""
        if len(texts) != self.texts:
            raise ValueError(f"this model reads {self.texts} text(s) at a time, not {len(texts)}")
        return self.parse_words([tuple(map(tokenise, texts))])[0]

    def parse_words(self, inputs: Sequence[tuple[Words, ...]]) -> list[Parse]:
        if self.config.method == ORACLE:
            raise UserError("this model composes over gold trees, which raw text does not have")
        return self._parses(inputs, None)

    def parse_examples(self, examples: Sequence[Example]) -> list[Parse]:
        told = gold_trees(examples, self.config) if self.config.method == ORACLE else None
        return self._parses([example.texts for example in examples], told)

    def _parses(self, inputs: Sequence[tuple[Words, ...]], trees: list[Any] | None) -> list[Parse]:
        found = self.predictor(list(map(self._encode, inputs)), trees)
        return [
            parse_of(answer, self.vocabulary["labels"][answer.label], texts)
            for answer, texts in zip(found, inputs, strict=True)
        ]

    def score(self, examples: Sequence[Example]) -> tuple[dict[str, Any], analysis.Forest]:
        """A label that training never saw counts as missed."""
        gold = gold_trees(examples, self.config)
        inputs = [self._encode(example.texts) for example in examples]
        found = self.predictor(inputs, gold if self.config.method == ORACLE else None)
        numbers = {label: number for number, label in enumerate(self.vocabulary["labels"])}
        labels = [numbers.get(example.label, -1) for example in examples]
        marks: dict[str, list[bool]] = {label: [] for label in numbers}
        for example, answer, label in zip(examples, found, labels, strict=True):
            marks.setdefault(example.label, []).append(answer.label == label)
        scores = {
            **predicting.score(found, labels, gold),
            "by_label": {
                label: {"accuracy": sum(rights) / len(rights), "count": len(rights)}
                for label, rights in marks.items()
                if rights
            },
            "fingerprint": data.fingerprint(examples),
        }
        return scores, predicting.forest(found)

    @functools.cached_property
    def _encode(self) -> Any:
        return Vocabulary(self.vocabulary["words"], self.config.lower_case).encode


def gold_trees(examples: Sequence[Example], config: ConfigDict) -> list[Any] | None:
    trees = [example.trees for example in examples]
    if None not in trees:
        return trees
    if config.method == ORACLE:
        raise UserError(
            "the method gold needs a tree for every text. SST's files have them, "
            "and so do the official ones of SNLI and MultiNLI"
        )
    return None


def unseen_labels(examples: Sequence[Example], labels: Sequence[str], split: str) -> list[str]:
    """A note on them, if there are any."""
    known = set(labels)
    strays = [example.label for example in examples if example.label not in known]
    if not strays:
        return []
    return [
        f"{len(strays)} {split} rows have a label that training lacks, such as "
        f"{strays[0][:40]!r}; they count as wrong"
    ]


def make_frame(config: ConfigDict, vocabulary: Mapping[str, Any]) -> Frame:
    return Frame(
        1 + len(vocabulary["words"]),
        len(vocabulary["labels"]),
        config.embedding_scale,
        texts=len(layout_of(config).columns) - 1,
        vector_size=vocabulary["vector_size"],
        tuned_words=1 + vocabulary["trained_words"],
        tuned_by=tuple(half for half in ("parser", "composer") if config[half].tunes_vectors),
        dropout=config.dropout,
        word_dropout=config.word_dropout,
        head_width=config.head.width,
        batch_norm=config.head.batch_norm,
    )


def open_model(stored: models.StoredModel, overrides: Mapping[str, str]) -> TextModel:
    config = schema_of(stored.config.task).after_training(stored.config, overrides)
    frame = make_frame(config, stored.vocabulary)
    if frame.texts != make_frame(stored.config, stored.vocabulary).texts:
        raise UserError("training fixed whether there is a config.data.second_text_column")
    classifier = make_classifier(config, frame)
    predictor = predicting.Predictor(classifier, stored.params, config.eval_batch_size)
    return TextModel(predictor, config, stored.vocabulary)
