"""A model of strings: the core's objects for its config, and what its arrays stand for."""

from ml_collections import ConfigDict

from l3_jax.strings.architecture import Architecture
from l3_jax.strings.gru_model import ConditionedGRUModel, GRUModel
from l3_jax.strings.learner import Learner
from l3_jax.strings.methods import Method
from l3_jax.strings.pointer_model import PointerModel
from l3_jax.strings.vocabulary import FIRST_LETTER, Vocabulary
from launch.data.files import JsonObject
from launch.runtime import devices
from launch.storage.models import StoredModel
from launch.tasks.concepts.commands import search_batching
from launch.training.experiment import Params
from launch.training.task import NamedRows

_GRU_MODELS = {"gru": GRUModel, "conditioned_gru": ConditionedGRUModel}
_BY_HEAD_AND_LETTER = {"description_reader/Dense_3/kernel": 1, "description_reader/Dense_3/bias": 0}
_BY_LETTER = {
    **{"letters": 0, "output_decoder/kernel": 1, "output_decoder/bias": 0},
    **{"editor/embedding": 0, "example_encoder/embedding": 0},
}
_BY_TOKEN = {
    **{"words": 0, "description_decoder/kernel": 1, "description_decoder/bias": 0},
    **{"describer/embedding": 0, "describer/word_kernel": 1, "describer/word_bias": 0},
    "description_reader/embedding": 0,
}


def make_method(config: ConfigDict, vocabulary: Vocabulary, num_tasks: int = 0) -> Method:
    """`num_tasks` is needed only to make `multitask`'s first weights."""
    sizes, model = (FIRST_LETTER + len(vocabulary.letters), len(vocabulary.tokens)), config.model
    architecture: Architecture = (
        _GRU_MODELS[model.architecture](*sizes, model.width, model.letter_size, model.word_size)
        if model.architecture in _GRU_MODELS
        else PointerModel(*sizes, model.width, model.letter_size, model.slots, model.blank_rate)
    )
    settings = {**config.loss, **config.search, **config.multitask}
    return Method(config.method, architecture, **settings, num_tasks=num_tasks)


def make_learner(config: ConfigDict, vocabulary: Vocabulary, params: Params) -> Learner:
    """With its weights on all the devices."""
    batching = search_batching(config, config.search.hypotheses / 100)
    return Learner(make_method(config, vocabulary), devices.on_all(params), vocabulary, batching)


def open_model(stored: StoredModel) -> Learner:
    """The learner that `l3_jax.strings.infer` takes."""
    return make_learner(stored.config, _vocabulary_of(stored), stored.params)


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """Letters, and the tokens of descriptions, which are the letters and then the words."""
    letters = [*range(FIRST_LETTER), *vocabulary["letters"]]
    return [
        NamedRows("letters", letters, _BY_LETTER | _BY_HEAD_AND_LETTER, _BY_HEAD_AND_LETTER),
        NamedRows("tokens of descriptions", [*letters, *vocabulary["words"]], _BY_TOKEN),
    ]


def _vocabulary_of(stored: StoredModel) -> Vocabulary:
    known = stored.vocabulary
    return Vocabulary(tuple(known["letters"]), tuple(known["words"]), stored.config.language)
