"""What goes into one call of the device: which batches, and how many steps' worth of them."""

import math
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import jax
import numpy as np

from launch.runtime import devices, hosts
from launch.training.experiment import Batch, Experiment, TrainState
from launch.training.stepping import draw_batch

# What a call may take on an accelerator. The seconds keep the answer to a signal prompt.
_MOST_STEPS, _MOST_BYTES, _MOST_SECONDS = 32, 2**22, 0.1
_CALLS_TIMED = 16
StepMetrics = dict[str, float]


class Steps(NamedTuple):
    """What the training loop asks for: to move a state on from step `done` to step `until`."""

    state: TrainState
    done: int
    until: int
    on_progress: Callable[[int], object] = lambda count: None  # is told each call's steps


class Stepped(NamedTuple):
    """The answer. It has fewer steps than were asked for after a signal, or a loss of NaN."""

    state: TrainState
    metrics: list[StepMetrics]  # one for each step
    signal: int  # that asks the run to stop, or 0


class Drawn(NamedTuple):
    """One step's batch."""

    batch: Batch
    form: Hashable  # batches of one form can share a call of the device
    size: int  # in bytes


class CallSize:
    """How many steps a call takes. `steps_per_call` is the most; 0 suits the device."""

    def __init__(self, steps_per_call: int, batch_size: int, seeds: int = 1) -> None:
        self._adapts = not steps_per_call and devices.is_accelerator()
        self._most = _MOST_STEPS if self._adapts else steps_per_call or 1
        self.limit = 1 if self._adapts else self._most  # for the next call
        self.share = devices.share_of(batch_size)  # of a batch's rows, that this host draws
        self._rows, self._held_rows = batch_size * seeds, len(range(batch_size)[self.share])
        # On a CPU, a thread that draws batches would only take a core from the step.
        self.draws_ahead = devices.is_accelerator() or self._most > 1
        self._timed_counts: list[int] = []
        self._timed_since = time.monotonic()

    def room_for(self, drawn: Drawn) -> int:
        """How many such batches a call's arrays hold. It is the same on every host, at any time."""
        if not self._adapts:
            return self._most
        bytes_per_step = drawn.size * self._rows // self._held_rows
        return max(1, min(self._most, _MOST_BYTES // max(1, bytes_per_step)))

    def note_call(self, count: int) -> None:
        """Compiling and validating count as steps' time, which only shortens the next few calls."""
        if not self._adapts:
            return
        self._timed_counts.append(count)
        if len(self._timed_counts) == _CALLS_TIMED:
            seconds = max(time.monotonic() - self._timed_since, 1e-6)
            fitting = int(_MOST_SECONDS * sum(self._timed_counts) / seconds)
            self.limit = hosts.from_first(max(1, fitting))
            self._timed_counts, self._timed_since = [], time.monotonic()


class BatchQueue:
    """One seed's coming batches. Each follows from seed and step, so a thread may draw it early."""

    def __init__(self, experiment: Experiment, seed: int, size: CallSize) -> None:
        self._experiment, self._seed, self._size = experiment, seed, size
        self._thread = ThreadPoolExecutor(1) if size.draws_ahead else None
        self._coming: dict[int, Future[Drawn]] = {}
        self._ready: dict[int, Drawn] = {}

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(cancel_futures=True)

    def at(self, step: int) -> Drawn:
        """A step's batch, which it waits for if the thread is still drawing it."""
        if step not in self._ready:
            self._request(step)
            self._ready[step] = (
                self._coming.pop(step).result() if self._thread else self._draw(step)
            )
        return self._ready[step]

    def count_for_call(self, done: int, until: int) -> int:
        """How many of the steps after `done` have batches of one form, and fit into a call."""
        first = self.at(done + 1)
        most = min(self._size.room_for(first), self._size.limit, until - done)
        return next((n for n in range(1, most) if self.at(done + 1 + n).form != first.form), most)

    def take(self, done: int, count: int) -> tuple[Batch, int]:
        """Those steps' batches, stacked, and the length of that axis. With 1, there is no axis."""
        room = self._size.room_for(self.at(done + 1))
        batches = [self.at(done + 1 + n).batch for n in range(count)]
        self._ready = {step: drawn for step, drawn in self._ready.items() if step > done + count}
        # Before the call, since a GPU's may not return until it has ended.
        last = min(done + count + 2 * min(room, self._size.limit), self._experiment.steps)
        for step in range(done + count + 1, last + 1):
            self._request(step)

        def stack(*leaves: np.ndarray) -> np.ndarray:
            stacked = np.zeros((room, *leaves[0].shape), leaves[0].dtype)
            stacked[:count] = leaves
            return stacked

        return batches[0] if room == 1 else jax.tree.map(stack, *batches), room

    def _request(self, step: int) -> None:
        if self._thread and step not in self._ready and step not in self._coming:
            self._coming[step] = self._thread.submit(self._draw, step)

    def _draw(self, step: int) -> Drawn:
        batch = draw_batch(self._experiment, self._seed, step, self._size.share)
        leaves, structure = jax.tree.flatten(batch)
        form = structure, *((leaf.shape, leaf.dtype) for leaf in leaves)
        return Drawn(batch, form, sum(leaf.nbytes for leaf in leaves))


def read_metrics(metrics: Mapping[str, jax.Array | np.ndarray], count: int) -> list[StepMetrics]:
    """Waits for one seed's call of `count` steps, and gives each step's metrics."""
    columns = {name: np.asarray(values).ravel() for name, values in metrics.items()}
    return [{name: column[step] for name, column in columns.items()} for step in range(count)]


def are_finite(metrics: Sequence[StepMetrics]) -> bool:
    return all(math.isfinite(value) for of_step in metrics for value in of_step.values())
