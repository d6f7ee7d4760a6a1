"""Several hosts that run one command. All take each decision together, and the first writes."""

import contextlib
import json
import logging
import os
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import jax
import numpy as np
from jax.experimental import multihost_utils

from launch.runtime.errors import UserError, explaining_buckets

T = TypeVar("T")
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class SharedError(UserError):
    """One that every host raises at the same point, so that all can leave in good order."""


@contextlib.contextmanager
def joined(
    program: str, address: str | None, count: int | None, index: int | None, timeout: int
) -> Iterator[None]:
    """With no address, JAX reads all three from Cloud TPU or Slurm."""

    def leave(reason: str, status: int) -> NoReturn:
        # A normal exit would wait for the other hosts.
        print(f"{program}: error: {reason}", file=sys.stderr, flush=True)
        os._exit(status)

    absent = (
        f"not all hosts joined within {timeout} s. Start the same command on each, "
        f"check that each can reach {address or 'host 0'}, or raise --host_timeout"
    )
    watchdog = threading.Timer(timeout, leave, (absent, 2))  # JAX's own limit aborts with a dump
    watchdog.daemon = True
    watchdog.start()
    try:
        _connect(address, count, index, timeout)
    finally:
        watchdog.cancel()
    if not is_first():
        logging.getLogger("launch").setLevel(logging.ERROR)
    host = f"host {jax.process_index()}"
    try:
        with _only_results_on_stdout():
            gather(None)  # the first exchange has a short time limit, so no slow work precedes it
            yield
            gather(None)
    except SharedError:
        raise
    except (UserError, OSError) as error:
        leave(f"{host}: {error}", 2)
    except KeyboardInterrupt as error:
        if getattr(error, "together", False):
            raise
        leave(f"{host}: interrupted", getattr(error, "status", 130))
    except Exception as error:
        # A lost host shows as a failure of the devices, or of whatever waited for them.
        on_devices = isinstance(error, jax.errors.JaxRuntimeError)
        cause = str(error).partition("\n")[0] if on_devices else traceback.format_exc().strip()
        leave(f"{host}: {cause}\nIf another host has stopped, start all of them again", 1)


def is_first() -> bool:
    """Whether this is host 0, which alone writes."""
    return jax.process_index() == 0


def gather(value: Any) -> list[Any]:
    """Each host's value, which must be one that JSON can hold."""
    if jax.process_count() == 1:
        return [value]
    text = json.dumps(value).encode()
    longest = multihost_utils.process_allgather(np.int32(len(text))).max()
    padded = np.frombuffer(text.ljust(1 << int(longest).bit_length()), np.uint8)
    return [json.loads(row.tobytes()) for row in multihost_utils.process_allgather(padded)]


def from_first(value: T) -> T:
    """The first host's value, on every host."""
    return gather(value)[0]


def on_each(work: Callable[[], T]) -> T:
    """Waits for all hosts. If any meets a user's mistake, all raise it."""
    if jax.process_count() == 1:
        return work()
    result: Any = None
    problem = ""
    try:
        with explaining_buckets():
            result = work()
    except (UserError, OSError) as error:
        problem = f"host {jax.process_index()}: {error}"
    if problem := next(filter(None, gather(problem)), ""):
        raise SharedError(problem)
    return result


def on_first(work: Callable[[], T]) -> T | None:
    """As `on_each`, but only host 0 does the work. The others get None."""
    return on_each(work if is_first() else lambda: None)


def in_turns(work: Callable[[], T]) -> T:
    """Does work that fills a folder, which all hosts may share, or those of a machine, or none.

    The first host goes first, then the first of each other machine, and then the rest.
    """
    machines, index = gather(socket.gethostname()), jax.process_index()
    leads_machine = machines.index(machines[index]) == index
    turn = 0 if is_first() else 1 if leads_machine else 2
    results: list[Any] = [on_each(work if now == turn else lambda: None) for now in range(3)]
    return results[turn]


def all_see(folder: Path) -> bool:
    """Whether a file that the first host writes in its folder appears in each host's."""
    with contextlib.ExitStack() as stack:
        name = ""
        if is_first():
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                name = Path(stack.enter_context(tempfile.NamedTemporaryFile(dir=folder)).name).name
        name = from_first(name)
        return all(gather(bool(name) and (folder / name).exists()))


def _connect(address: str | None, count: int | None, index: int | None, timeout: int) -> None:
    jax.config.update("jax_enable_preemption_service", False)  # it would swallow SIGTERM
    # Any other address may be one that only the other hosts know this one by.
    is_local = address and address.rpartition(":")[0] in _LOOPBACK
    try:
        jax.distributed.initialize(
            address,
            count,
            index,
            cluster_detection_method="deactivate" if address else None,
            coordinator_bind_address=address if is_local else None,
            initialization_timeout=2 * timeout,
            heartbeat_timeout_seconds=timeout,
            shutdown_timeout_seconds=timeout,
        )
    except ValueError:
        raise UserError(
            "--distributed found neither Cloud TPU nor Slurm; "
            "give --coordinator, --host_count and --host_index"
        ) from None


@contextlib.contextmanager
def _only_results_on_stdout() -> Iterator[None]:
    """Gloo, which links CPU devices, prints to it from C++."""
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as results, Path(os.devnull).open("w") as void:
        os.dup2(void.fileno(), 1)
        with contextlib.redirect_stdout(results if is_first() else void):
            yield
