"""Scores with their uncertainty."""

import math
from typing import Any

_Z = 1.959964  # for 95%


def accuracy_scores(correct: int, count: int) -> dict[str, Any]:
    """Accuracy with Wilson's 95% interval, which stays sound near 0 and 1."""
    centre = (correct + _Z**2 / 2) / (count + _Z**2)
    radius = _Z * math.sqrt(correct * (count - correct) / count + _Z**2 / 4) / (count + _Z**2)
    interval = [round(max(0.0, centre - radius), 4), round(min(1.0, centre + radius), 4)]
    return {"accuracy": correct / count, "correct": correct, "count": count, "interval": interval}


def format_accuracy(scores: dict[str, Any]) -> str:
    low, high = scores["interval"]
    return (
        f"accuracy {scores['accuracy']:.1%} ({scores['correct']} of {scores['count']}; "
        f"95% interval {low:.1%} to {high:.1%})"
    )
