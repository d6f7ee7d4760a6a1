"""SIGTERM, SIGHUP and Ctrl-C in training: all hosts stop after the same step."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from launch.runtime import devices
from launch.runtime.errors import Stopped

_ECHO_SECONDS = 1  # `timeout` and other wrappers deliver one request twice


class StopRequests:
    """Holds back the first signal until `poll` reports it. A later one acts at once."""

    def __init__(self) -> None:
        self._received, self._holds = 0, True
        self._received_at = 0.0
        self._asked: Any = 0
        self._highest = jax.jit(jnp.max, out_shardings=devices.replicated())

    def poll(self) -> int:
        """A signal that any host has received, or 0. Several hosts learn of it one call later."""
        if jax.process_count() == 1:
            return self._received
        local = np.full(jax.local_device_count(), self._received, np.int32)
        everyone = jax.make_array_from_process_local_data(devices.data_parallel(), local)
        answer, self._asked = self._asked, self._highest(everyone)
        return int(answer)

    @contextlib.contextmanager
    def listening(self) -> Iterator["StopRequests"]:
        """Takes over the signals for a while, if this is the main thread."""
        may_listen = threading.current_thread() is threading.main_thread()
        numbers = [signal.SIGINT, signal.SIGTERM]
        # Windows has no hang-up, and under nohup the run is meant to outlive one.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        before = {number: signal.signal(number, self._receive) for number in numbers if may_listen}
        try:
            yield self
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    @contextlib.contextmanager
    def at_once(self) -> Iterator[None]:
        """For slow work that follows a save, so that there is nothing to lose."""
        self._holds = False
        try:
            if self._received:
                raise Stopped(self._received)
            yield
        finally:
            self._holds = True

    def _receive(self, number: int, _: object) -> None:
        if self._received and time.monotonic() - self._received_at < _ECHO_SECONDS:
            return
        if self._received or not self._holds:
            raise Stopped(number)
        self._received, self._received_at = number, time.monotonic()
