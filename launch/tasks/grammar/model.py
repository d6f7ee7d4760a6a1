"""A model of grammar: a text model that has a parser, and no composer and no labels."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.storage.models import StoredModel
from launch.tasks.grammar.config import as_text_config
from launch.tasks.text.model import TextModel, recorded_encoder
from launch.tasks.trees.predictor import BeamTree, Prediction, Predictor
from launch.training.task import NamedRows
from tree_jax import Parser, trees
from tree_jax.contextual import FeatureFrame
from tree_jax.imitation import Imitator
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.punctuation import with_marked_phrases
from tree_jax.tasks.text.runs import runs_of


@dataclasses.dataclass(frozen=True, repr=False)
class GrammarModel(TextModel):
    """A parser alone. In raw text, each sentence, quotation and pair of brackets is a phrase."""

    def _predict(self, predictor: Predictor, examples: Sequence[Example]) -> list[Prediction]:
        return list(map(_with_marked_phrases, super()._predict(predictor, examples), examples))


def _with_marked_phrases(found: Prediction, example: Example) -> Prediction:
    """Trees of a beam that become one tree add up their probabilities."""
    assert found.orders is not None  # only a model with no parser has none
    (tokens,), (order,) = example.texts, found.orders
    runs = runs_of(tokens, *example.origin.texts)
    if not found.beams:
        return found._replace(orders=[with_marked_phrases(order, runs)])
    by_spans: dict[frozenset[trees.Span], BeamTree] = {}
    for tree in found.beams[0]:
        order = with_marked_phrases(tree.order, runs)
        spans = frozenset(trees.spans(order, len(tokens)))
        same = by_spans.get(spans, BeamTree(order, -np.inf, 0.0))
        log_probability = float(np.logaddexp(same.log_probability, tree.log_probability))
        by_spans[spans] = BeamTree(same.order, log_probability, same.share + tree.share)
    beam = sorted(by_spans.values(), key=lambda tree: -tree.share)
    return found._replace(orders=[beam[0].order], beams=[beam])


def make_imitator(config: ConfigDict, vocabulary: JsonObject) -> Imitator:
    """For features of the size that the vocabulary gives."""
    frame = FeatureFrame(1, 0, vector_size=vocabulary["vector_size"], dropout=config.dropout)
    return Imitator(Parser(config.parser.width, config.parser.cell, config.parser.leaves), frame)


def open_model(stored: StoredModel) -> GrammarModel:
    """With its encoder, which must be the one that training read."""
    config, vocabulary = as_text_config(stored.config), stored.vocabulary
    imitator = make_imitator(stored.config, vocabulary)
    predictor = Predictor(imitator, stored.params, config.eval_batch_size)
    return GrammarModel(predictor, config, vocabulary, recorded_encoder(config, vocabulary))


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """None: it has no table of words or labels."""
    return []
