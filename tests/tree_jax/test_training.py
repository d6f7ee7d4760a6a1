import dataclasses

import jax
import numpy as np
import optax
import pytest

from tree_jax import (
    Batch,
    Classifier,
    Composer,
    Frame,
    Parser,
    Trainer,
    estimators,
    plateau,
    ppo_loss,
)
from tree_jax.curriculum import Pool
from tree_jax.training import _noise, _redrawn


@pytest.mark.parametrize(
    ("baseline", "centred", "variance"),
    [("none", [1, 9], 32), ("moving_average", [-1, 7], 32), ("self_critical", [0.5, 1.5], 0.5)],
)
def test_advantages_worked_out_on_paper(baseline, centred, variance):
    before = estimators.Averages(cost=2.0, variance=1.0)
    found, after = estimators.advantages(baseline, np.array([1, 9.0]), np.array([0.5, 7.5]), before)
    running = 0.9 + 0.1 * variance
    np.testing.assert_allclose(found, np.array(centred) / max(1, running**0.5), rtol=1e-6)
    np.testing.assert_allclose(after, (2.3, running), rtol=1e-6)


def test_ppo_stops_pushing_only_past_the_clip_in_the_good_direction():
    logs, advantages = np.log([0.5, 0.5, 2, 2]), np.array([1.0, -1, 1, -1])
    value, grad = jax.value_and_grad(ppo_loss)(logs, np.zeros(4), advantages)
    assert value == pytest.approx((0.8 - 0.5 + 2 - 1.2) / 4)
    np.testing.assert_allclose(4 * grad, [0, -0.5, 2, 0], rtol=1e-6)
    assert jax.grad(ppo_loss)(np.array([200.0]), np.zeros(1), -np.ones(1)) == 0


def test_rates_halve_after_each_run_of_stalled_validations():
    state, scales = plateau.initial_plateau(), []
    for accuracy in 0.5, 0.5, 0.504, 0.4, 0.5, 0.5, 0.5, 0.6:
        state = plateau.observe(state, accuracy, patience=2, least_gain=0.01)
        scales.append(float(state.rate_scale))
    assert (scales, state.stalled) == ([1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25], 0)


def test_batches_hold_whole_inputs_of_their_window():
    inputs = [b"\5\6\7", b"\1", b"\2\3", *[b"\4\4\4"] * 8, b"\1\2\3\4\5"]
    pool, rng = Pool([(text,) for text in inputs], list(map(max, inputs))), np.random.default_rng(0)
    assert pool.count((2, 4)) == 10
    for balanced, share in (False, 0.1), (True, 0.5):
        batch = pool.draw(rng, (2, 4), (2000,), balanced)
        rows = zip(
            batch.tokens.tolist(), batch.lengths.tolist(), batch.labels.tolist(), strict=True
        )
        assert {(*tokens, length, label) for tokens, length, label in rows} == {
            (2, 3, 0, 0, 2, 3),
            (5, 6, 7, 0, 3, 7),
            (4, 4, 4, 0, 3, 4),
        }
        assert (batch.lengths == 2).mean() == pytest.approx(share, abs=0.04)


def test_a_pair_goes_by_its_longer_text_and_keeps_its_trees():
    pool = Pool([([1], [2, 3, 4]), ([5, 6], [7])], [0, 1], [([], [1, 0]), ([0], [])])
    batch = pool.draw(np.random.default_rng(0), (3, 4), (1,), False)
    assert [array.tolist() for array in batch] == [
        [[[1, 0, 0, 0], [2, 3, 4, 0]]],
        [[1, 3]],
        [0],
        [[[0, 1, 2], [1, 0, 2]]],
    ]


MODEL = Classifier(Parser(4), Composer(4), Frame(5, classes=3, embedding_scale=1.0))
TRAINER = Trainer(MODEL, optax.sgd(30.0), optax.sgd(0.5), updates=3, trees=2)
RNG = np.random.default_rng(0)
BATCH = Batch(RNG.integers(5, size=(4, 6)), np.array([6, 6, 5, 3]), RNG.integers(3, size=4))


@pytest.fixture(scope="module")
def state():
    return jax.jit(TRAINER.init)(jax.random.key(0))


@jax.jit
def costs(composer, batch, orders):
    logits = MODEL.logits({"composer": composer}, batch.tokens, batch.lengths, orders)[0]
    return optax.softmax_cross_entropy_with_integer_labels(logits, batch.labels)


def descend(params, rate, grads):
    return jax.tree.map(lambda value, grad: value - rate * grad, params, grads)


