"""From a config, or a stored model, to the core's objects."""

from collections.abc import Mapping
from typing import Any

from ml_collections import ConfigDict

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.learner import Learner, Procedure
from l3_jax.navigation.policies import BilinearPolicy, PlanningPolicy
from l3_jax.words import Vocabulary
from launch import configs, devices, models

_FREE_AFTER_TRAINING = (
    *("seed", "eval_batch_size", "scored_episodes"),
    *("search.", "fine_tuning.", "data."),
)


def make_agent(config: ConfigDict, tokens: int) -> Agent:
    width = config.model.width
    bilinear = config.model.architecture == "bilinear"
    policy = BilinearPolicy(width) if bilinear else PlanningPolicy(width, config.model.iterations)
    return Agent(policy, width, tokens, config.method == "l3", config.search.max_length)


def make_learner(config: ConfigDict, vocabulary: Vocabulary, params: Any) -> Learner:
    search = config.search
    procedure = Procedure(
        make_agent(config, len(params["vectors"])),
        Exploration(search.hypotheses, search.episodes, search.later_rounds),
        FineTuning(**config.fine_tuning),
        config.scored_episodes,
    )
    return Learner(
        procedure,
        devices.on_all(params),
        vocabulary,
        devices.batching(config.eval_batch_size),
    )


def open_model(
    stored: models.StoredModel, overrides: Mapping[str, str]
) -> tuple[Learner, ConfigDict]:
    config = configs.after_training(stored.config, overrides, _FREE_AFTER_TRAINING)
    vocabulary = Vocabulary(tuple(stored.vocabulary["words"]))
    return make_learner(config, vocabulary, stored.params), config
