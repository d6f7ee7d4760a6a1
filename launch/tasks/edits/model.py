"""A model of edits: the core's objects for its config, and what its arrays stand for."""

import jax
from ml_collections import ConfigDict

from l3_jax.edits.confidence.judge import Judge
from l3_jax.edits.confidence.signs import Sign
from l3_jax.edits.learner import Learner
from l3_jax.edits.meta.copier import Copier
from l3_jax.edits.meta.learner import MetaLearner
from l3_jax.edits.search.proposer import Proposer
from l3_jax.edits.search.sampler import RuleSampler
from launch.data.files import JsonObject
from launch.storage import models
from launch.storage.models import StoredModel
from launch.tasks.edits.config import SCHEMA
from launch.training.experiment import Params
from launch.training.task import NamedRows


def make_learner(
    config: ConfigDict, vocabulary: JsonObject, params: Params
) -> Learner | MetaLearner:
    """It works on one device of each host, since a search is one small graph after another."""
    params = jax.device_get(params)
    if config.method == "meta":
        return MetaLearner(Copier(config.model.width), params)
    proposer = Proposer(config.model.width, learned=config.search.prior == "learned")
    sampler = RuleSampler(proposer, params, vocabulary["features"], config.search.hypotheses)
    if not config.judge.tasks:
        shipped = models.load(config.task, SCHEMA)
        config, vocabulary, params = shipped.config, shipped.vocabulary, shipped.params
    signs = [Sign(*sign) for sign in vocabulary["signs"]]
    return Learner(sampler, Judge(config.judge.width, params["judge"], vocabulary["facts"], signs))


def open_model(stored: StoredModel) -> Learner | MetaLearner:
    """The learner that `l3_jax.edits.infer` takes."""
    return make_learner(stored.config, stored.vocabulary, stored.params)


def named_rows(known: JsonObject) -> list[NamedRows]:
    """The inputs of the proposer and of the judge, and the judge's outputs."""
    signs = [" ".join(sign) for sign in known.get("signs", ())]
    return [
        NamedRows("features", known["features"], {"read/kernel": 0}),
        NamedRows("facts", known.get("facts", ()), {"judge/read/kernel": 0}),
        NamedRows("signs", signs, {"judge/in_spite/kernel": 1, "judge/in_spite/bias": 0}),
    ]
