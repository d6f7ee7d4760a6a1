"""The recipe around a model of one's own, whose numbers can be followed by hand."""

import jax
import jax.numpy as jnp
import optax
import pytest

from tree_jax import Cooperative, Recipe, Replay

KEY = jax.random.key(0)
BATCH = jnp.ones(4)
# The cost is the composer's one weight, so each of its updates takes the rate off that weight.
TRAINER = Cooperative(
    parse=lambda params, batch, key: jnp.zeros(len(batch), int),
    replay=lambda params, batch, trees: Replay(batch * params["parser"], 0 * batch),
    cost=lambda params, batch, trees: batch * params["composer"],
    parser_optimizer=optax.sgd(1.0),
    composer_optimizer=optax.sgd(1.0),
    updates=1,
)


def fresh_state(key):
    drawn = jax.random.uniform(key)
    return TRAINER.init({"parser": drawn, "composer": jnp.float32(0), "table": drawn})


def test_the_schedule_scales_updates_and_rehearsals():
    recipe = Recipe(TRAINER, fresh_state, lambda step: 1 / (1 + step))
    state, _ = jax.jit(recipe.update)(recipe.init(KEY), BATCH, KEY)
    assert (state["step"], state["params"]["composer"]) == (1, -1)
    state, metrics = jax.jit(recipe.rehearse)(state, jnp.ones((4, 3)), KEY)
    assert (state["step"], state["params"]["composer"]) == (2, -1 - 3 / 2)
    assert metrics["greedy_loss"] == pytest.approx((-1 - 1.5 - 2) / 3)


def test_a_plateau_halves_the_rates_and_then_ends_training():
    recipe = Recipe(TRAINER, fresh_state, halve_patience=1, stop_patience=2)
    state, ended = recipe.init(KEY), []
    for _ in range(4):
        state = recipe.review(state, 0.5)
        ended.append(bool(recipe.has_converged(state)))
    assert ended == [False, False, False, True]
    assert recipe.update(state, BATCH, KEY)[0]["params"]["composer"] == -0.5


def test_rounds_try_new_starts_and_go_back_to_the_best():
    recipe = Recipe(TRAINER, fresh_state, rounds=3, enough=0.9, kept=["table"])
    states = [recipe.init(KEY)]
    for accuracy in 0.3, 0.6, 0.2, 0.1:
        states.append(jax.jit(recipe.review)(states[-1], accuracy))
    first, second, third, after_the_last, later = (float(s["params"]["parser"]) for s in states)
    assert len({first, second, third}) == 3
    assert after_the_last == later == second
    assert {float(state["params"]["table"]) for state in states} == {first}


def test_a_start_that_scores_enough_goes_on_and_skips_the_spare_rounds():
    recipe = Recipe(TRAINER, fresh_state, rounds=3, enough=0.9, last_round_step=300)
    first = recipe.init(KEY)
    state = recipe.review(first, 0.95)
    assert (state["step"], state["params"]["parser"]) == (300, first["params"]["parser"])
    assert recipe.review({**state, "step": jnp.int32(400)}, 0.1)["step"] == 400
