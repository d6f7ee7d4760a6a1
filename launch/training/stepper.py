"""Calls of the device, each of which takes one step or several, for one seed or several.

Seeds draw their own length buckets, and one call has one shape. So each seed moves at its own pace:
a call serves those whose next batches have the form in most demand, and the others wait.
"""

import collections
import functools
import time
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices, hosts
from launch.training import stepping
from launch.training.experiment import Experiment, TrainState
from launch.training.feeding import Drawn, Feed

# What a call may take on an accelerator. The seconds keep the answer to a signal prompt.
_MOST_STEPS, _MOST_BYTES, _MOST_SECONDS = 32, 2**22, 0.1
_CALLS_TIMED = 16


class Start(NamedTuple):
    """Where one seed sets out."""

    experiment: Experiment
    seed: int
    state: TrainState
    done: int  # steps


class Taken(NamedTuple):
    """A call, which the device may still be working on. A lane is a seed's place in the group."""

    lanes: list[int]
    steps: int  # in each of those lanes
    metrics: dict[str, jax.Array]
    lanes_in_all: int

    def rows(self) -> dict[int, list[dict[str, float]]]:
        """Waits for the call, and gives each lane's metrics, step by step."""
        tables = {
            name: np.asarray(values).reshape(self.lanes_in_all, -1)
            for name, values in self.metrics.items()
        }
        return {
            lane: [{name: tables[name][lane, n] for name in tables} for n in range(self.steps)]
            for lane in self.lanes
        }


