"""What a task gives the training loop."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypedDict, TypeVar

if TYPE_CHECKING:
    import jax
    import numpy as np

Scores = dict[str, Any]  # of a split
Metrics = dict[str, "jax.Array"]  # of a step, each a scalar
Batch = Any  # a pytree of NumPy arrays, whose first axis is the batch's rows
Params = Any  # a pytree of arrays
State = TypeVar("State", bound=Mapping[str, Any])


class TrainState(TypedDict):
    """What the loop knows of a state. A task's record extends it with all that updates change.

    It is a dict, so each field is stored under its name, and a user's task may give a plain one.
    """

    params: dict[str, Any]  # all that a model needs to answer, so frozen tables and statistics too


class Update(Protocol[State]):
    """One step of training, as a pure function."""

    def __call__(self, state: State, batch: Batch, key: jax.Array, /) -> tuple[State, Metrics]:
        """Gives the next state, of the same shapes, and numbers to log."""


class Draw(Protocol):
    """Makes a step's batch. Every host must make the same random choices, whatever its share."""

    def __call__(self, rng: np.random.Generator, step: int, share: slice, /) -> Batch:
        """Gives the rows in `share`, using no other randomness than `rng`. Steps count from 1."""


class Sampler(NamedTuple):
    """Stands in for a plain `batch`: for a curriculum, or so that hosts load only their rows."""

    draw: Draw


@dataclasses.dataclass(frozen=True)
class Experiment(Generic[State]):
    """Pure functions, and facts for the record. The loop derives every key from seed and step.

    Attributes:
      init: From a key to the first state, a `TrainState`. It is compiled.
      batch: From a NumPy generator to arrays of shape `[batch_size, ...]`; or a `Sampler`.
      update: From a state, a batch and a key to the next state, and numbers to log. It is compiled.
      evaluate: From a state's "params" and "val" or "test" to scores.
      steps: How many updates to make.
      counts: The size of each split that has data.
      fingerprint: Of the data, so that a run never resumes on other data. If it is empty, the
        name of the source stands for it.
      vocabulary: What a model needs beside its weights and config. It is stored as JSON.
      notes: For the log: what was left out or held out.
      given_params: Entries of "params" that start as these arrays, being too large to compile
        into `init`. A name such as "composer/encoder" reaches an entry of an entry.
      score: The checkpoint with the highest value of this score on validation is the best.
      review: May change the state after each validation, given its scores.
      has_converged: If it holds of a state, training ends early.
      predict: For `eval --out`: from "params" and a split to a row for each input. A row is a dict
        of text, numbers or arrays, such as {"truth": 1, "predicted": 0}.
      skips_to: From the state that `review` gave to a step. Training leaves out all up to that one.
      warm_start: Changes the first state of a run whose weights come from `--init_from`.
    """

    init: Callable[[jax.Array], State]
    batch: Callable[[np.random.Generator], Batch] | Sampler
    update: Update[State]
    evaluate: Callable[[Params, str], Scores]
    steps: int
    counts: Mapping[str, int]
    fingerprint: str
    vocabulary: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    notes: Sequence[str] = ()
    given_params: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    score: str = "accuracy"
    review: Callable[[State, Scores], State] = lambda state, scores: state
    has_converged: Callable[[State], bool] = lambda state: False
    predict: Callable[[Params, str], Iterable[Mapping[str, Any]]] | None = None
    skips_to: Callable[[State], int] = lambda state: 0
    warm_start: Callable[[State], State] = lambda state: state
