"""Losses, batches, backbones, and what reaches a model at test time."""

import collections
import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax.shapes import Tasks, generate_tasks, infer
from l3_jax.shapes.dense_model import DenseModel
from l3_jax.shapes.episodes import EpisodeSampler
from l3_jax.shapes.learner import predict
from l3_jax.shapes.methods import Method, contrastive_loss
from l3_jax.shapes.tower_model import TowerModel
from l3_jax.words import Vocabulary
from launch import load_model


@pytest.fixture(scope="module")
def model():
    return load_model("shapes")


def test_contrastive_loss_leaves_out_images_of_the_same_concept():
    odds = np.array([[3.0, 100, 1], [100, 1, 3], [2, 6, 2]])
    # Rows 0 and 1 have one negative. Row 2 has two, which halves its odds.
    expected = math.log(4 / 3 * 2) + math.log(2 * 4) + math.log(2 * 2 * 4)
    found = contrastive_loss(np.log(odds)[None], np.array([7, 7, 9]))
    assert found == pytest.approx(expected / 3, rel=1e-5)


def test_regrouped_episodes_hold_only_their_own_concepts_images():
    images = np.array([[0, 1, 2], [3, 4, 5], [6, 7, 8]])
    tasks = Tasks(images, np.array([True, False, False]), ["a", "a", "b"])
    sampler = EpisodeSampler(tasks, Vocabulary(("a", "b")), 100, regroup=True)
    episodes = sampler(np.random.default_rng(0))
    shown = [set(episodes.features[episodes.concept == n].ravel()) for n in (0, 1)]
    assert (shown, episodes.label.all()) == ([{0, 1, 2, 3, 4}, {6, 7}], True)


@pytest.mark.parametrize(
    ("name", "trained"),
    [
        ("l3", {"hidden", "read_words", "written_words"}),
        ("meta", {"hidden"}),
        ("meta_joint", {"hidden", "written_words"}),
        ("multitask", {"hidden", "task_vectors"}),
    ],
)
def test_each_method_trains_its_own_parts(name, trained):
    rng, vocabulary = np.random.default_rng(0), Vocabulary(("a", "b"))
    tasks = Tasks(rng.normal(size=(1, 3, 6)), np.array([True]), ["a b"])
    method, key = Method(name, DenseModel(vocabulary.size, 4)), jax.random.key(0)
    episodes = EpisodeSampler(tasks, vocabulary, 1, regroup=False)(rng)

    @jax.jit
    def gradient(key):
        params = method.init(key, tasks.images[0, 0], 1)
        return jax.grad(lambda params: method.group_loss(params, episodes, key)[0])(params)

    moved = {part for part, g in gradient(key).items() if any(map(np.any, jax.tree.leaves(g)))}
    assert moved & {"hidden", "read_words", "written_words", "task_vectors"} == trained


def test_augmented_episodes_come_as_often_as_in_the_authors_code():
    tasks = Tasks(np.array([[0, 1, 2], [3, 4, 5]]), np.array([True, False]), ["a", "b"])
    sampler = EpisodeSampler(tasks, Vocabulary(("a", "b")), 12_000, regroup=False, augment=True)
    drawn = sampler(np.random.default_rng(0))
    found = collections.Counter(map(tuple, np.c_[drawn.features, drawn.label].tolist()))
    # A task and a label have a quarter each. These share that, as (examples, query, label).
    expected = {(0, 1, query, 0): 500 for query in range(6)}
    expected |= {(3, 4, query, 0): 500 for query in range(6)}
    expected |= dict.fromkeys([(2, 1, 0, 1), (0, 2, 1, 1), (0, 1, 2, 1)], 1000)
    expected |= {(3, 4, 3, 1): 750, (4, 4, 3, 1): 750, (3, 3, 4, 1): 750, (3, 4, 4, 1): 750}
    assert dict(found) == pytest.approx(expected, rel=0.15)
    second_half = sampler(np.random.default_rng(0), slice(6000, None))
    assert second_half.features.tolist() == drawn.features[6000:].tolist()


def test_the_towers_are_apart_and_a_description_is_ranked_by_the_examples_that_it_accepts():
    method, key = Method("l3", TowerModel(5, 8), by_count=True), jax.random.key(0)
    images = np.random.default_rng(0).normal(size=(20, 6))
    params = jax.jit(method.init, static_argnums=2)(key, images[0], 1)
    words = np.array([2, 4, 0])
    model, tower = method.bind(params), params["query_tower"]
    concept = model.concept_of_description(words)
    np.testing.assert_allclose(
        concept, model.reader.encode(params["read_words"][words], words != 0), atol=1e-5
    )
    logits = np.maximum(images @ tower["hidden"]["kernel"], 0) @ tower["output"]["kernel"] @ concept
    assert 0 < method.search_score(model, concept, images) == np.sum(logits > 0) < 20
    assert not np.allclose(model.summarise(images) @ concept, logits, atol=0.01)


def test_only_the_oracle_reads_captions_and_nothing_reads_labels(model):
    tasks = generate_tasks("val", 6, seed=11)
    features = model.featurise(np.concatenate(tasks.images))
    tasks = tasks._replace(images=features.reshape(6, 5, *features.shape[1:]))
    lying = tasks._replace(labels=~tasks.labels, captions=tasks.captions[::-1])
    assert list(predict(model, tasks, 0)) == list(predict(model, lying, 0))
    told, misled = (list(predict(model, some, 0, oracle=True)) for some in (tasks, lying))
    assert told != misled


def test_only_the_descriptions_words_pass_from_examples_to_queries(model):
    images = generate_tasks("val", 2, seed=12).images
    found = infer(model, images[0, :4], images[:, 4])
    told = infer(model, [], images[:, 4], description=found.description)
    assert told.probabilities == pytest.approx(found.probabilities, abs=1e-5)
    assert found.description not in found.alternatives


def test_a_true_suggestion_beats_a_false_one_and_keeps_its_wording(model):
    tasks = generate_tasks("val", 2, seed=12)
    true, false = (f"{caption.capitalize()}." for caption in tasks.captions)
    silent = dataclasses.replace(model, method=dataclasses.replace(model.method, hypotheses=0))
    found = infer(silent, tasks.images[0, :4], suggestions=[false, true])
    assert (found.description, found.alternatives) == (true, [false])


def test_infer_refuses_other_arrays(model):
    with pytest.raises(ValueError, match="uint8 array of shape"):
        infer(model, [np.zeros((64, 64, 3))])


def test_dropout_needs_a_key_and_keeps_the_mean_of_what_it_drops():
    model = DenseModel(3, 1, hidden_width=1, feature_dropout=0.25, hidden_dropout=0.5)
    features = jnp.ones(1)
    params = jax.tree.map(jnp.ones_like, model.init(jax.random.key(0), features, method="see"))

    def see(key):
        return model.apply(params, features, key, method="see")[0]

    seen = jax.vmap(see)(jax.random.split(jax.random.key(0), 4000))
    # The hidden unit is 1 + 0 or 1 + 4/3, and then is dropped or doubled. The output adds 1.
    assert np.unique(seen) == pytest.approx([1, 3, 1 + 14 / 3])
    assert see(None) == 3 == pytest.approx(float(seen.mean()), abs=0.1)
