"""Scores with their uncertainty."""

import math
import statistics
from collections.abc import Sequence

from launch.data.files import JsonObject
from launch.training.experiment import Scores

_Z = 1.959964  # for 95%


def accuracy_scores(correct: int, count: int) -> Scores:
    """Accuracy with Wilson's 95% interval, which stays sound near 0 and 1."""
    interval = [round(bound, 4) for bound in _wilson(correct, count)]
    return {"accuracy": correct / count, "correct": correct, "count": count, "interval": interval}


def accuracy_of(rows: Sequence[JsonObject]) -> Scores:
    """`accuracy_scores` of the rows of `eval --out`, and their `outcomes`, to pair models by."""
    outcomes = "".join("1" if row["correct"] else "0" for row in rows)
    return {**accuracy_scores(outcomes.count("1"), len(rows)), "outcomes": outcomes}


def paired_lead(ahead: Sequence[str], behind: Sequence[str]) -> Scores:
    """How far one method's accuracy is above another's, from each of their seeds' `outcomes`.

    The 95% interval is over the tasks, each with the difference of the two means over seeds.
    """

    def by_task(by_seed: Sequence[str]) -> list[float]:
        return [seeds.count("1") / len(seeds) for seeds in zip(*by_seed, strict=True)]

    differences = [one - other for one, other in zip(by_task(ahead), by_task(behind), strict=True)]
    mean, interval = statistics.fmean(differences), mean_interval(differences)
    return {"mean": mean, "interval": interval, "count": len(differences)}


def _wilson(correct: int, count: int) -> tuple[float, float]:
    centre = (correct + _Z**2 / 2) / (count + _Z**2)
    radius = _Z * math.sqrt(correct * (count - correct) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, centre - radius), 1.0 if correct == count else centre + radius


def mean_interval(values: Sequence[float]) -> list[float]:
    """The normal 95% interval of a mean. One value has no spread to show."""
    spread = statistics.stdev(values) if len(values) > 1 else 0.0
    radius = _Z * spread / math.sqrt(len(values))
    return [round(statistics.fmean(values) + sign * radius, 4) for sign in (-1, 1)]


def headline_of(scores: JsonObject) -> str:
    """The name of the score that sums up a split."""
    usual = "accuracy", "reward", "search_reward", "f1"
    return next(name for name in (*usual, *scores) if name in scores)


def format_scores(scores: JsonObject) -> str:
    """An accuracy with its interval, or else all the numbers, on one line."""
    if {"accuracy", "correct", "count", "interval"} <= scores.keys():
        return format_accuracy(scores)
    numbers = {name: value for name, value in scores.items() if isinstance(value, int | float)}
    return ", ".join(f"{name} {value:g}" for name, value in numbers.items())


def format_accuracy(scores: JsonObject) -> str:
    return (
        f"accuracy {percent(scores['accuracy'])} ({scores['correct']} of {scores['count']}; "
        f"95% interval {accuracy_interval(scores)})"
    )


def accuracy_interval(scores: JsonObject) -> str:
    """The stored interval is rounded, so counts are used where there are any."""
    has_counts = {"correct", "count"} <= scores.keys()
    bounds = _wilson(scores["correct"], scores["count"]) if has_counts else scores["interval"]
    return " to ".join(map(percent, bounds))


def percent(share: float, decimals: int = 1) -> str:
    """With more decimals where fewer would make it look perfect."""
    while share < 1 and f"{share:.{decimals}%}".startswith("100"):
        decimals += 1
    return f"{share:.{decimals}%}"


def aligned(table: Sequence[Sequence[str]]) -> str:
    """Rows of cells as lines of text, in columns."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in table)
