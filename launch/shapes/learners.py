"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from l3_jax.shapes.dense_model import DenseModel
from l3_jax.shapes.learner import Learner
from l3_jax.shapes.methods import Method
from l3_jax.shapes.relational_model import RelationalModel
from l3_jax.words import Vocabulary
from launch import configs, devices, models
from launch.errors import UserError
from launch.shapes.features import FrontEnd, open_front_end

_FREE_AFTER_TRAINING = ("seed", "eval_batch_size", "search.", "data.", "multitask.", "features.w")


def make_method(config: ConfigDict, vocabulary: Vocabulary) -> Method:
    architecture = DenseModel if config.model.architecture == "dense" else RelationalModel
    model = architecture(vocabulary.size, config.model.width)
    return Method(config.method, model, **config.loss, **config.search, **config.multitask)


def make_learner(
    config: ConfigDict, vocabulary: Vocabulary, params: Any, front_end: FrontEnd
) -> Learner:
    return Learner(
        make_method(config, vocabulary),
        devices.on_all(params),
        vocabulary,
        front_end,
        devices.batching(config.eval_batch_size),
    )


def open_model(
    stored: models.StoredModel, overrides: Mapping[str, str]
) -> tuple[Learner, ConfigDict, FrontEnd]:
    config = configs.after_training(stored.config, overrides, _FREE_AFTER_TRAINING)
    front_end = open_front_end(config.features)
    if front_end.digest != stored.vocabulary["backbone"]:
        raise UserError(
            f"these {config.features.kind} weights are not those that the model was trained on; "
            "pass the right file as --config.features.weights"
        )
    vocabulary = Vocabulary(tuple(stored.vocabulary["words"]))
    return make_learner(config, vocabulary, stored.params, front_end), config, front_end
