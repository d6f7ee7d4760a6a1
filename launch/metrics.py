"""Training curves, as metrics.jsonl and as TensorBoard events."""

import json
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter

from launch.files import write_whole
from launch.workdir import EVENTS, METRICS


class MetricsLog:
    """Opens at a checkpoint's step, and forgets what a stopped run wrote after that step."""

    def __init__(self, workdir: Path, step: int) -> None:
        self._path = workdir / METRICS
        lines = self._path.read_bytes().splitlines(keepends=True) if self._path.exists() else []
        kept = [
            line for line in lines if line.endswith(b"\n") and 0 < json.loads(line)["step"] <= step
        ]
        write_whole(self._path, b"".join(kept))
        self._events = SummaryWriter(str((workdir / EVENTS).resolve()), purge_step=step + 1)

    def write(self, step: int, group: str, values: Mapping[str, object]) -> None:
        """Records the values that are numbers, each as GROUP/NAME."""
        numbers = {
            f"{group}/{name}": value
            for name, value in values.items()
            if isinstance(value, int | float)
        }
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"step": step, **numbers}) + "\n")
        for name, value in numbers.items():
            self._events.add_scalar(name, value, step)
        self._events.flush()

    def close(self) -> None:
        self._events.close()
