"""The four methods, on a domain so small that each figure can be worked out separately."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax import DomainModel, Episode, Method, TokenDecoder, Vocabulary

KEY = jax.random.key(0)
EXAMPLES = jnp.array([2.0, 4.0, 0.0])  # 0 is padding


class SaysOne:
    def log_prob(self, tokens):
        return -1.0 * tokens.sum()

    def sample(self, key, greedy, max_length):
        return jnp.zeros(max_length, int).at[0].set(1), jnp.array(-1.0)


class Numbers(DomainModel):
    """A concept is a number near the examples. A description names the sum of its tokens."""

    def setup(self):
        self.scale = self.param("scale", nn.initializers.ones, ())

    def encode_examples(self, examples):
        return examples.max()

    def proposal(self, encoding):
        return SaysOne()

    def concept_of_description(self, tokens):
        return self.scale * tokens.sum()

    def concept_of_vector(self, vector):
        return vector.sum()

    def log_likelihood(self, concept, examples):
        return -((examples - concept) ** 2)

    def present(self, examples):
        return examples != 0


def trained(name, **options):
    method = Method(name, Numbers(), num_tasks=3, vector_size=1, **options)
    params = method.init_params(KEY, EXAMPLES)
    assert ("task_vectors" in params) == (name == "multitask")
    return method, params | {"task_vectors": jnp.array([[-8.0], [7.0], [1.0]])}


@pytest.mark.parametrize(
    ("name", "options", "total", "parts"),
    [
        ("l3", {}, 4 + 0.5 * 3, {"output_loss": 4, "description_loss": 3}),
        (
            "l3",
            {"faithful_weight": 1},
            4 + 1.5 / np.e**4,
            {"output_loss": 4, "description_loss": 3},
        ),
        ("meta", {}, 1, {"output_loss": 1}),
        ("meta_joint", {}, 1 + 0.5 * 3, {"output_loss": 1, "description_loss": 3}),
        ("multitask", {}, 16, {"output_loss": 16}),
    ],
)
def test_each_method_takes_its_concept_from_its_source(name, options, total, parts):
    # The query is 5. The description says 3, the examples 4, and the task's vector 1.
    method, params = trained(name, description_weight=0.5, **options)
    episode = Episode(EXAMPLES, jnp.array([5.0, 0.0]), jnp.array([1, 2, 0]), 2)
    assert method.loss(params, episode, KEY) == (pytest.approx(total), parts)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("l3", {}, 1),
        ("meta", {}, 4),
        ("multitask", {"fit_steps": 0}, 0),
        ("multitask", {"fit_steps": 0, "fit_from_best": True}, 1),
        ("multitask", {"fit_steps": 300}, 3),
    ],
)
def test_learning_a_concept(name, options, expected):
    method, params = trained(name, **options)
    concept, found = method.learn_concept(params, EXAMPLES, KEY)
    assert (concept, found is None) == (pytest.approx(expected, abs=1e-3), name != "l3")


@pytest.mark.parametrize("max_length", [1, 3])
def test_suggestions_of_another_length_compete_with_the_draws(max_length):
    method, params = trained("l3", hypotheses=1, max_length=max_length)
    concept, found = method.learn_concept(params, EXAMPLES, KEY, jnp.array([[9, 0], [1, 2]]))
    assert (concept, found.descriptions[:, :2].tolist()) == (3, [[1, 2], [1, 0], [9, 0]])
    assert (found.scores.tolist(), found.log_probs.tolist()) == ([-2, -10, -74], [-3, -1, -9])


def test_refusals():
    with pytest.raises(ValueError, match="one of l3, meta, meta_joint, multitask"):
        Method("l4", Numbers())
    with pytest.raises(ValueError, match="needs num_tasks"):
        Method("multitask", Numbers()).init_params(KEY, EXAMPLES)
    method, params = trained("meta_joint")
    with pytest.raises(ValueError, match="only l3"):
        method.learn_concept(params, EXAMPLES, KEY, jnp.array([[1]]))


def test_suggestions_may_be_texts():
    method, params = trained("l3", hypotheses=1, max_length=2, vocabulary=Vocabulary(("a", "b")))
    found = method.search(params, EXAMPLES, KEY, ["a a a", "B."])
    assert list(map(method.vocabulary.decode, found.descriptions)) == ["b", "?", "a a a"]
    with pytest.raises(ValueError, match="vocabulary"):
        trained("l3")[0].search(params, EXAMPLES, KEY, ["a"])


def test_a_low_temperature_draws_the_greedy_description_and_a_high_one_many():
    class Writes(Numbers):
        def setup(self):
            self.scale, self.writer = 1.0, TokenDecoder()

        def proposal(self, encoding):
            return self.writer(jnp.eye(5), jnp.full(4, encoding))

    def distinct(temperature):
        method = Method("l3", Writes(), hypotheses=30, max_length=3, temperature=temperature)
        found = method.search(method.init_params(KEY, EXAMPLES), EXAMPLES, KEY)
        return len(np.unique(found.descriptions, axis=0))

    assert distinct(1e-4) == 1 and distinct(100.0) > 10
    with pytest.raises(ValueError, match="temperature"):
        Method("l3", Writes(), temperature=0)
