"""What the arrays of a model of text stand for, and their shapes."""

from collections.abc import Mapping
from typing import Any

import jax

from launch.storage.models import StoredModel
from launch.tasks.text.model import make_frame
from launch.tasks.trees.methods import make_classifier
from launch.training.task import NamedRows

_BY_WORD = {"parser/embedding": 0, "composer/embedding": 0, "vectors": 0}
_BY_LABEL = {
    **{"composer/head/kernel": 1, "composer/head/bias": 0},
    **{"composer/head/output/kernel": 1, "composer/head/output/bias": 0},
}


def named_rows(vocabulary: Mapping[str, Any]) -> list[NamedRows]:
    return [
        NamedRows("words", [0, *vocabulary["words"]], _BY_WORD),
        NamedRows("labels", vocabulary["labels"], _BY_LABEL),
    ]


def shapes_of(stored: StoredModel) -> Any:
    classifier = make_classifier(stored.config, make_frame(stored.config, stored.vocabulary))
    return jax.eval_shape(classifier.init, jax.random.key(0))
