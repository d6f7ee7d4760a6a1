"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
from ml_collections import ConfigDict

from l3_jax.edits.copier import Copier
from l3_jax.edits.imitator import Imitator
from l3_jax.edits.judge import Judge
from l3_jax.edits.learner import Drawer, Learner
from l3_jax.edits.proposer import Proposer
from l3_jax.edits.signs import Sign
from launch.storage import models
from launch.storage.models import StoredModel
from launch.tasks.edits.config import SCHEMA


class Model(NamedTuple):
    learner: Learner | Imitator
    config: ConfigDict  # with the overrides


def make_learner(
    config: ConfigDict, vocabulary: Mapping[str, Any], params: Any
) -> Learner | Imitator:
    """It works on one device of each host, since a search is one small graph after another."""
    params = jax.device_get(params)
    if config.method == "meta":
        return Imitator(Copier(config.model.width), params)
    proposer = Proposer(config.model.width, learned=config.search.prior == "learned")
    drawer = Drawer(proposer, params, vocabulary["features"], config.search.hypotheses)
    if not config.judge.tasks:
        shipped = models.load(config.task, SCHEMA)
        config, vocabulary, params = shipped.config, shipped.vocabulary, shipped.params
    signs = [Sign(*sign) for sign in vocabulary["signs"]]
    return Learner(drawer, Judge(config.judge.width, params["judge"], vocabulary["facts"], signs))


def open_model(stored: StoredModel, overrides: Mapping[str, str]) -> Model:
    config = SCHEMA.after_training(stored.config, overrides)
    return Model(make_learner(config, stored.vocabulary, stored.params), config)
