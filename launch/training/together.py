"""Seeds that train together. Each has its own training loop; their steps share `vmap`ped calls.

Seeds draw their own length buckets, and one call has one shape. So each seed moves at its own pace:
a call serves those whose next batches have the shape in most demand, and the others wait.
"""

import collections
import contextlib
import dataclasses
import functools
import logging
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.runtime.errors import Stopped
from launch.runtime.stopping import StopRequests
from launch.storage.records import NotFinite
from launch.training import calls, loop, stepping
from launch.training.calls import StepMetrics, Stepped, Steps
from launch.training.experiment import Experiment, TrainState


def train_together(jobs: Sequence[loop.Job], steps_per_call: int = 0) -> list[loop.Results]:
    """Trains unfinished runs that differ only in their seeds, and that have one update.

    If a seed's loss is not finite, the others finish before that is raised.
    """
    seeds = [job.run.config.seed for job in jobs]
    results: dict[int, loop.Results] = {}
    endings: list[BaseException] = []
    with contextlib.ExitStack() as stack:
        records = [stack.enter_context(loop.open_records(job)) for job in jobs]
        loop.announce(*jobs)
        logging.getLogger(__name__).info("training seeds %s together", ", ".join(map(str, seeds)))
        signals = stack.enter_context(StopRequests().listening())
        loops = [
            stack.enter_context(
                contextlib.closing(loop.training_loop(job, of_job, signals, f"seed {seed}: "))
            )
            for job, of_job, seed in zip(jobs, records, seeds, strict=True)
        ]
        experiments = [job.experiment for job in jobs]
        stepper = GroupStepper(experiments, seeds, jobs[0].run.config, steps_per_call)
        stack.callback(stepper.close)
        answers: Mapping[int, Any] = dict.fromkeys(range(len(jobs)))  # None starts a generator
        while answers:
            requests = {}
            for index, answer in answers.items():
                try:
                    requests[index] = loops[index].send(answer)
                except StopIteration as end:
                    results[index] = end.value
                except (NotFinite, Stopped) as ending:
                    if isinstance(ending, Stopped) and not ending.together:
                        raise
                    endings.append(ending)
            answers = stepper.take(requests, signals.poll)
    if endings:
        raise next((ending for ending in endings if isinstance(ending, Stopped)), endings[0])
    return [results[index] for index in range(len(jobs))]


@dataclasses.dataclass
class _Progress:
    """Of a request that is being served."""

    request: Steps
    step: int
    metrics: list[StepMetrics] = dataclasses.field(default_factory=list)
    is_finite: bool = True


class GroupStepper:
    """Holds the stacked states of seeds, which it knows by their indices in the group."""

    def __init__(
        self,
        experiments: Sequence[Experiment],
        seeds: Sequence[int],
        config: ConfigDict,
        steps_per_call: int,
    ) -> None:
        self._rows, self._keys = config.batch_size, jnp.stack(list(map(stepping.run_key, seeds)))
        self._size = calls.CallSize(steps_per_call, self._rows, len(seeds))
        self._batches = [
            calls.BatchQueue(experiment, seed, self._size)
            for experiment, seed in zip(experiments, seeds, strict=True)
        ]
        split = devices.data_parallel(self._rows)
        compiled = functools.partial(
            stepping.jit_update, experiments[0], split, config.precision, several_seeds=True
        )
        self._one_step, self._several_steps = compiled(), compiled(several_steps=True)
        self._states: Any = None
        self._open: dict[int, _Progress] = {}
        self._unread: tuple[list[int], int, Mapping[str, jax.Array]] = [], 0, {}

    def close(self) -> None:
        for batches in self._batches:
            batches.close()

    def take(
        self, requests: Mapping[int, Steps], poll_signal: Callable[[], int]
    ) -> dict[int, Stepped]:
        """Adds these requests to the open ones, and steps until it can answer some.

        Requests for no steps are answered last, all at once. A signal answers every request.
        """
        for index, request in requests.items():
            self._open[index] = _Progress(request, request.done)
            if self._states is None:
                self._states = _on_all_devices(_repeated)(request.state, self._keys)
            self._states = _on_all_devices(_with_state)(self._states, index, request.state)
        moving = [index for index, of in self._open.items() if of.step < of.request.until]
        signal, answered = 0, [] if moving else list(self._open)
        while moving and not answered:
            self._call(self._most_in_demand(moving))
            signal = poll_signal()
            answered = list(self._open) if signal else list(filter(self._has_ended, moving))
        self._read_metrics()
        state_at = functools.partial(_on_all_devices(_state_at), self._states)
        return {n: Stepped(state_at(n), self._open.pop(n).metrics, signal) for n in answered}

    def _has_ended(self, index: int) -> bool:
        progress = self._open[index]
        return progress.step == progress.request.until or not progress.is_finite

    def _most_in_demand(self, moving: Sequence[int]) -> list[int]:
        """The seeds that wait for one shape. A seed that lags counts for more, so none starves."""
        steps = {index: self._open[index].step for index in moving}
        by_form: dict[Hashable, list[int]] = collections.defaultdict(list)
        for index in sorted(moving):
            by_form[self._batches[index].at(steps[index] + 1).form].append(index)
        lead = max(steps.values())
        return max(by_form.values(), key=lambda alike: sum(1 + lead - steps[n] for n in alike))

    def _call(self, served: list[int]) -> None:
        steps = {index: self._open[index].step for index in served}
        count = min(
            self._batches[index].count_for_call(steps[index], self._open[index].request.until)
            for index in served
        )
        taken = {index: self._batches[index].take(steps[index], count) for index in served}
        # A waiting seed computes on another's batch, and its result is dropped.
        everyone = range(len(self._batches))
        batches, (room, *_) = zip(*(taken.get(n, taken[served[0]]) for n in everyone), strict=True)
        batch = jax.tree.map(lambda *leaves: np.stack(leaves), *batches)
        batch = devices.from_share(batch, self._rows, axis=1 + int(room > 1))
        firsts = np.array([steps.get(index, 0) + 1 for index in everyone], np.int32)
        update, counts = (self._several_steps, [count]) if room > 1 else (self._one_step, [])
        self._states, metrics = update(
            self._states, batch, self._keys, firsts, *counts, np.isin(everyone, served)
        )
        self._size.note_call(count)
        self._read_metrics()  # of the call before, so that it stays one ahead of the device
        self._unread = served, count, metrics
        for index in served:
            self._open[index].step += count
            self._open[index].request.on_progress(count)

    def _read_metrics(self) -> None:
        (served, count, metrics), self._unread = self._unread, ([], 0, {})
        for index in served:
            of_seed = {name: np.asarray(values)[index] for name, values in metrics.items()}
            rows = calls.read_metrics(of_seed, count)
            self._open[index].metrics += rows
            self._open[index].is_finite &= calls.are_finite(rows)


def _on_all_devices(function: Any) -> Any:
    return jax.jit(function, out_shardings=devices.replicated())


def _repeated(state: TrainState, keys: jax.Array) -> TrainState:
    return jax.vmap(lambda _: state)(keys)


def _state_at(states: TrainState, index: jax.Array) -> TrainState:
    return jax.tree.map(lambda leaves: leaves[index], states)


def _with_state(states: TrainState, index: jax.Array, state: TrainState) -> TrainState:
    return jax.tree.map(lambda leaves, leaf: leaves.at[index].set(leaf), states, state)