class Stepper:
    """Holds the states of seeds that share a config and an update, and moves them on.

    `steps_per_call` is the most. With 0, it is 1 on a CPU, and an accelerator finds its own.
    """

    def __init__(self, starts: Sequence[Start], config: ConfigDict, steps_per_call: int) -> None:
        self._is_paced = not steps_per_call and devices.is_accelerator()
        self._most = _MOST_STEPS if self._is_paced else steps_per_call or 1
        self._limit = 1 if self._is_paced else self._most
        self._timed_counts: list[int] = []
        self._timed_since = time.monotonic()

        self._rows = rows = config.batch_size
        self._share = devices.share_of(rows)
        # On a CPU, a thread would only take a core from the step.
        draws_ahead = devices.is_accelerator() or self._most > 1
        self._feeds = [Feed(s.experiment, s.seed, self._share, ahead=draws_ahead) for s in starts]
        self._done = [start.done for start in starts]

        self._is_group = len(starts) > 1
        keys, states = [stepping.run_key(s.seed) for s in starts], [s.state for s in starts]
        self._keys = jnp.stack(keys) if self._is_group else keys[0]
        self._states = _on_all_devices(_stack)(states) if self._is_group else states[0]
        compile_update = functools.partial(
            stepping.jit_update, starts[0].experiment, devices.data_parallel(rows), config.precision
        )
        self._one_step = compile_update(several_seeds=self._is_group)
        self._several_steps = compile_update(several_seeds=self._is_group, several_steps=True)

    def close(self) -> None:
        for feed in self._feeds:
            feed.close()

    def rewind(self) -> None:
        """For timing: takes the first steps' batches again, with the states as they now are."""
        self._done = [0] * len(self._done)

    def state(self, lane: int) -> TrainState:
        """One seed's state. The next call may consume it."""
        return _on_all_devices(_lane_of)(self._states, lane) if self._is_group else self._states

    def replace_state(self, lane: int, state: TrainState, done: int) -> None:
        """The lane goes on from this state, with the step after `done`."""
        if self._is_group:
            state = _on_all_devices(_with_lane)(self._states, lane, state)
        self._states, self._done[lane] = state, done

    def take(self, until: Mapping[int, int]) -> Taken:
        """Starts one call for some of these lanes, and takes none past the step given for it."""
        lanes = self._most_in_demand(list(until))
        feeds, firsts = self._feeds, [done + 1 for done in self._done]
        room = self._room_for(feeds[lanes[0]].at(firsts[lanes[0]]))
        count = most = min(room, self._limit)
        for lane in lanes:
            count = feeds[lane].alike_from(firsts[lane], min(count, until[lane] - self._done[lane]))
        batches = {
            lane: _in_room([feeds[lane].at(firsts[lane] + n).batch for n in range(count)], room)
            for lane in lanes
        }
        for lane in lanes:  # before the call, since a GPU's may not return until it has ended
            self._done[lane] += count
            feeds[lane].move_on(self._done[lane], ahead=2 * most)

        update, counts = (self._several_steps, [count]) if room > 1 else (self._one_step, [])
        if self._is_group:
            everyone = range(len(feeds))
            # A waiting seed computes on another's batch, and its result is dropped.
            filled = [batches.get(lane, batches[lanes[0]]) for lane in everyone]
            batch = jax.tree.map(lambda *leaves: np.stack(leaves), *filled)
            rest = [np.array(firsts, np.int32), *counts, np.isin(everyone, lanes)]
        else:
            batch, rest = batches[0], [firsts[0], *counts]
        seed_axes, step_axes = int(self._is_group), int(room > 1)  # they come before the rows
        batch = devices.from_share(batch, self._rows, axis=seed_axes + step_axes)
        self._states, metrics = update(self._states, batch, self._keys, *rest)
        if self._is_paced:
            self._pace(count)
        return Taken(lanes, count, metrics, len(feeds))

    def _most_in_demand(self, lanes: Sequence[int]) -> list[int]:
        """The lanes that wait for one form. A lane that lags counts for more, so none starves."""
        if len(lanes) == 1:
            return list(lanes)
        by_form: dict[Hashable, list[int]] = collections.defaultdict(list)
        for lane in lanes:
            by_form[self._feeds[lane].at(self._done[lane] + 1).form].append(lane)
        lead = max(self._done[lane] for lane in lanes)
        return max(by_form.values(), key=lambda alike: sum(1 + lead - self._done[n] for n in alike))

    def _room_for(self, drawn: Drawn) -> int:
        """How many such batches a call's arrays hold. It is the same on every host, at any time."""
        if not self._is_paced:
            return self._most
        whole_size = drawn.size * self._rows // len(range(self._rows)[self._share])
        return max(1, min(self._most, _MOST_BYTES // max(1, whole_size * len(self._feeds))))

    def _pace(self, count: int) -> None:
        """Compiling and validating count as steps' time, which only shortens the next few calls."""
        self._timed_counts.append(count)
        if len(self._timed_counts) == _CALLS_TIMED:
            seconds = max(time.monotonic() - self._timed_since, 1e-6)
            fitting = int(_MOST_SECONDS * sum(self._timed_counts) / seconds)
            self._limit = hosts.from_first(max(1, fitting))
            self._timed_counts, self._timed_since = [], time.monotonic()


def _in_room(batches: Sequence[Any], room: int) -> Any:
    """Stacks batches along an axis of length `room`. With a room of 1 there is no such axis."""
    if room == 1:
        return batches[0]

    def stack(*leaves: np.ndarray) -> np.ndarray:
        stacked = np.zeros((room, *leaves[0].shape), leaves[0].dtype)
        stacked[: len(leaves)] = leaves
        return stacked

    return jax.tree.map(stack, *batches)


def _on_all_devices(function: Any) -> Any:
    return jax.jit(function, out_shardings=devices.replicated())


def _stack(states: Sequence[TrainState]) -> TrainState:
    return jax.tree.map(lambda *leaves: jnp.stack(leaves), *states)


def _lane_of(states: TrainState, lane: jax.Array) -> TrainState:
    return jax.tree.map(lambda leaf: leaf[lane], states)


def _with_lane(states: TrainState, lane: jax.Array, state: TrainState) -> TrainState:
    return jax.tree.map(lambda leaves, leaf: leaves.at[lane].set(leaf), states, state)
