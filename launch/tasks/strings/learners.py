"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from l3_jax.strings.architecture import Architecture
from l3_jax.strings.gru_model import GRUModel
from l3_jax.strings.learner import Learner
from l3_jax.strings.methods import Method, SearchSettings
from l3_jax.strings.pointer_model import PointerModel
from l3_jax.strings.vocabulary import FIRST_LETTER, Vocabulary
from launch.runtime import devices
from launch.storage import models
from launch.tasks.searches import search_batching
from launch.tasks.strings.config import SCHEMA


class Model(NamedTuple):
    learner: Learner
    config: ConfigDict  # with the overrides


def make_method(config: ConfigDict, vocabulary: Vocabulary, num_tasks: int = 0) -> Method:
    sizes, model = (FIRST_LETTER + len(vocabulary.letters), len(vocabulary.tokens)), config.model
    architecture: Architecture = (
        GRUModel(*sizes, model.width, model.letter_size, model.word_size)
        if model.architecture == "gru"
        else PointerModel(*sizes, model.width, model.letter_size, model.slots, model.blank_rate)
    )
    return Method(
        config.method, architecture, **config.loss, **config.multitask, num_tasks=num_tasks
    )


def make_learner(config: ConfigDict, vocabulary: Vocabulary, params: Any) -> Learner:
    return Learner(
        make_method(config, vocabulary),
        devices.on_all(params),
        vocabulary,
        SearchSettings(**config.search),
        search_batching(config, config.search.hypotheses / 100),
    )


def open_model(stored: models.StoredModel, overrides: Mapping[str, str]) -> Model:
    config = SCHEMA.after_training(stored.config, overrides)
    words = stored.vocabulary
    vocabulary = Vocabulary(tuple(words["letters"]), tuple(words["words"]), config.language)
    return Model(make_learner(config, vocabulary, stored.params), config)
