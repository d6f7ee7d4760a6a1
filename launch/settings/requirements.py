"""What a config's field must satisfy, beyond having the right type and not being negative."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Requirement(NamedTuple):
    """A test of a value, and how a message says what the value must be."""

    wording: str
    holds: Callable[[Any], bool]


def one_of(*choices: str) -> Requirement:
    return Requirement(f"one of {', '.join(choices)}", lambda value: value in choices)


def between(least: float, most: float) -> Requirement:
    """Both bounds are allowed."""
    return Requirement(f"from {least} to {most}", lambda value: least <= value <= most)


POSITIVE = Requirement("more than 0", lambda value: value > 0)
SHARE = between(0, 1)

# For the fields that every task has.
LOOP = {
    "precision": one_of("default", "float32", "bfloat16"),
    "seed": between(0, 2**31 - 1),
    "steps": between(0, 2**31 - 1),
    "time_budget": between(0, 10**8),
    "batch_size": POSITIVE,
    "log_every": POSITIVE,
    "eval_every": POSITIVE,
    "checkpoint_every": POSITIVE,
}
# With those of a task that has one optimiser.
COMMON = {
    **LOOP,
    "optimizer.name": one_of("adamw", "muon"),
    "optimizer.decay_share": SHARE,
    "optimizer.b2": between(0, 0.99999),
}
