"""What a run writes as it goes. Every host calls each method, and only the first one writes."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import PyTree

from launch.data.files import JsonObject, write_json
from launch.runtime import hosts
from launch.storage import migration, workdir
from launch.storage.checkpoints import Checkpoint, Checkpoints
from launch.storage.metrics import MetricsLog


class NotFinite(hosts.SharedError):
    """Ends a run, on all its hosts, whose numbers are no longer finite."""

    def __init__(self, what: str) -> None:
        advice = "try a lower learning_rate in the config"
        super().__init__(f"{what}. The checkpoints from before it are kept; {advice}")


class _Leader(NamedTuple):
    step: int
    score: float


class Records:
    """The checkpoints, curves and results of one workdir."""

    def __init__(self, folder: Path, score: str, check_owner: Callable[[], None]) -> None:
        self._folder, self._score, self._check_owner = folder, score, check_owner
        self._latest = Checkpoints(folder / workdir.LATEST, keep=2)
        self._best = Checkpoints(folder / workdir.BEST)
        self._leader: _Leader | None = None
        self._log: MetricsLog | None = None

    def resume(self, shapes: Callable[[], PyTree]) -> Checkpoint | None:
        """Opens the logs, and gives the newest sound checkpoint if there is one."""
        found = None
        if hosts.from_first(self._latest.exists()):
            like = shapes()
            sound = hosts.on_first(lambda: self._latest.set_damaged_aside(like))
            step = hosts.from_first(sound.step if sound else None)
            found = hosts.on_each(lambda: sound or self._latest.restore(like, step))
            found = found._replace(notes=migration.upgrade_notes(found.notes))
            logging.getLogger(__name__).info("resuming from step %d", step)

        def open_logs() -> None:
            if self._best.exists():
                best = self._best.restore()
                self._leader = _Leader(best.step, best.notes["val"][self._score])
            done, validated = (found.step, found.notes["validated"]) if found else (0, True)
            self._log = MetricsLog(self._folder, done, validated=validated)

        hosts.on_first(open_logs)
        return found

    def note_training(self, step: int, means: Mapping[str, float]) -> None:
        """Logs the means of the steps up to this one."""
        if self._log:
            self._log.write(step, "train", means)
        self._write(lambda: None, only_if_due=True)

    def save_state(self, step: int, state: PyTree, notes: dict[str, Any]) -> None:
        """For resuming. Weights that are not finite are refused."""

        def save() -> None:
            arrays = jax.device_get(state)
            if not all(np.isfinite(leaf).all() for leaf in jax.tree.leaves(arrays["params"])):
                raise NotFinite(f"the weights are not finite after step {step}")
            self._latest.save(step, arrays, notes)

        self._write(save)

    def note_validation(self, step: int, params: PyTree, scores: dict[str, Any]) -> None:
        """Logs the scores, and keeps the weights if they are the best so far."""

        def keep_if_best() -> None:
            # A stopped run's best checkpoint may be later than this step, which is then settled.
            score = scores[self._score]
            if not self._leader or (step > self._leader.step and score >= self._leader.score):
                tree = {"step": np.array(step, np.int32), "params": params}
                self._best.save(step, tree, {"val": scores})
                self._leader = _Leader(step, score)

        if self._log:
            self._log.write(step, "val", scores)
        self._write(keep_if_best)

    def best(self) -> Checkpoint:
        """The checkpoint with the highest validation score."""
        step = hosts.from_first(self._leader.step if self._leader else None)
        return hosts.on_each(lambda: self._best.restore(step=step))

    def finish(self, results: JsonObject) -> None:
        """Writes the results, which mark the run as finished."""
        self._write(lambda: write_json(self._folder / workdir.RESULTS, results))

    def _write(self, work: Callable[[], None], *, only_if_due: bool = False) -> None:
        def checked() -> None:
            if self._log and (self._log.is_due() or not only_if_due):
                self._check_owner()
                self._log.flush()
                work()

        hosts.on_first(checked)
