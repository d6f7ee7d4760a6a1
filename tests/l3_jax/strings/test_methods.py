import dataclasses
import functools
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from l3_jax import Episode
from l3_jax.strings import pointer_interpreter
from l3_jax.strings.gru_model import ConditionedGRUModel, GRUModel
from l3_jax.strings.learner import Learner
from l3_jax.strings.methods import Method
from l3_jax.strings.pointer_model import PointerModel
from l3_jax.strings.pointer_proposer import letter_statistics
from l3_jax.strings.vocabulary import Vocabulary, pad_rows
from launch.runtime.batching import Batching

VOCABULARY = Vocabulary(tuple("abxy"), ("becomes",))
MODELS = {
    "gru": GRUModel(6, 7, 24, 8, 8),
    "conditioned_gru": ConditionedGRUModel(6, 7, 24, 8, 8, concept_size=8),
    "pointer": PointerModel(6, 7, 16, blank_rate=0.0),
}
WORDS = ["a", "b", "ab", "ba"]
RULES = {"a becomes x": ("a", "x"), "b becomes y": ("b", "y")}
KEY = jax.random.key(0)


def pairs_of(rule):
    return [(word, word.replace(*RULES[rule])) for word in WORDS]


@functools.cache
def initial(architecture, name):
    method = Method(name, MODELS[architecture], num_tasks=2, vector_size=4)
    return method, jax.jit(method.init)(KEY)


@pytest.mark.parametrize("name", ["l3", "meta", "meta_joint", "multitask"])
@pytest.mark.parametrize("architecture", MODELS)
@pytest.mark.long
def test_each_method_learns_to_tell_two_rules_apart(architecture, name):
    method, params = initial(architecture, name)
    pairs = jax.tree.map(
        lambda *x: np.stack(x), *(VOCABULARY.encode_pairs(pairs_of(rule), 2, 2) for rule in RULES)
    )
    batch = Episode(
        pairs, pairs, pad_rows([*map(VOCABULARY.encode_description, RULES)], 3), np.arange(2)
    )
    optimizer = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.adam(1e-2)))

    @jax.jit
    def step(params, state):
        def loss(params):
            return jax.vmap(method.loss, (None, 0, None))(params, batch, KEY)[0].mean()

        updates, state = optimizer.update(jax.grad(loss)(params), state)
        return optax.apply_updates(params, updates), state

    state = optimizer.init(params)
    for _ in range(300):
        params, state = step(params, state)

    learner = Learner(
        dataclasses.replace(method, hypotheses=4, max_length=6), params, VOCABULARY, Batching()
    )
    examples = [pairs_of(rule) for rule in RULES]
    if name == "l3":
        assert [found[0].description for found in learner.describe(examples, 0)] == list(RULES)
        outputs = learner.follow(list(RULES), [WORDS] * 2)
        assert learner.follow(["a becomes x"], [["Éa-b", "7"]]) == [["Éx-b", "7"]]
    else:
        outputs = learner.imitate(examples, [WORDS] * 2)
    assert outputs == [["x", "b", "xb", "bx"], ["a", "y", "ay", "ya"]]
    assert any("descri" in part for part in params) == (name in ("l3", "meta_joint"))


@pytest.mark.parametrize("architecture", MODELS)
@pytest.mark.long
def test_padding_changes_nothing_and_gradients_are_finite(architecture):
    method, params = initial(architecture, "l3")
    pairs = [("a", ""), ("ab", "xab"), ("ab" * 15, "xb" * 15)]

    def episode(extra):
        encoded = VOCABULARY.encode_pairs(pairs, 30 + extra, 30 + extra, 3 + extra)
        return Episode(encoded, encoded, pad_rows([[2, 6, 4]], 3 + extra)[0], 0)

    tight, _ = jax.jit(method.loss)(params, episode(0), KEY)
    (loose, _), gradients = jax.jit(jax.value_and_grad(method.loss, has_aux=True))(
        params, episode(3), KEY
    )
    np.testing.assert_allclose(loose, tight, rtol=1e-5)
    assert all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(gradients))


def test_a_plans_outputs_have_total_probability_one():
    rng = np.random.default_rng(0)
    letters = np.pad(rng.dirichlet(np.ones(2), 3), ((0, 0), (2, 0)))
    concept = pointer_interpreter.Concept(None, jnp.asarray(letters))
    plan = rng.dirichlet(np.ones(5), (2, 2))
    plan[0, :, pointer_interpreter.COPY_PREVIOUS] = plan[1, :, pointer_interpreter.COPY_NEXT] = 0
    plan = jnp.asarray(plan / plan.sum(-1, keepdims=True))
    outputs = pad_rows([row for n in range(5) for row in itertools.product([2, 3], repeat=n)], 4)
    log_probs = jax.vmap(pointer_interpreter.log_likelihood, (None, None, None, 0))(
        concept, plan, jnp.array([2, 3]), outputs
    )
    np.testing.assert_allclose(np.exp(log_probs).sum(), 1, rtol=1e-4)


def test_letter_statistics():
    # The pairs are ab -> bb and aa -> aa.
    read = jax.nn.one_hot(jnp.array([[0, 1], [0, 0]]), 2)
    wrote = jnp.zeros((2, 2, 2)).at[0, 0, 1].set(1)
    found = letter_statistics(read, wrote, jnp.array([[1.0, 0], [0, 0]]))
    expected = [[1 / 3, 0, 0, 1, 0, 0, 0, 1 / 4], [0, 1, 0, 0, 1, 0, 1, 1 / 2]]
    np.testing.assert_allclose(found, expected, rtol=1e-6)
