"""Scoring a model on tasks: it is shown each one's first rows, and must fill in all the others."""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.imitator import Imitator
from l3_jax.edits.inference import Inference, infer
from l3_jax.edits.language.rules import Example
from l3_jax.edits.learner import Learner
from l3_jax.edits.tasks import Task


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


def attempt(learner: Learner | Imitator, task: Task, shown: int, seed: int = 0) -> Attempt:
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
