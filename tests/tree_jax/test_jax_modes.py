"""Every model under two of JAX's switches: 64-bit types, and no silent promotion of ranks."""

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
    RivalClassifier,
    RivalTrainer,
    Trainer,
    rivals,
)

PLAIN, SGD = Frame(3, classes=2), optax.sgd(0.1, momentum=0.9)
PAIRS = Frame(3, 2, 1.0, 2, 3, 2, ("parser",), 0.1, 0.1, head_width=4, batch_norm=True)
TRAINERS = {
    "lstm": Trainer(Classifier(Parser(4, leaves="lstm"), Composer(4), PLAIN), SGD, SGD),
    "gated": Trainer(
        Classifier(Parser(4, "gated", "conv"), Composer(4, "gated", "bilstm"), PAIRS), SGD, SGD
    ),
    "direct": Trainer(
        Classifier(Parser(4, quadratic=True), Composer(4, quadratic=True), PLAIN),
        SGD,
        SGD,
        baseline="moving_average",
    ),
    **{
        name: RivalTrainer(RivalClassifier(getattr(rivals, name)(4), PLAIN), SGD)
        for name in ("FixedTree", "GumbelTree", "RLSpinn", "Sequential", "SoftCYK")
    },
}


@pytest.fixture(autouse=True)
def switches():
    with jax.enable_x64(True), jax.numpy_rank_promotion("raise"):
        yield


def types(tree):
    return jax.tree.map(lambda leaf: (leaf.shape, leaf.dtype), tree)


@pytest.mark.filterwarnings("error")  # as when a scatter would narrow a type
@pytest.mark.parametrize("name", TRAINERS)
def test_an_update_keeps_the_types_of_its_state(name):
    """Both switches fail while a function is traced, so nothing is compiled."""
    trainer, key = TRAINERS[name], jax.random.key(0)
    texts = (2, 2) if trainer.model.frame.texts == 2 else (2,)
    batch = Batch(np.zeros((*texts, 4), np.int32), np.full(texts, 3, np.int32), np.array([0, 1]))
    state = jax.eval_shape(trainer.init, key)
    after, _ = jax.eval_shape(trainer.update, state, batch, key)
    assert types(after) == types(state)
    assert {leaf.dtype.name for leaf in jax.tree.leaves(state)} == {"float32"}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_layers_answer_in_the_type_of_the_embeddings(dtype):
    parser, composer, key = Parser(4, leaves="lstm"), Composer(4, "gated"), jax.random.key(0)

    def run(x, lengths):
        orders, params = parser.init_with_output(key, x, lengths, key)
        found = parser.apply(params, x, lengths, orders, method="replay")
        return *found, composer.init_with_output(key, x, lengths, orders)[0]

    found = jax.eval_shape(run, np.zeros((2, 4, 3), dtype), np.array([4, 2]))
    assert [array.dtype for array in found] == [dtype] * 3
