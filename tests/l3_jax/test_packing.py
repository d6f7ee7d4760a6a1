import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax import Episode
from l3_jax.packing import PackedGRU
from l3_jax.recurrent import GRU
from l3_jax.strings.gru_model import ConditionedGRUModel, GRUModel
from l3_jax.strings.methods import Method
from l3_jax.strings.tasks import Pairs

STEPS = 6


def assert_close(found, expected):
    for ours, theirs in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=1e-4)


def values_and_gradients(wrap):
    def total(gru, inputs, initials, lengths):
        def of_row(inputs, initial, length):
            mask = jnp.arange(STEPS) < length
            states = jnp.where(mask[:, None], wrap(gru).states(inputs, mask, initial), 0)
            return states, states.sum() + wrap(gru).encode(inputs, mask, initial)[0]

        states, sums = jax.vmap(of_row, axis_name="rows")(inputs, initials, lengths)
        return jnp.sin(sums).sum(), states

    return jax.value_and_grad(total, (0, 1, 2), has_aux=True)


@pytest.mark.parametrize("rows", [1, 7])
def test_each_of_several_seeds_gets_the_plain_states_and_gradients(rows):
    rng, seeds = np.random.default_rng(rows), 20
    shapes = [(3, 6), (6,), (2, 4), (2, 2), (rows, STEPS, 3), (rows, 2)]
    *weights, inputs, initials = (rng.normal(size=(seeds, *shape)) for shape in shapes)
    lengths = rng.integers(STEPS + 1, size=(seeds, rows))
    lengths[0], lengths[1] = 0, STEPS
    given = GRU(*weights), inputs, initials, lengths

    packed = values_and_gradients(lambda gru: PackedGRU(gru, ("rows",)))
    expected = jax.jit(jax.vmap(values_and_gradients(lambda gru: gru)))(*given)
    assert_close(
        jax.jit(lambda *given: jax.lax.map(lambda one: packed(*one), given))(*given), expected
    )
    if rows > 1:
        assert_close(jax.jit(jax.vmap(packed))(*given), expected)


def padded_tokens(rng, shape, shortest):
    lengths = rng.integers(shortest, shape[-1] + 1, size=shape[:-1])
    return np.where(np.arange(shape[-1]) < lengths[..., None], rng.integers(2, 6, size=shape), 0)


@pytest.mark.long
@pytest.mark.parametrize("model", [GRUModel, ConditionedGRUModel])
def test_a_string_model_has_the_same_loss_and_gradients_packed(model):
    rng, key = np.random.default_rng(0), jax.random.key(0)
    examples, queries = (
        Pairs(padded_tokens(rng, (3, count, 4), 1), padded_tokens(rng, (3, count, 5), 0))
        for count in (3, 2)
    )
    examples.inputs[0, 2] = examples.outputs[0, 2] = 0  # an absent pair
    batch = Episode(examples, queries, padded_tokens(rng, (3, 6), 1), np.arange(3))
    plain, packed = (Method("l3", model(6, 7, 4, 2, 2, axis)) for axis in (None, "episodes"))
    params = jax.jit(plain.init)(key)

    def loss_and_gradients(method):
        def loss(params):
            each = jax.vmap(method.loss, (None, 0, None), axis_name="episodes")
            losses, _ = each(params, batch, key)
            return losses @ jnp.arange(1.0, 4)  # so that episodes cannot swap places

        return jax.jit(jax.value_and_grad(loss))(params)

    assert_close(loss_and_gradients(packed), loss_and_gradients(plain))
