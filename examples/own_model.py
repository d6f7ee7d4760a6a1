"""A model of your own, whose parser learns the grammar of short ListOps from the answers alone.

The embeddings, the head, the loss, the optimisers and the loop are all here. `tree_jax` gives the
two layers, the update, its recipe and the data. Run it as `python examples/own_model.py [SEED]`.
"""

import json
import sys
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from tree_jax import Composer, Cooperative, Parser, Recipe, Replay
from tree_jax.tasks.listops import TOKENS, Example, generate

SHORTEST, LONGEST = 8, 14  # tokens
STEPS, BATCH_SIZE = 4500, 32
Arrays = dict[str, Any]


class Syntax(nn.Module):
    """Chooses trees, and scores them."""

    def setup(self) -> None:
        """The two halves share nothing, not even embeddings."""
        self.embed = nn.Embed(len(TOKENS), 16, embedding_init=nn.initializers.normal(1.0))
        self.parser = Parser(width=16)

    def __call__(self, batch: Arrays, key: jax.Array | None = None) -> jax.Array:
        """Samples a tree for each input or, with no key, gives the greedy one."""
        return self.parser(self.embed(batch["tokens"]), batch["lengths"], key)

    def replay(self, batch: Arrays, trees: jax.Array) -> Replay:
        """Gives each tree's log-probability and entropy."""
        return self.parser.replay(self.embed(batch["tokens"]), batch["lengths"], trees)


class Semantics(nn.Module):
    """Composes over given trees, and reads a digit off each root."""

    @nn.compact
    def __call__(self, batch: Arrays, trees: jax.Array) -> jax.Array:
        """Gives the logits."""
        embed = nn.Embed(len(TOKENS), 64, embedding_init=nn.initializers.normal(1.0))
        composer = Composer(width=64, cell="bilinear")
        return nn.Dense(10)(composer(embed(batch["tokens"]), batch["lengths"], trees))


def parse(params: Arrays, batch: Arrays, key: jax.Array | None) -> Any:
    """The first of the three functions that `Cooperative` takes."""
    return Syntax().apply(params["parser"], batch, key)


def replay(params: Arrays, batch: Arrays, trees: jax.Array) -> Any:
    """The parser's gradient comes through this one."""
    return Syntax().apply(params["parser"], batch, trees, method="replay")


def cost(params: Arrays, batch: Arrays, trees: jax.Array) -> jax.Array:
    """Any loss will do, if it is one number for each input."""
    logits = Semantics().apply(params["composer"], batch, trees)
    return optax.softmax_cross_entropy_with_integer_labels(logits, batch["labels"])


@jax.jit
def accuracy(params: Arrays, batch: Arrays) -> jax.Array:
    """The share of inputs that are answered rightly over their greedy trees."""
    logits: Any = Semantics().apply(params["composer"], batch, parse(params, batch, None))
    return jnp.mean(logits.argmax(-1) == batch["labels"])


def as_arrays(examples: list[Example]) -> Arrays:
    """Pads the inputs at the end."""
    return {
        "tokens": np.array([list(example.tokens.ljust(LONGEST, b"\0")) for example in examples]),
        "lengths": np.array([len(example.tokens) for example in examples]),
        "labels": np.array([example.label for example in examples]),
    }


def main(seed: int = 0, steps: int = STEPS) -> None:
    """Trains, and prints the accuracy on inputs that training never saw."""
    examples = generate(4000 + BATCH_SIZE * steps, seed, SHORTEST, LONGEST)  # no two are equal
    val, test, train = map(as_arrays, (examples[:2000], examples[2000:4000], examples[4000:]))
    parser_key, composer_key, key = jax.random.split(jax.random.key(seed), 3)
    trees, syntax = jax.jit(Syntax().init_with_output)(parser_key, val)
    params = {"parser": syntax, "composer": jax.jit(Semantics().init)(composer_key, val, trees)}

    def optimizer(rate: float) -> optax.GradientTransformation:
        muon = optax.contrib.muon(rate, beta=0.9, adam_b2=0.98, consistent_rms=0.2)
        return optax.chain(optax.clip_by_global_norm(1.0), muon)

    trainer = Cooperative(parse, replay, cost, optimizer(0.01), optimizer(6e-3), updates=2, trees=4)

    def schedule(step: Any) -> jax.Array:
        """The rates fall to 0, and so does the bonus that keeps the parser from settling early."""
        return jnp.minimum(1.0, (steps - step) / (0.6 * steps))

    recipe = Recipe(trainer, lambda _: trainer.init(params), schedule, entropy_weight=0.1)
    state, update = recipe.init(key), jax.jit(recipe.update)
    for step in range(steps):
        batch = {name: rows[step * BATCH_SIZE :][:BATCH_SIZE] for name, rows in train.items()}
        state, _ = update(state, batch, jax.random.fold_in(key, step))
        if (step + 1) % 500 == 0:
            print(f"step {step + 1}: validation {accuracy(state['params'], val):.3f}", flush=True)
    print(json.dumps({"accuracy": round(float(accuracy(state["params"], test)), 4)}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
