"""A model of a text task, ready to answer, and what its arrays stand for."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.pretrained.encoder import Encoder, open_encoder
from launch.runtime.errors import UserError
from launch.runtime.precision import DOTS
from launch.runtime.progress import progress_bar
from launch.storage.migration import speller_of
from launch.storage.models import StoredModel
from launch.tasks.text import data
from launch.tasks.text.confusion import class_scores
from launch.tasks.text.features import MOST_TUNED_WORDS, check_lengths, features_of
from launch.tasks.text.records import layout_of, splitter_of
from launch.tasks.trees import predictor as predicting
from launch.tasks.trees.answers import Answers, answers_of
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.model import Text, TreeModel, as_written, make_predictor
from launch.training.experiment import Batch, Scores
from launch.training.task import NamedRows
from pretrained_jax.bert import Architecture
from tree_jax import Frame, analysis
from tree_jax.contextual import FeatureFrame
from tree_jax.curriculum import Texts
from tree_jax.tasks.text.examples import NO_LABEL, Example, Origin
from tree_jax.tasks.text.tokens import MAX_TOKENS, Words, split_on_spaces, unescape
from tree_jax.tasks.text.vocabulary import Vocabulary

_ENCODED_AT_ONCE = 2048
_BY_WORD = {"parser/embedding": 0, "composer/embedding": 0, "vectors": 0}
_BY_LABEL = {
    **{"composer/head/kernel": 1, "composer/head/bias": 0},
    **{"composer/head/output/kernel": 1, "composer/head/output/bias": 0},
}


@dataclasses.dataclass(frozen=True, repr=False)
class TextModel(TreeModel[Example]):
    """A model of sentences, or of pairs of them."""

    vocabulary: JsonObject  # words, labels, and the sizes of the embedding tables
    encoder: Encoder | None = None

    @property
    def classes(self) -> list[str]:
        """Its labels, in the order of its probabilities."""
        return list(self.vocabulary["labels"])

    @property
    def most_tokens(self) -> int:
        """Of a text to parse."""
        return MOST_TUNED_WORDS if self.config.encoder.tuned_layers else MAX_TOKENS

    def read(self, texts: Sequence[Text]) -> Example:
        """Splits a raw text by the tokeniser that training used."""
        words, written = [], tuple(map(as_written, texts))
        for text, raw in zip(texts, written, strict=True):
            split = splitter_of(self.config) if isinstance(text, str) else split_on_spaces
            words.append(split(raw, self.most_tokens))
        return Example(tuple(words), NO_LABEL, origin=Origin(texts=written))

    def answer(self, examples: Sequence[Example]) -> Answers:
        """Of raw text. A model on an encoder also answers at each node of a single text's tree."""
        self._refuse_oracle()
        is_single = self.texts == 1 and self.config.method == "cooperative"
        predictor = dataclasses.replace(self.predictor, at_nodes=bool(self.encoder) and is_single)
        found = self._predict(predictor, list(map(self._unescaped, examples)))
        inputs = [example.texts for example in examples]
        return answers_of(self.predictor, found, self.classes, inputs)

    def parse_examples(self, examples: Sequence[Example]) -> Answers:
        """Of a data set's examples, whose gold trees an oracle may read."""
        found, inputs = self.predict_examples(examples), [example.texts for example in examples]
        return answers_of(self.predictor, found, self.classes, inputs)

    def predict_examples(self, examples: Sequence[Example]) -> list[predicting.Prediction]:
        """Of a data set's examples. An encoder's features of them are kept on disk."""
        told = gold_trees(examples, self.config) if self.config.method == ORACLE else None
        if not self.encoder:
            return self.predictor([self._encode(example.texts) for example in examples], told)
        check_lengths(self.config.encoder, examples)
        table, rows = features_of(self.encoder, examples, cached=True)
        return self.predictor(rows, told, table)

    def score(
        self, examples: Sequence[Example], found: Sequence[predicting.Prediction] = ()
    ) -> tuple[Scores, analysis.Forest]:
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

    def _arrays_of(self, examples: Sequence[Example]) -> Batch:
        self._refuse_oracle()
        examples = list(map(self._unescaped, examples))
        if not self.encoder:
            return predicting.as_one_batch([self._encode(example.texts) for example in examples])
        table, rows = features_of(self.encoder, examples, cached=False)
        tokens, lengths = predicting.as_one_batch(rows)
        return table[tokens].astype("float32"), lengths

    def _refuse_oracle(self) -> None:
        if self.config.method == ORACLE:
            raise UserError("this model composes over gold trees, which raw text does not have")

    def _unescaped(self, example: Example) -> Example:
        """A user's own token such as -LRB- is shown as it was given, and read as its bracket."""
        if self.config.split_on_spaces:
            return example
        return example._replace(texts=tuple(tuple(map(unescape, text)) for text in example.texts))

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

    @functools.cached_property
    def _encode(self) -> Callable[[Sequence[Words]], Texts]:
        return Vocabulary(self.vocabulary["words"], self.config.lower_case).encode


def gold_trees(examples: Sequence[Example], config: ConfigDict) -> list[Any] | None:
    """Each example's, or None if one has none, which the oracle refuses."""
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


def make_frame(config: ConfigDict, vocabulary: JsonObject) -> Frame:
    """The embeddings or features, and the head, at the sizes that the vocabulary gives."""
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
        dot=DOTS[config.encoder.precision],
    )


def recorded_revision(vocabulary: JsonObject, source: str) -> str:
    """The commit of this model on Hugging Face that training read, or nothing."""
    return str(vocabulary.get("revisions", {}).get(source, ""))


def revision_record(source: str, revision: str) -> dict[str, Any]:
    """The part of a vocabulary that `recorded_revision` reads."""
    return {"revisions": {source: revision}} if revision else {}


def vocabulary_of_features(encoder: Encoder) -> dict[str, Any]:
    """All but the labels, for a model that reads this encoder's features."""
    sizes = {"trained_words": 0, "vector_size": encoder.sizes.width, "words": []}
    revision = revision_record(encoder.settings.source, encoder.revision)
    return {**sizes, **revision, "encoder": encoder.record}


def recorded_encoder(config: ConfigDict, vocabulary: JsonObject) -> Encoder:
    """The config's. If the vocabulary records an encoder, it must be that one."""
    revision = recorded_revision(vocabulary, config.encoder.source)
    if not (record := vocabulary.get("encoder")):
        return open_encoder(config.encoder, revision=revision)
    return open_encoder(config.encoder, record, revision, speller_of(record["spelling"]))


def open_model(stored: StoredModel) -> TextModel:
    """With its encoder, if it has one, which must be the one that training read."""
    config = stored.config
    predictor = make_predictor(stored, make_frame(config, stored.vocabulary))
    has_encoder = "encoder" in stored.vocabulary
    if not has_encoder and config.encoder.source:
        raise UserError("this model trained with no encoder, so it takes no config.encoder.source")
    encoder = recorded_encoder(config, stored.vocabulary) if has_encoder else None
    return TextModel(predictor, config, stored.vocabulary, encoder)


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """Words and labels."""
    return [
        NamedRows("words", [0, *vocabulary["words"]], _BY_WORD),
        NamedRows("labels", vocabulary["labels"], _BY_LABEL),
    ]
