"""How a model's answers and trees compare with the true ones."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tree_jax import trees
from tree_jax.tasks.listops.expressions import FIRST_OPERATOR, OPERATORS, Example, operator_spans

_EDGES = (0, 10, 20, 50, 130, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 2000, 4096)
LENGTH_WINDOWS = tuple((low + 1, high) for low, high in itertools.pairwise(_EDGES))


def accuracy_by_group(
    examples: Sequence[Example],
    answers: Sequence[int],
    windows: Sequence[tuple[int, int]] = LENGTH_WINDOWS,
) -> dict[str, Any]:
    """By length, and by the outermost operator. A group with no example is left out."""

    def tally(belongs: Callable[[bytes, Any], bool], groups: dict[str, Any]) -> dict[str, Any]:
        marks = {
            name: [
                answer == label
                for (tokens, label), answer in zip(examples, answers, strict=True)
                if belongs(tokens, group)
            ]
            for name, group in groups.items()
        }
        return {
            name: {"accuracy": sum(own) / len(own), "count": len(own)}
            for name, own in marks.items()
            if own
        }

    return {
        "by_length": tally(
            lambda tokens, window: window[0] <= len(tokens) <= window[1],
            {f"{low}-{high}": (low, high) for low, high in windows},
        ),
        "by_operator": tally(
            lambda tokens, number: tokens[0] == number,
            {name: number for number, name in enumerate(OPERATORS, FIRST_OPERATOR)},
        ),
    }


def operator_spans_found(
    examples: Sequence[Example], orders: Sequence[Iterable[int]]
) -> float | None:
    """The share of inner `[OP … ]` spans that are nodes. The outermost is one in every tree."""
    found, lists = 0, 0
    for (tokens, _), order in zip(examples, orders, strict=True):
        inner = operator_spans(tokens) - {(0, len(tokens) - 1)}
        found, lists = found + len(trees.spans(order, len(tokens)) & inner), lists + len(inner)
    return found / lists if lists else None
