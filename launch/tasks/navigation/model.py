"""An agent: the core's objects for its config, and what its arrays stand for."""

from ml_collections import ConfigDict

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.learner import Learner, Procedure
from l3_jax.navigation.policies import BilinearPolicy, PlanningPolicy
from l3_jax.words import UNKNOWN, Vocabulary
from launch.data.files import JsonObject
from launch.runtime import devices
from launch.storage.models import StoredModel
from launch.tasks.concepts.commands import search_batching
from launch.training.experiment import Params
from launch.training.task import NamedRows

_BY_WORD = {"vectors": 0, "naming": 0, "prior/words": 0, "prior/table": 1, "prior/bias": 0}


def make_agent(config: ConfigDict, tokens: int) -> Agent:
    """Its tokens are words or, with no language, training tasks."""
    model, search = config.model, config.search
    bilinear = BilinearPolicy(model.width)
    planner = PlanningPolicy(model.width, model.iterations, model.in_halves)
    return Agent(
        bilinear if model.architecture == "bilinear" else planner,
        model.width,
        tokens,
        uses_language=config.method == "l3",
        max_length=search.max_length,
        temperature=search.temperature,
        in_halves=model.in_halves,
        recombines=search.recombine,
    )


def make_learner(config: ConfigDict, vocabulary: Vocabulary, params: Params) -> Learner:
    """With its weights on all the devices."""
    search = config.search
    procedure = Procedure(
        make_agent(config, len(params["vectors"])),
        Exploration(search.hypotheses, search.episodes, search.later_rounds),
        FineTuning(**config.fine_tuning),
        config.scored_episodes,
    )
    load = max(search.hypotheses / 200, search.hypotheses * search.episodes / 1000)
    return Learner(procedure, devices.on_all(params), vocabulary, search_batching(config, load))


def open_model(stored: StoredModel) -> Learner:
    """The learner that `learn_concept` and `follow` take."""
    return make_learner(stored.config, Vocabulary(tuple(stored.vocabulary["words"])), stored.params)


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """An agent with no words has a vector for each training task, and those are not kept."""
    names = [0, UNKNOWN, *vocabulary["words"]] if vocabulary["words"] else []
    return [NamedRows("words", names, _BY_WORD)]
