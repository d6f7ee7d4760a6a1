"""A model of shapes: the core's objects for its config, and what its arrays stand for."""

import dataclasses

from ml_collections import ConfigDict

from l3_jax.shapes.dense_model import DenseModel
from l3_jax.shapes.learner import Learner
from l3_jax.shapes.methods import Method
from l3_jax.shapes.relational_model import RelationalModel
from l3_jax.shapes.tower_model import TowerModel
from l3_jax.words import UNKNOWN, Vocabulary
from launch.data.files import JsonObject
from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.concepts.commands import search_batching
from launch.tasks.shapes.familiarity import trained_scale
from launch.tasks.shapes.features import FrontEnd, open_front_end
from launch.training.experiment import Params
from launch.training.task import NamedRows

_ARCHITECTURES = {"towers": TowerModel, "dense": DenseModel, "relational": RelationalModel}
_TASKS_ON_A_CPU = {"towers": 16, "dense": 8, "relational": 1}  # at once
_BY_WORD = {
    **{"read_words": 0, "read_words/embedding": 0, "written_words": 0},
    **{"word_kernel": 1, "word_table": 1, "word_bias": 0},
}


def make_method(config: ConfigDict, vocabulary: Vocabulary) -> Method:
    architecture = _ARCHITECTURES[config.model.architecture]
    own_settings = config.dense if architecture is DenseModel else {}
    model = architecture(vocabulary.size, config.model.width, **own_settings)
    return Method(config.method, model, **config.loss, **config.search, **config.multitask)


def make_learner(
    config: ConfigDict, vocabulary: Vocabulary, params: Params, front_end: FrontEnd
) -> Learner:
    """With its weights on all the devices."""
    on_cpu = _TASKS_ON_A_CPU[config.model.architecture]
    batching = search_batching(config, config.search.hypotheses / 100, on_cpu)
    method = make_method(config, vocabulary)
    return Learner(method, devices.on_all(params), vocabulary, batching, featurise=front_end)


def open_model(stored: StoredModel) -> Learner:
    """The learner that `l3_jax.shapes.infer` takes."""
    learner, _ = open_with_front_end(stored)
    return dataclasses.replace(learner, needs_black=trained_scale(stored) is not None)


def open_with_front_end(stored: StoredModel) -> tuple[Learner, FrontEnd]:
    """Refuses a backbone other than the one that training used."""
    config = stored.config
    front_end = open_front_end(config.features)
    if front_end.digest != stored.vocabulary["backbone"]:
        raise UserError(
            f"these {config.features.kind} weights are not those that the model was trained on; "
            "pass the right file as --config.features.weights"
        )
    vocabulary = Vocabulary(tuple(stored.vocabulary["words"]))
    return make_learner(config, vocabulary, stored.params, front_end), front_end


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """The words of descriptions."""
    return [NamedRows("words", [0, UNKNOWN, *vocabulary["words"]], _BY_WORD)]
