"""Training curves, as metrics.jsonl and as TensorBoard events."""

import json
import logging
import struct
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import masked_crc32c

from launch.data.files import JsonObject, append, is_remote, make_folder, write_whole
from launch.storage.workdir import EVENTS, METRICS

_UPLOAD_SECONDS = 30  # a bucket allows one write of a file a second


class MetricsLog:
    """Opens at a checkpoint's step, and forgets what a stopped run wrote after that checkpoint."""

    def __init__(self, workdir: Path, step: int, *, validated: bool = True) -> None:
        def is_settled(row: JsonObject) -> bool:
            is_redone = not validated and any(name.startswith("val/") for name in row)
            return bool(0 < row["step"] <= step - is_redone)

        self._path = workdir / METRICS
        write_whole(self._path, b"".join(map(_line, filter(is_settled, read_metrics(self._path)))))
        make_folder(workdir / EVENTS)
        self._events = workdir / EVENTS / f"events.out.tfevents.{time.time():.6f}"
        restart = _event(step=step + 1, session_log=SessionLog(status=SessionLog.START))
        self._waiting = {self._path: b"", self._events: _event(file_version="brain.Event:2")}
        self._waiting[self._events] += restart
        self._flushed = time.monotonic()

    def write(self, step: int, group: str, values: Mapping[str, object]) -> None:
        """Records the values that are numbers, each as GROUP/NAME."""
        numbers = {
            f"{group}/{name}": value
            for name, value in values.items()
            if isinstance(value, int | float)
        }
        scalars = [Summary.Value(tag=name, simple_value=value) for name, value in numbers.items()]
        self._waiting[self._path] += _line({"step": step, **numbers})
        self._waiting[self._events] += _event(step=step, summary=Summary(value=scalars))

    def is_due(self) -> bool:
        """Whether to flush now: always on a disk, and only now and then in a bucket."""
        return not is_remote(self._path) or time.monotonic() - self._flushed > _UPLOAD_SECONDS

    def flush(self) -> None:
        """Appends what `write` has recorded since the last time."""
        for path, content in self._waiting.items():
            if content:
                append(path, content)
                self._waiting[path] = b""
        self._flushed = time.monotonic()


def read_metrics(path: Path) -> list[dict[str, Any]]:
    """Its finished lines, so a run may still be writing it. Damaged ones get a warning."""
    *lines, _ = (path.read_bytes() if path.exists() else b"").decode(errors="replace").split("\n")
    rows = {number: _row(line) for number, line in enumerate(lines, 1) if line.strip()}
    if damaged := [number for number, row in rows.items() if row is None]:
        logging.getLogger(__name__).warning(
            "warning: %s: left out %d damaged line(s), the first being line %d",
            path,
            len(damaged),
            damaged[0],
        )
    return [row for row in rows.values() if row is not None]


def _row(line: str) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_row = isinstance(row, dict) and "step" in row
    return row if is_row and all(isinstance(value, int | float) for value in row.values()) else None


def _line(row: JsonObject) -> bytes:
    return json.dumps(row).encode() + b"\n"


def _event(**fields: Any) -> bytes:
    """One record. tensorboardX's own writer is a thread, which cannot report a full disk."""
    content = Event(wall_time=time.time(), **fields).SerializeToString()
    parts = struct.pack("<Q", len(content)), content
    return b"".join(part + struct.pack("<I", masked_crc32c(part)) for part in parts)
