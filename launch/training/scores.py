"""Scores with their uncertainty."""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

_Z = 1.959964  # for 95%


def accuracy_scores(correct: int, count: int) -> dict[str, Any]:
    """Accuracy with Wilson's 95% interval, which stays sound near 0 and 1."""
    centre = (correct + _Z**2 / 2) / (count + _Z**2)
    radius = _Z * math.sqrt(correct * (count - correct) / count + _Z**2 / 4) / (count + _Z**2)
    interval = [round(max(0.0, centre - radius), 4), round(min(1.0, centre + radius), 4)]
    return {"accuracy": correct / count, "correct": correct, "count": count, "interval": interval}


def mean_interval(values: Sequence[float]) -> list[float]:
    """The normal 95% interval of a mean. One value has no spread to show."""
    spread = statistics.stdev(values) if len(values) > 1 else 0.0
    radius = _Z * spread / math.sqrt(len(values))
    return [round(statistics.fmean(values) + sign * radius, 4) for sign in (-1, 1)]


def headline_of(scores: Mapping[str, Any]) -> str:
    """The name of the score that sums up a split."""
    return next(name for name in ("accuracy", "reward", "search_reward", *scores) if name in scores)


def format_scores(scores: Mapping[str, Any]) -> str:
    if {"accuracy", "correct", "count", "interval"} <= scores.keys():
        return format_accuracy(scores)
    numbers = {name: value for name, value in scores.items() if isinstance(value, int | float)}
    return ", ".join(f"{name} {value:g}" for name, value in numbers.items())


def format_accuracy(scores: Mapping[str, Any]) -> str:
    low, high = scores["interval"]
    return (
        f"accuracy {scores['accuracy']:.1%} ({scores['correct']} of {scores['count']}; "
        f"95% interval {low:.1%} to {high:.1%})"
    )
