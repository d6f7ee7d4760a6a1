"""The update on models that are not ours."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from tree_jax import Composer, Cooperative, Outcome, Parser, Replay

# A "tree" is a coin here: the greedy one is tails, and the sampled one is heads.
BATCH = {"target": np.array([3.0, 5.0])}
PARAMS = {"parser": jnp.float32(0), "composer": jnp.float32(1), "frozen": jnp.float32(7)}
KEY = jax.random.key(0)


def toss(params, batch, key):
    return jnp.full(len(batch["target"]), key is not None)


def chances(params, batch, heads):
    log_probs = jax.nn.log_sigmoid(jnp.where(heads, 1, -1) * params["parser"])
    return Replay(log_probs, jnp.zeros_like(log_probs))


def error(params, batch, heads):
    return (params["composer"] * heads - batch["target"]) ** 2 / 10


def stepped(cost=error, batch=BATCH, **settings):
    trainer = Cooperative(toss, chances, cost, optax.sgd(1.0), optax.sgd(1.0), **settings)
    return jax.jit(trainer.update)(trainer.init(PARAMS), batch, KEY)


@pytest.mark.parametrize("trees", [1, 3])
def test_a_step_worked_out_on_paper(trees):
    state, metrics = stepped(updates=1, trees=trees)
    # Heads cost 0.4 and 1.6, and tails 0.9 and 2.5. The slope of log p(heads) is 1/2.
    expected = {"parser": (0.5 + 0.9) / 2 / 2, "composer": 1 + (0.4 + 0.8) / 2, "frozen": 7}
    assert state["params"] == pytest.approx(expected)
    assert metrics["loss"] == pytest.approx(1.0)


def test_further_updates_stop_at_the_clip():
    chance = jax.nn.sigmoid(0.35)  # after the first, which is 1.17 times the sampler's
    second = 0.35 + 0.7 * chance * (1 - chance) / 0.5
    assert stepped(updates=15)[0]["params"]["parser"] == pytest.approx(second)


def test_an_outcome_reports_metrics_and_replaces_statistics():
    def cost(params, batch, heads):
        seen = batch["target"].mean()
        return Outcome(error(params, batch, heads), {"seen": seen}, {"frozen": seen})

    state, metrics = stepped(cost)
    assert state["params"]["frozen"] == metrics["seen"] == 4


def test_the_parser_may_have_a_cost_of_its_own_with_no_gradient():
    state, metrics = stepped(updates=1, parser_cost=lambda params, batch, heads: heads)
    # Heads now cost the parser 1 more than tails do. The composer trains as before.
    assert state["params"] == pytest.approx({"parser": -0.5, "composer": 1.6, "frozen": 7})
    assert (metrics["parser_cost"], metrics["loss"]) == pytest.approx((1.0, 1.0))


def test_mistakes_are_named():
    with pytest.raises(ValueError, match=r"each of 2 examples, not shape \(\)"):
        stepped(lambda *arguments: error(*arguments).mean())
    for stray in np.float32(1), np.zeros(3):
        with pytest.raises(ValueError, match="a row for each example"):
            stepped(batch={**BATCH, "stray": stray})
    trainer = Cooperative(toss, chances, error, optax.sgd(1.0), optax.sgd(1.0))
    with pytest.raises(ValueError, match='"parser" and "composer"'):
        trainer.init({"syntax": 0.0, "composer": 0.0})


def test_a_loss_on_every_node_teaches_the_parser_which_pair_to_merge_first():
    """The first parent must give the sum of the last two leaves, which the other tree cannot."""
    parser, composer, lengths = Parser(8), Composer(8), np.full(64, 3)
    values = jax.random.normal(KEY, (64, 3, 1))
    x = jnp.concatenate([values, jnp.broadcast_to(jnp.eye(3), (64, 3, 3))], -1)
    sums = jnp.stack([values[:, 1:, 0].sum(1), values[:, :, 0].sum(1)], 1)

    def parse(params, batch, key):
        return parser.apply(params["parser"], batch[0], lengths, key)

    def replay(params, batch, trees):
        return parser.apply(params["parser"], batch[0], lengths, trees, method="replay")

    def cost(params, batch, trees):
        layer, head = params["composer"]
        parents = composer.apply(layer, batch[0], lengths, trees, method="nodes")[:, 3:]
        return ((parents @ head - batch[1]) ** 2).mean(1)

    left_first = np.tile([0, 1], (64, 1))
    params = {
        "parser": jax.jit(parser.init)(KEY, x, lengths),
        "composer": (jax.jit(composer.init)(KEY, x, lengths, left_first), jnp.zeros(8)),
    }
    trainer = Cooperative(parse, replay, cost, optax.adam(0.003), optax.adam(0.03), updates=2)
    state, update = trainer.init(params), jax.jit(trainer.update)
    for key in jax.random.split(KEY, 400):
        state, metrics = update(state, (x, sums), key, 0.1)
    assert (jax.jit(parse)(state["params"], (x,), None) == np.array([1, 0])).all()
    assert metrics["loss"] < 0.1
