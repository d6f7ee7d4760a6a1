"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.learner import Learner, Procedure
from l3_jax.navigation.policies import BilinearPolicy, PlanningPolicy
from l3_jax.words import Vocabulary
from launch.runtime import devices
from launch.storage import models
from launch.tasks.navigation.config import SCHEMA
from launch.tasks.searches import search_batching


class Model(NamedTuple):
    learner: Learner
    config: ConfigDict  # with the overrides


def make_agent(config: ConfigDict, tokens: int) -> Agent:
    width = config.model.width
    bilinear = config.model.architecture == "bilinear"
    policy = BilinearPolicy(width) if bilinear else PlanningPolicy(width, config.model.iterations)
    search = config.search
    uses_language = config.method == "l3"
    return Agent(policy, width, tokens, uses_language, search.max_length, search.temperature)


def make_learner(config: ConfigDict, vocabulary: Vocabulary, params: Any) -> Learner:
    search = config.search
    procedure = Procedure(
        make_agent(config, len(params["vectors"])),
        Exploration(search.hypotheses, search.episodes, search.later_rounds),
        FineTuning(**config.fine_tuning),
        config.scored_episodes,
    )
    load = max(search.hypotheses / 200, search.hypotheses * search.episodes / 1000)
    return Learner(
        procedure,
        devices.on_all(params),
        vocabulary,
        search_batching(config, load),
    )


def open_model(stored: models.StoredModel, overrides: Mapping[str, str]) -> Model:
    config = SCHEMA.after_training(stored.config, overrides)
    vocabulary = Vocabulary(tuple(stored.vocabulary["words"]))
    return Model(make_learner(config, vocabulary, stored.params), config)
