"""What the arrays of a model of strings stand for, and their shapes."""

from collections.abc import Mapping
from typing import Any

import jax

from l3_jax.strings.vocabulary import FIRST_LETTER, Vocabulary
from launch.storage.models import StoredModel
from launch.tasks.strings.learners import make_method
from launch.training.task import NamedRows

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


def named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    letters = [*range(FIRST_LETTER), *vocabulary["letters"]]
    return [
        NamedRows("letters", letters, _BY_LETTER | _BY_HEAD_AND_LETTER, _BY_HEAD_AND_LETTER),
        NamedRows("tokens of descriptions", [*letters, *vocabulary["words"]], _BY_TOKEN),
    ]


def shapes_of(stored: StoredModel) -> Any:
    vocabulary = Vocabulary(tuple(stored.vocabulary["letters"]), tuple(stored.vocabulary["words"]))
    tasks = len(stored.params.get("task_vectors", [0]))
    return jax.eval_shape(make_method(stored.config, vocabulary, tasks).init, jax.random.key(0))
