"""A model of grammar: a text model that has a parser, and no composer and no labels."""

import jax
from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.storage.models import StoredModel
from launch.tasks.grammar.config import as_text_config
from launch.tasks.text.model import TextModel, recorded_encoder
from launch.tasks.trees.predictor import Predictor
from launch.training.experiment import Params
from launch.training.task import NamedRows
from tree_jax import Parser
from tree_jax.contextual import FeatureFrame
from tree_jax.imitation import Imitator


def make_imitator(config: ConfigDict, vocabulary: JsonObject) -> Imitator:
    """For features of the size that the vocabulary gives."""
    frame = FeatureFrame(1, 0, vector_size=vocabulary["vector_size"], dropout=config.dropout)
    return Imitator(Parser(config.parser.width, config.parser.cell, config.parser.leaves), frame)


def open_model(stored: StoredModel) -> TextModel:
    """With its encoder, which must be the one that training read."""
    config, vocabulary = as_text_config(stored.config), stored.vocabulary
    imitator = make_imitator(stored.config, vocabulary)
    predictor = Predictor(imitator, stored.params, config.eval_batch_size)
    return TextModel(predictor, config, vocabulary, recorded_encoder(config, vocabulary))


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """None: it has no table of words or labels."""
    return []


def weight_shapes(stored: StoredModel) -> Params:
    """Those that the config and the vocabulary call for."""
    return jax.eval_shape(make_imitator(stored.config, stored.vocabulary).init, jax.random.key(0))
