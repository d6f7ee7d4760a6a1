"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from l3_jax.shapes.dense_model import DenseModel
from l3_jax.shapes.learner import Learner
from l3_jax.shapes.methods import Method
from l3_jax.shapes.relational_model import RelationalModel
from l3_jax.shapes.tower_model import TowerModel
from l3_jax.words import Vocabulary
from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.storage import models
from launch.tasks.searches import search_batching
from launch.tasks.shapes.config import SCHEMA
from launch.tasks.shapes.features import FrontEnd, open_front_end

_ARCHITECTURES = {"towers": TowerModel, "dense": DenseModel, "relational": RelationalModel}
_TASKS_ON_A_CPU = {"towers": 16, "dense": 8, "relational": 1}  # at once


class Model(NamedTuple):
    learner: Learner
    config: ConfigDict  # with the overrides
    front_end: FrontEnd


def make_method(config: ConfigDict, vocabulary: Vocabulary) -> Method:
    model = _ARCHITECTURES[config.model.architecture](vocabulary.size, config.model.width)
    return Method(config.method, model, **config.loss, **config.search, **config.multitask)


def make_learner(
    config: ConfigDict, vocabulary: Vocabulary, params: Any, front_end: FrontEnd
) -> Learner:
    return Learner(
        make_method(config, vocabulary),
        devices.on_all(params),
        vocabulary,
        front_end,
        search_batching(
            config, config.search.hypotheses / 100, _TASKS_ON_A_CPU[config.model.architecture]
        ),
    )


def open_model(stored: models.StoredModel, overrides: Mapping[str, str]) -> Model:
    config = SCHEMA.after_training(stored.config, overrides)
    front_end = open_front_end(config.features)
    if front_end.digest != stored.vocabulary["backbone"]:
        raise UserError(
            f"these {config.features.kind} weights are not those that the model was trained on; "
            "pass the right file as --config.features.weights"
        )
    vocabulary = Vocabulary(tuple(stored.vocabulary["words"]))
    return Model(make_learner(config, vocabulary, stored.params, front_end), config, front_end)
