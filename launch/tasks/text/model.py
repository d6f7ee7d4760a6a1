"""A model of a text task, ready to answer."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.runtime.progress import progress_bar
from launch.storage import models
from launch.tasks.text import data
from launch.tasks.text.config import schema_of
from launch.tasks.text.confusion import class_scores
from launch.tasks.text.encoder.features import MOST_TUNED_WORDS, check_lengths, features_of
from launch.tasks.text.encoder.model import Encoder, open_encoder
from launch.tasks.text.records import layout_of, splitter_of
from launch.tasks.trees import predictor as predicting
from launch.tasks.trees.answers import Answers, answers_of, as_text, read_each
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.methods import make_classifier
from launch.tasks.trees.model import TreeModel
from launch.tasks.trees.parses import Parse
from tree_jax import Frame, analysis
from tree_jax.bert import Architecture
from tree_jax.contextual import FeatureFrame
from tree_jax.tasks.text.examples import NO_LABEL, Example, Origin
from tree_jax.tasks.text.tokens import MAX_TOKENS
from tree_jax.tasks.text.vocabulary import Vocabulary

_ENCODED_AT_ONCE = 2048


@dataclasses.dataclass(frozen=True)
class TextModel(TreeModel):
    vocabulary: Mapping[str, Any]  # words, labels, and the sizes of the embedding tables
    encoder: Encoder | None = None

    @property
    def texts(self) -> int:
        return self.predictor.classifier.frame.texts

    @property
    def classes(self) -> list[str]:
        return list(self.vocabulary["labels"])

    @property
    def most_tokens(self) -> int:
        """Of a text to parse."""
        return MOST_TUNED_WORDS if self.config.encoder.tuned_layers else MAX_TOKENS

    def parse(self, *texts: str) -> Parse:
        """The label and the tree of a raw sentence, or of a pair. Bad input raises ValueError."""
        return self.parse_raw([self._read(texts)])[0]

    def parse_all(self, inputs: Iterable[str | Sequence[str]]) -> Answers:
        """Answers many inputs, in batches.

        Args:
          inputs: Raw sentences or, for a model of pairs, pairs of them.

        Returns:
          Their labels, probabilities, trees and vectors, in order.

        Raises:
          ValueError: Naming the first input that is empty, too long or no text.
        """
        return self.parse_raw(
            read_each(inputs, lambda given: self._read([given] if self.texts == 1 else given))
        )

    def parse_raw(self, examples: Sequence[Example]) -> Answers:
        if self.config.method == ORACLE:
            raise UserError("this model composes over gold trees, which raw text does not have")
        is_single = self.texts == 1 and self.config.method == "cooperative"
        predictor = dataclasses.replace(self.predictor, at_nodes=bool(self.encoder) and is_single)
        found = self._predict(predictor, examples)
        inputs = [example.texts for example in examples]
        return answers_of(self.predictor, found, self.classes, inputs)

    def parse_examples(self, examples: Sequence[Example]) -> Answers:
        found, inputs = self.predict_examples(examples), [example.texts for example in examples]
        return answers_of(self.predictor, found, self.classes, inputs)

    def predict_examples(self, examples: Sequence[Example]) -> list[predicting.Prediction]:
        told = gold_trees(examples, self.config) if self.config.method == ORACLE else None
        if not self.encoder:
            return self.predictor([self._encode(example.texts) for example in examples], told)
        check_lengths(self.config.encoder, examples)
        table, rows = features_of(self.encoder, examples, cached=True)
        return self.predictor(rows, told, table)

    def score(
        self, examples: Sequence[Example], found: Sequence[predicting.Prediction] = ()
    ) -> tuple[dict[str, Any], analysis.Forest]:
        """A label that training never saw counts as missed. `found` saves predicting again."""
        found, classes = found or self.predict_examples(examples), self.classes
        numbers = {label: number for number, label in enumerate(classes)}
        truths = [example.label for example in examples]
        scores = {
            **predicting.score(found, [numbers.get(label, -1) for label in truths], None),
            **class_scores(truths, [classes[answer.label] for answer in found], classes),
            "fingerprint": data.fingerprint(examples),
        }
        forest, gold = predicting.forest(found), gold_trees(examples, self.config)
        if forest and gold:
            invented = [spans for example in examples for spans in example.invented]
            orders = [order for trees in gold for order in trees]
            scores["f1"] = analysis.mean_f1(forest, orders, invented)
        return scores, forest

    def _predict(
        self, predictor: predicting.Predictor, examples: Sequence[Example]
    ) -> list[predicting.Prediction]:
        """Of raw text, whose features are neither kept on disk nor all held at once."""
        if not self.encoder:
            return predictor([self._encode(example.texts) for example in examples])
        found = []
        with progress_bar("encoding", len(examples), "input") as bar:
            for start in range(0, len(examples), _ENCODED_AT_ONCE):
                part = examples[start : start + _ENCODED_AT_ONCE]
                table, rows = features_of(self.encoder, part, cached=False)
                found += predictor(rows, None, table)
                bar.update(len(part))
        return found

    def _read(self, texts: Any) -> Example:
        count = len(texts) if isinstance(texts, Sized) and not isinstance(texts, str) else 1
        if count != self.texts:
            raise ValueError(f"this model reads {self.texts} text(s) at a time, not {count}")
        raw = tuple(map(as_text, texts))
        words = tuple(splitter_of(self.config)(text, self.most_tokens) for text in raw)
        return Example(words, NO_LABEL, origin=Origin(texts=raw))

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
            "and so do the official ones of SNLI and MultiNLI. In the task text, "
            "--config.data.tree_column names their column"
        )
    return None


def make_frame(config: ConfigDict, vocabulary: Mapping[str, Any]) -> Frame:
    frame = Frame(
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
        output_bound=config.head.output_bound,
    )
    if "encoder" not in vocabulary:
        return frame
    return FeatureFrame(
        **dataclasses.asdict(dataclasses.replace(frame, tuned_by=())),
        sizes=Architecture(**vocabulary["encoder"]["sizes"]),
        tuned_layers=config.encoder.tuned_layers,
        together=config.encoder.pairs_together,
        rounded=config.encoder.precision == "bfloat16",
    )


def recorded_revision(vocabulary: Mapping[str, Any], source: str) -> str:
    """The commit of this model on Hugging Face that training read, or nothing."""
    return str(vocabulary.get("revisions", {}).get(source, ""))


def open_model(stored: models.StoredModel, overrides: Mapping[str, str]) -> TextModel:
    config = schema_of(stored.config.task).after_training(stored.config, overrides)
    frame = make_frame(config, stored.vocabulary)
    if frame.texts != make_frame(stored.config, stored.vocabulary).texts:
        raise UserError("training fixed whether there is a config.data.second_text_column")
    classifier = make_classifier(config, frame)
    predictor = predicting.Predictor(classifier, stored.params, config.eval_batch_size)
    record = stored.vocabulary.get("encoder")
    if not record and config.encoder.source:
        raise UserError("this model trained with no encoder, so it takes no config.encoder.source")
    revision = recorded_revision(stored.vocabulary, config.encoder.source)
    encoder = open_encoder(config.encoder, record, revision) if record else None
    return TextModel(predictor, config, stored.vocabulary, encoder)
