"""The batches of one seed's coming steps, which a thread may draw while the device works."""

from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import jax

from launch.training.experiment import Batch, Experiment
from launch.training.stepping import draw_batch


class Drawn(NamedTuple):
    """One step's batch."""

    batch: Batch
    form: Hashable  # batches of one form can share a call of the device
    size: int  # in bytes


class Feed:
    """A batch follows from seed and step alone, so drawing it early changes nothing."""

    def __init__(self, experiment: Experiment, seed: int, share: slice, *, ahead: bool) -> None:
        self._experiment, self._seed, self._share = experiment, seed, share
        self._thread = ThreadPoolExecutor(1) if ahead else None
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

    def alike_from(self, first: int, most: int) -> int:
        """Counts the steps in a row whose batches have the first one's form, up to `most`."""
        form = self.at(first).form
        return next((n for n in range(1, most) if self.at(first + n).form != form), most)

    def move_on(self, done: int, ahead: int) -> None:
        """Forgets the batches up to step `done`, and asks for the next few."""
        self._ready = {step: drawn for step, drawn in self._ready.items() if step > done}
        for step in range(done + 1, min(done + ahead, self._experiment.steps) + 1):
            self._request(step)

    def _request(self, step: int) -> None:
        if self._thread and step not in self._ready and step not in self._coming:
            self._coming[step] = self._thread.submit(self._draw, step)

    def _draw(self, step: int) -> Drawn:
        batch = draw_batch(self._experiment, self._seed, step, self._share)
        leaves, structure = jax.tree.flatten(batch)
        form = structure, *((leaf.shape, leaf.dtype) for leaf in leaves)
        return Drawn(batch, form, sum(leaf.nbytes for leaf in leaves))
