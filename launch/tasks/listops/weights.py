"""The shapes of a ListOps model's arrays. Its tokens and labels are always the same."""

from typing import Any

import jax

from launch.storage.models import StoredModel
from launch.tasks.listops.model import make_frame
from launch.tasks.trees.methods import make_classifier


def shapes_of(stored: StoredModel) -> Any:
    classifier = make_classifier(stored.config, make_frame(stored.config))
    return jax.eval_shape(classifier.init, jax.random.key(0))
