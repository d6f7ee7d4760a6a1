"""Scoring a model on tasks: it is shown each one's first rows, and must fill in all the others."""

import bisect
import itertools
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from l3_jax.edits.inference import Inference, infer
from l3_jax.edits.language.rules import Example
from l3_jax.edits.learner import Learner
from l3_jax.edits.meta.learner import MetaLearner
from l3_jax.edits.tasks import Task

_BOUNDS = (0.0, 0.5, 0.9, 0.99, 1.0)  # of the bands of confidence


class Attempt(NamedTuple):
    """A model's answer to one task. The lists have an entry for each row that was not shown."""

    task: Task
    found: Inference
    hidden: Sequence[Example]
    right: list[bool]

    @property
    def solved(self) -> bool:
        """Whether every row is exactly right."""
        return all(self.right)


def attempt(learner: Learner | MetaLearner, task: Task, shown: int, seed: int = 0) -> Attempt:
    """Fills in a task from its first `shown` rows. The model sees the other rows' inputs alone."""
    hidden = task.examples[shown:]
    found = infer(learner, task.examples[:shown], [example.row for example in hidden], seed=seed)
    right = [made == example.output for made, example in zip(found.outputs, hidden, strict=True)]
    return Attempt(task, found, hidden, right)


def row_scores(attempts: Sequence[Attempt]) -> dict[str, float]:
    """The shares of rows that are right, and that bear no mark; and of those, the share wrong.

    A row is marked if it is doubtful, or was left empty with a reason.
    """
    right = [is_right for done in attempts for is_right in done.right]
    notes = [note for done in attempts for note in done.found.notes]
    unmarked = [is_right for is_right, note in zip(right, notes, strict=True) if not note]
    return {
        "rows": len(right),
        "rows_right": sum(right) / len(right),
        "rows_unmarked": len(unmarked) / len(right),
        "unmarked_wrong": unmarked.count(False) / max(len(unmarked), 1),
    }


def calibration(attempts: Sequence[Attempt]) -> list[dict[str, float | None]]:
    """For each band of confidence, how many cells were filled in, and the share that are right."""
    bands: list[list[bool]] = [[] for _ in _BOUNDS[1:]]
    for done in attempts:
        found = done.found
        rows = zip(done.right, found.confidences, found.doubtful, found.notes, strict=True)
        for is_right, confidence, is_doubtful, note in rows:
            if is_doubtful or not note:
                bands[bisect.bisect(_BOUNDS[1:-1], confidence)].append(is_right)
    return [
        {"from": low, "to": high, "rows": len(band), "right": fmean(band) if band else None}
        for (low, high), band in zip(itertools.pairwise(_BOUNDS), bands, strict=True)
    ]
