"""What a task gives the training loop."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jax

State = dict[str, Any]  # "params", and whatever else an update needs: all of it is checkpointed
Scores = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Experiment:
    """Pure functions, and facts for the record. The loop derives every key from seed and step."""

    init: Callable[[jax.Array], State]
    batch: Callable[..., Any]  # from a NumPy generator to arrays, each with a leading batch axis
    update: Callable[[State, Any, jax.Array], tuple[State, dict[str, jax.Array]]]
    evaluate: Callable[[Any, str], Scores]  # of parameters, on "val" or "test"
    steps: int
    counts: Mapping[str, int]  # the size of each split that has data
    fingerprint: str  # of the data, so that a run never resumes on other data
    vocabulary: Mapping[str, Any] = dataclasses.field(default_factory=dict)  # stored as JSON
    notes: Sequence[str] = ()  # for the log: what was left out or held out
    # Entries of "params" that start as these arrays, which are too large to compile into `init`.
    given_params: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    score: str = "accuracy"  # the checkpoint with the highest on validation is the best
    batch_takes_step: bool = False  # for a curriculum: `batch` also gets the step, from 1
    batch_takes_share: bool = False  # `batch` also gets `share=`, the slice of rows to load
    review: Callable[[State, Scores], State] = lambda state, scores: state  # after each validation
    has_converged: Callable[[State], bool] = lambda state: False  # if so, training ends early
