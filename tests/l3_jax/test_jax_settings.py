"""A user's program may turn on 64 bits, or forbid implicit broadcasting between ranks.

Both show up as errors in tracing, so most of these tests trace and do not compile.
"""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax import Episode, navigation, shapes, strings
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import FineTuning
from l3_jax.navigation.imitation import Lesson, imitation_losses
from l3_jax.navigation.learner import Learner, Procedure
from l3_jax.navigation.policies import BilinearPolicy
from l3_jax.shapes import episodes, glimpses
from l3_jax.shapes.dense_model import DenseModel
from l3_jax.shapes.methods import Method as ShapesMethod
from l3_jax.shapes.relational_model import RelationalModel
from l3_jax.strings.gru_model import GRUModel
from l3_jax.strings.methods import Method as StringsMethod
from l3_jax.strings.pointer_model import PointerModel
from l3_jax.strings.tasks import Pairs
from l3_jax.words import Vocabulary
from launch import load_model
from launch.runtime.batching import Batching
from pretrained_jax import convnets

KEY = jax.random.key(0)
TOKENS = jnp.ones((2, 3), jnp.int32)
NAMES = ["l3", "meta", "multitask"]  # meta_joint has no part that these lack


@pytest.fixture(autouse=True)
def both_settings():
    with jax.enable_x64(True), jax.numpy_rank_promotion("raise"):
        yield


def as_stored(params):
    """Trained without 64 bits, as the shipped models were."""
    return jax.tree.map(lambda leaf: leaf.astype(jnp.float32), params)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("model", [GRUModel(4, 5, 4, 2, 2), PointerModel(4, 5, 4)], ids=type)
def test_string_models(model, name):
    method, pairs = StringsMethod(name, model, num_tasks=2, fit_first=True), Pairs(TOKENS, TOKENS)

    def train_and_edit():
        params = method.init(KEY)
        loss, _ = method.loss(params, Episode(pairs, pairs, TOKENS[0], 0), KEY)
        concept, _ = method.learn_concept(as_stored(params), pairs, KEY)
        return loss, method.bind(as_stored(params)).predict(concept, TOKENS)

    loss, edited = jax.eval_shape(train_and_edit)
    assert (loss.shape, len(edited)) == ((), 2)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("model", "size"), [(DenseModel(3, 4), 1), (RelationalModel(3, 4), 2)])
def test_shape_models(model, size, name):
    method = ShapesMethod(name, model)
    features = np.zeros((size, 3, glimpses.GLIMPSES, glimpses.PATCH**2 + 5), np.float16)
    group = episodes.Episode(features, jnp.ones(size), TOKENS[:size], jnp.arange(size))

    def train_and_judge():
        params = method.init(KEY, features[0, 0], 2)
        loss, _ = method.group_loss(params, group, KEY)
        sights = method.see(as_stored(params), features[0])
        concept, _ = method.learn_concept(as_stored(params), sights, KEY)
        return loss, method.bind(params).logits(concept, sights)

    assert [result.shape for result in jax.eval_shape(train_and_judge)] == [(), (3,)]


def test_backbone_features():
    network, images = convnets.ResNet18(), np.zeros((1, 64, 64, 3), np.uint8)
    variables = jax.eval_shape(network.init, KEY, images / 255)
    features = functools.partial(convnets.pooled_features, network)
    assert jax.eval_shape(features, variables, images).shape == (1, 4608)


class Traced(Batching):
    def map(self, function, items):
        results = jax.eval_shape(function, jax.tree.map(lambda leaf: np.stack([leaf]), items[0]))
        return [jax.tree.map(lambda leaf: np.zeros(leaf.shape[1:], leaf.dtype), results)]


@pytest.mark.long
def test_the_papers_agent_without_language():
    agent = Agent(BilinearPolicy(4), 4, 3, uses_language=False)
    (task,) = navigation.generate_tasks("val", 1, maps=2)
    worlds = navigation.World(task.grids[:2], task.goals[:2])

    def imitate():
        advice, params = jax.vmap(navigation.best_actions)(worlds), agent.init(KEY)
        lessons = Lesson(worlds, TOKENS, TOKENS, advice, TOKENS > 0)
        return imitation_losses(agent, params, lessons, KEY)["loss"], as_stored(params)

    loss, params = jax.eval_shape(imitate)
    params = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), params)
    procedure = Procedure(agent, Exploration(4, 1, ((2, 1),)), FineTuning("ppo", 3), 1)
    outcome = navigation.learn_concept(Learner(procedure, params, Vocabulary(()), Traced()), task)
    assert (loss.shape, len(outcome.curve)) == ((), 4)


def test_a_rollout_is_the_same_as_in_32_bits():
    (task,) = navigation.generate_tasks("val", 1, maps=2)
    world = navigation.World(task.grids[0], task.goals[0].astype(np.int32))

    def walk(world):
        start = navigation.reset(world, KEY)
        return navigation.rollout(world, lambda _: jnp.array([1, 1, 1, 1, 0.0]), start, KEY)

    with jax.enable_x64(False):
        expected = jax.jit(walk)(world)
    jax.tree.map(np.testing.assert_array_equal, jax.jit(walk)(world), expected)


@pytest.mark.long
def test_the_shipped_models_trace(monkeypatch):
    monkeypatch.setattr(
        Batching, "map", lambda _, f, items: items and Traced().map(f, items) * len(items)
    )
    model, (task,) = load_model("navigation"), navigation.generate_tasks("val", 1, maps=2)
    assert navigation.learn_concept(model, task).search_episodes > 0
    assert len(strings.infer(load_model("strings"), [], ["ab"], description="add s").outputs) == 1


def test_the_shipped_model_judges_pictures():
    tasks = shapes.generate_tasks("val", 1, seed=12)
    found = shapes.infer(load_model("shapes"), tasks.images[0, :4], suggestions=tasks.captions)
    assert min(found.example_probabilities) > 0.5
