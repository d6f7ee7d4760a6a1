"""A new domain for L³, in one file: rules for sequences of digits. See docs/guides/new-domain.md.

python examples/sequences.py train --config=sequences/quick --workdir=runs/sequences
"""

import itertools
import sys
from typing import Any

import flax.linen as nn
import numpy as np

from l3_jax import DomainModel, Task, TokenDecoder
from launch import Domain, run_task

PRESETS = {"quick": {"steps": 2000, "width": 48, "search": {"hypotheses": 32, "prior_weight": 1.0}}}
# A rule, such as "if even add 3 else double", maps each digit. Arithmetic wraps around at 10.
DIGITS = np.arange(10)
TESTS = {"even": DIGITS % 2 == 0, "small": DIGITS < 5}
MOVES = {"double": 2 * DIGITS, "triple": 3 * DIGITS, "mirror": 9 - DIGITS}
MOVES |= {f"add {n}": DIGITS + n for n in range(1, 10)}


def make_tasks(config: Any, data: str) -> dict[str, list[Task]]:
    """Each rule has eight tasks of six pairs, and is in only one split."""
    rng, tasks = np.random.default_rng(0), []
    rules = list(itertools.product(TESTS, itertools.permutations(MOVES, 2)))
    for test, (first, second) in (rules[n] for n in rng.permutation(len(rules)).repeat(8)):
        table = np.where(TESTS[test], MOVES[first], MOVES[second]) % 10
        pairs = [(decode(row), decode(table[row])) for row in rng.integers(10, size=(6, 4))]
        tasks.append(Task(pairs, (f"if {test} {first} else {second}",)))
    return {"val": tasks[:256], "test": tasks[256:512], "train": tasks[512:]}


def decode(digits: np.ndarray) -> str:
    return " ".join(map(str, digits))


class SequenceModel(DomainModel):
    """Inputs and outputs are [examples, 4] digits. An encoding and a concept are each a vector."""

    width: int
    tokens: int

    def setup(self) -> None:
        self.steps = nn.Embed(100, self.width)  # a digit together with what it becomes
        self.summary = nn.Sequential([nn.Dense(4 * self.width), nn.gelu, nn.Dense(self.width)])
        self.words, self.writer = nn.Embed(self.tokens, self.width), TokenDecoder()
        self.reader = nn.RNN(nn.GRUCell(self.width))
        self.follower = nn.Sequential([nn.Dense(4 * self.width), nn.gelu, nn.Dense(100)])

    def encode_examples(self, examples: Any) -> Any:
        return self.summary(self.steps(10 * examples[0] + examples[1]).mean((0, 1)))

    def proposal(self, encoding: Any) -> Any:
        return self.writer(self.words.embedding, encoding)

    def concept_of_description(self, tokens: Any) -> Any:
        return self.reader(self.words(tokens)).sum(0, where=tokens[:, None] != 0)

    def log_likelihood(self, concept: Any, examples: Any) -> Any:
        return nn.log_softmax(self.follower(concept).reshape(10, 10))[examples].sum(1)

    def predict(self, concept: Any, inputs: Any) -> Any:
        return self.follower(concept).reshape(10, 10).argmax(1)[inputs]


DOMAIN = Domain(
    model=lambda config, vocabulary: SequenceModel(config.width, vocabulary.size),
    tasks=make_tasks,
    encode=lambda text: [DIGITS.tolist().index(int(digit)) for digit in text.split()],
    decode=decode,
)
if __name__ == "__main__":
    sys.exit(run_task("sequences", PRESETS, DOMAIN))
