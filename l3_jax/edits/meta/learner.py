"""A trained `meta` model, addressed in text, and the episodes that it trains on."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax import display
from l3_jax.domain import Episode
from l3_jax.edits.confidence.verdicts import SURE, Verdict
from l3_jax.edits.language.pieces import Row
from l3_jax.edits.language.rules import Example
from l3_jax.edits.meta.copier import Copier, Pairs
from l3_jax.edits.tasks import Task

_EXAMPLES, _QUERIES, _ROWS_AT_ONCE = 3, 3, 16
_TRAINING_BYTES = (48, 32)  # of an input and an output
_ANSWERING_BYTES = (160, 64)


def _encoded(texts: Sequence[str], rows: int, width: int) -> Any:
    array = np.zeros((rows, width), np.int32)
    for index, text in enumerate(texts):
        data = text.encode()[:width]
        array[index, : len(data)] = np.frombuffer(data, np.uint8)
    return array


def _line(row: Row) -> str:
    return "\x1f".join(row) + "\n"


def _fits(example: Example, sizes: tuple[int, int]) -> bool:
    input_size, output_size = sizes
    return (
        len(_line(example.row).encode()) <= input_size
        and len(example.output.encode()) < output_size
    )


def _pairs(examples: Sequence[Example], rows: int, sizes: tuple[int, int]) -> Pairs:
    input_size, output_size = sizes
    return Pairs(
        _encoded([_line(example.row) for example in examples], rows, input_size),
        _encoded([example.output for example in examples], rows, output_size),
    )


class Episodes:
    """Draws one to three of a task's rows as examples, and three others as queries."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._count = len(tasks)
        self._short_rows = functools.cache(
            lambda number: [row for row in tasks[number].examples if _fits(row, _TRAINING_BYTES)]
        )
        if not any(len(self._short_rows(number)) > _QUERIES for number in range(self._count)):
            raise ValueError(
                f"no training task has {_QUERIES + 1} rows that are short enough for meta: "
                "inputs of under {} bytes and outputs of under {}".format(*_TRAINING_BYTES)
            )

    def draw(self, rng: np.random.Generator) -> Episode:
        """One episode."""
        short: list[Example] = []
        while len(short) <= _QUERIES:
            short = self._short_rows(int(rng.integers(self._count)))
        drawn = [short[index] for index in rng.permutation(len(short))]
        shown = drawn[_QUERIES : _QUERIES + rng.choice((1, 2, 3, 3, 3))]
        examples = _pairs(shown, _EXAMPLES, _TRAINING_BYTES)
        queries = _pairs(drawn[:_QUERIES], _QUERIES, _TRAINING_BYTES)
        return Episode(examples, queries, np.ones(1, np.int32), np.int32(0))

    def batch(self, rng: np.random.Generator, size: int) -> Episode:
        """Episodes along a leading axis."""
        episodes = [self.draw(rng) for _ in range(size)]
        stacked: Episode = jax.tree.map(lambda *leaves: np.stack(leaves), *episodes)
        return stacked


@functools.partial(jax.jit, static_argnums=0)
def _write(model: Copier, params: PyTree, examples: Pairs, inputs: Array) -> tuple[Array, Array]:
    return model.bind({"params": params}).write(examples, inputs)


@dataclasses.dataclass(frozen=True)
class MetaLearner:
    """What `load_model` gives for a `meta` model of edits."""

    model: Copier
    params: PyTree

    def __repr__(self) -> str:
        return display.model_summary("edits model, method meta", self.params, "l3_jax.edits.infer")

    def imitate(self, examples: Sequence[Example], rows: Sequence[Row]) -> list[Verdict]:
        """Writes each row's output straight from the first three examples that are short enough."""
        input_size, _ = _ANSWERING_BYTES
        usable = [example for example in examples if _fits(example, _ANSWERING_BYTES)]
        pairs = _pairs(usable[:_EXAMPLES], _EXAMPLES, _ANSWERING_BYTES)
        verdicts = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            lines = [_line(row) for row in rows[start : start + _ROWS_AT_ONCE]]
            inputs = _encoded(lines, _ROWS_AT_ONCE, input_size)
            outputs, probabilities = jax.device_get(_write(self.model, self.params, pairs, inputs))
            for line, output, probability in zip(lines, outputs, probabilities, strict=False):
                if usable and len(line.encode()) <= input_size:
                    text = bytes(output.tolist()).rstrip(b"\0").decode(errors="replace")
                    note = "the model is unsure of it" if probability < SURE else ""
                    verdicts.append(Verdict(text, math.floor(1000 * probability) / 1000, note))
                else:
                    verdicts.append(Verdict("", 0.0, "too long for a meta model", applies=False))
        return verdicts
