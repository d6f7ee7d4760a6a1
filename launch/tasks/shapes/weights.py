"""What the arrays of a model of shapes stand for, and their shapes."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp

from l3_jax.words import UNKNOWN, Vocabulary
from launch.storage.models import StoredModel
from launch.tasks.shapes.learners import make_method
from launch.training.task import NamedRows

_BY_WORD = {
    **{"read_words": 0, "read_words/embedding": 0, "written_words": 0},
    **{"word_kernel": 1, "word_table": 1, "word_bias": 0},
}


def named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    return [NamedRows("words", [0, UNKNOWN, *vocabulary["words"]], _BY_WORD)]


def shapes_of(stored: StoredModel) -> Any:
    method = make_method(stored.config, Vocabulary(tuple(stored.vocabulary["words"])))
    features = jnp.zeros(stored.vocabulary["features"])
    concepts = len(stored.params.get("task_vectors", [0]))
    return jax.eval_shape(lambda key: method.init(key, features, concepts), jax.random.key(0))
