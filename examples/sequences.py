"""A new domain for L³, in one file: rules for sequences of digits. See docs/guides/new-domain.md.

python examples/sequences.py train --config=sequences/quick --workdir=runs/sequences
"""

import itertools
import sys
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from ml_collections import ConfigDict

from l3_jax import DomainModel, Episode, Method, TokenDecoder
from launch import Experiment, UserError, run_task

PRESETS = {"quick": {"method": "l3", "steps": 2000, "width": 48, "rate": 0.005, "hypotheses": 32}}

# A rule, such as "if even add 3 else double", gives the next digit. Arithmetic wraps around at 10.
DIGITS = np.arange(10)
TESTS = {"even": DIGITS % 2 == 0, "small": DIGITS < 5}
MOVES = {"double": 2 * DIGITS, "triple": 3 * DIGITS, "mirror": 9 - DIGITS}
MOVES |= {f"add {n}": DIGITS + n for n in range(1, 6)}
MOVES |= {f"subtract {n}": DIGITS - n for n in range(1, 5)}
RULES = {
    f"if {test} {first} else {second}": np.where(TESTS[test], MOVES[first], MOVES[second]) % 10
    for test, (first, second) in itertools.product(TESTS, itertools.permutations(MOVES, 2))
}
WORDS = ["", *sorted({word for text in RULES for word in text.split()})]  # token 0 is padding
MAX_WORDS, EXAMPLES, QUERIES, LENGTH = 7, 4, 2, 5


def tokenize(text: str) -> np.ndarray:
    tokens = [WORDS.index(word) for word in text.split()]
    return np.pad(tokens, (0, MAX_WORDS - len(tokens)))


def decode(tokens: np.ndarray) -> str:
    return " ".join(WORDS[token] for token in tokens).strip()


def draw_episodes(rng: np.random.Generator, rules: list[str], count: int) -> Episode:
    """Draws rules, and for each some sequences that start at random digits."""
    tasks = rng.integers(len(rules), size=count)
    successors = np.array([RULES[rules[task]] for task in tasks])
    columns = [rng.integers(10, size=(count, EXAMPLES + QUERIES))]
    while len(columns) < LENGTH:
        columns.append(np.take_along_axis(successors, columns[-1], axis=1))
    examples, queries = np.split(np.stack(columns, -1), [EXAMPLES], axis=1)
    return Episode(examples, queries, np.array([tokenize(rules[task]) for task in tasks]), tasks)


class SequenceModel(DomainModel):
    """Examples are [sequences, LENGTH] digits. An encoding and a concept are each one vector."""

    width: int

    def setup(self) -> None:
        self.steps = nn.Embed(100, self.width)  # a digit together with the next
        self.summary = nn.Sequential([nn.Dense(4 * self.width), nn.gelu, nn.Dense(self.width)])
        self.words = nn.Embed(len(WORDS), self.width)
        self.writer = TokenDecoder()
        self.reader = nn.RNN(nn.GRUCell(self.width))
        self.follower = nn.Sequential([nn.Dense(4 * self.width), nn.gelu, nn.Dense(100)])

    def encode_examples(self, examples: Array) -> Array:
        return self.summary(self.steps(10 * examples[:, :-1] + examples[:, 1:]).mean((0, 1)))

    def proposal(self, encoding: Array) -> Any:
        return self.writer(self.words.embedding, encoding)

    def concept_of_description(self, tokens: Array) -> Array:
        return jnp.sum(self.reader(self.words(tokens)), axis=0, where=tokens[:, None] != 0)

    def log_likelihood(self, concept: Array, examples: Array) -> Array:
        return self.next_digit(concept)[examples[:, :-1], examples[:, 1:]].sum(1)

    def next_digit(self, concept: Array) -> Array:
        """Gives log f(next digit | digit, concept), as a table of 10 by 10."""
        return nn.log_softmax(self.follower(concept).reshape(10, 10))


def make_experiment(config: ConfigDict, data: str) -> Experiment:
    shuffled = np.random.default_rng(0).permutation(list(RULES)).tolist()
    rules = {"val": shuffled[:32], "test": shuffled[32:64], "train": shuffled[64:]}
    held_out = {s: draw_episodes(np.random.default_rng(1), rules[s], 200) for s in ("val", "test")}
    try:
        method = Method(
            config.method,
            SequenceModel(config.width),
            hypotheses=config.hypotheses,
            max_length=MAX_WORDS,
            prior_weight=1.0,  # of descriptions that fit about as well, prefer the likelier
            num_tasks=len(rules["train"]),
            vector_size=config.width,
        )
    except ValueError as error:
        raise UserError(str(error)) from None
    optimizer = optax.adam(optax.cosine_decay_schedule(config.rate, config.steps))

    def init(key: Array) -> dict[str, Any]:
        params = method.init_params(key, jnp.zeros((EXAMPLES, LENGTH), int))
        return {"params": params, "optimizer": optimizer.init(params)}

    def loss(params: Any, episodes: Episode, key: Array) -> tuple[Array, dict[str, Array]]:
        keys = jax.random.split(key, config.batch_size)
        return jax.tree.map(jnp.mean, jax.vmap(method.loss, (None, 0, 0))(params, episodes, keys))

    def update(state: dict[str, Any], episodes: Episode, key: Array) -> tuple[Any, Any]:
        grads, parts = jax.grad(loss, has_aux=True)(state["params"], episodes, key)
        changes, moments = optimizer.update(grads, state["optimizer"])
        params = optax.apply_updates(state["params"], changes)
        return {"params": params, "optimizer": moments}, parts

    def solve(params: Any, examples: Array, queries: Array, key: Array) -> tuple[Array, Any]:
        """Learns from the examples alone. A query is right if each of its next digits is."""
        concept, found = method.learn_concept(params, examples, key)
        guesses = method.bind(params).next_digit(concept).argmax(1)[queries[:, :-1]]
        return jnp.all(guesses == queries[:, 1:], axis=1), found

    solve_all = jax.jit(jax.vmap(solve, (None, 0, 0, 0)))

    def evaluate(params: Any, split: str) -> dict[str, float]:
        episodes = held_out[split]
        keys = jax.random.split(jax.random.key(config.seed), len(episodes.task))
        right, found = solve_all(params, episodes.examples, episodes.queries, keys)
        if found is not None:  # on standard error, so that --json still prints one object
            for row in range(3):
                best, truth = decode(found.descriptions[row, 0]), decode(episodes.description[row])
                print(f"{split}: found {best!r} for {truth!r}", file=sys.stderr)
        return {"accuracy": float(right.mean())}

    return Experiment(
        init=init,
        batch=lambda rng: draw_episodes(rng, rules["train"], config.batch_size),
        update=update,
        evaluate=evaluate,
        steps=config.steps,
        counts={"train": len(rules["train"])} | {s: len(held_out[s].task) for s in held_out},
        fingerprint=f"{len(RULES)} rules",
    )


if __name__ == "__main__":
    sys.exit(run_task("sequences", PRESETS, make_experiment))
