"""What the arrays of an agent stand for, and their shapes."""

from collections.abc import Mapping
from typing import Any

import jax

from l3_jax.words import UNKNOWN
from launch.storage.models import StoredModel
from launch.tasks.navigation.learners import make_agent
from launch.training.task import NamedRows

_BY_WORD = {"vectors": 0, "prior/words": 0, "prior/table": 1, "prior/bias": 0}


def named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    """An agent with no words has a vector for each training task, and those are not kept."""
    names = [0, UNKNOWN, *vocabulary["words"]] if vocabulary["words"] else []
    return [NamedRows("words", names, _BY_WORD)]


def shapes_of(stored: StoredModel) -> Any:
    (words,) = named_rows(stored.vocabulary)
    tokens = len(words.names or stored.params.get("vectors", [0]))
    return jax.eval_shape(make_agent(stored.config, tokens).init, jax.random.key(0))