def assert_close(found, expected):
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-5), found, expected)


@pytest.mark.long
def test_an_update_is_the_papers_algorithm_written_out(state):
    key, twice = jax.random.key(1), jax.tree.map(lambda array: array.repeat(2, 0), BATCH)
    parser, composer = state["params"]["parser"], state["params"]["composer"]
    sampled = jax.jit(MODEL.parse)(state["params"], twice.tokens, twice.lengths, key)
    greedy = jax.jit(MODEL.parse)(state["params"], twice.tokens, twice.lengths)
    advantages = costs(composer, twice, sampled) - costs(composer, twice, greedy)
    old = jax.jit(MODEL.replay)(state["params"], twice.tokens, twice.lengths, sampled).log_prob

    @jax.jit
    @jax.grad
    def parser_grads(parser):
        new, entropy = MODEL.replay({"parser": parser}, twice.tokens, twice.lengths, sampled)
        return ppo_loss(new, old, advantages) - 0.05 * entropy.mean()

    history = [parser]
    for _ in range(3):
        history.append(descend(history[-1], 30, parser_grads(history[-1])))
    assert abs(history[3]["layer"]["query"] - history[1]["layer"]["query"]).max() > 1e-3
    composer = descend(composer, 0.5, jax.grad(lambda p: costs(p, twice, sampled).mean())(composer))

    for trainer, parser in (
        (TRAINER, history[3]),
        (dataclasses.replace(TRAINER, ppo=False), history[1]),
    ):
        after, _ = jax.jit(trainer.update)(state, BATCH, key, 0.05)
        assert_close(after["params"], {"parser": parser, "composer": composer})


@pytest.mark.long
def test_an_update_on_text_is_the_authors_code_written_out():
    frame = Frame(5, 3, 1.0, dropout=0.3, head_width=4, batch_norm=True, output_bound=1.0)
    model, key = dataclasses.replace(MODEL, frame=frame), jax.random.key(1)
    ways = {"fresh_dropout": True, "running_statistics": True}
    trainer = Trainer(model, optax.sgd(1.0), optax.sgd(0.5), updates=2, **ways)
    state = jax.jit(trainer.init)(jax.random.key(0))
    tokens, lengths, labels, _ = BATCH
    cost = optax.softmax_cross_entropy_with_integer_labels

    @jax.jit
    def expected_parser(params):
        noise = _noise(key, BATCH)
        sampled = model.parse(params, tokens, lengths, key, noise)
        logits, statistics = model.logits(params, tokens, lengths, sampled, noise)
        again = _redrawn(noise, 0)
        greedy = model.parse(params, tokens, lengths, None, again)
        x = model.compose(params, tokens, lengths, greedy, again)
        for name, layer in ("features", "hidden"), ("hidden", "output"):
            running, head = statistics["statistics"][f"{name}_norm"], params["composer"]["head"]
            x = (x - running["mean"]) / (running["var"] + 1e-5) ** 0.5
            x = frame._drop(again, name, x) @ head[layer]["kernel"]
            x = jax.nn.relu(x) if layer == "hidden" else x
        advantages, _ = estimators.advantages(
            "self_critical", cost(logits, labels), cost(x, labels), state["averages"]
        )
        old = model.replay(params, tokens, lengths, sampled, noise).log_prob

        def loss(parser, masks):
            new = model.replay({"parser": parser}, tokens, lengths, sampled, masks).log_prob
            return ppo_loss(new, old, advantages)

        parser = params["parser"]
        for masks in noise, _redrawn(noise, 1):
            parser = descend(parser, 1.0, jax.grad(loss)(parser, masks))
        return parser

    expected = expected_parser(state["params"])
    assert_close(jax.jit(trainer.update)(state, BATCH, key)[0]["params"]["parser"], expected)
    for way in ways:
        after, _ = jax.jit(dataclasses.replace(trainer, **{way: False}).update)(state, BATCH, key)
        assert abs(after["params"]["parser"]["embedding"] - expected["embedding"]).max() > 1e-4


def test_rehearsal_teaches_the_composer_and_leaves_the_parser(state):
    later, rehearse = state, jax.jit(TRAINER.rehearse)
    for _ in range(100):
        later, _ = rehearse(later, BATCH, jax.random.key(0))
    after = later["params"]
    assert_close(after["parser"], state["params"]["parser"])
    chances = jax.jit(MODEL.predict)(after, BATCH.tokens, BATCH.lengths)[0]
    assert (chances[np.arange(4), BATCH.labels] > 0.8).all()
