"""The batches of one seed's coming steps, which a thread may draw while the device works."""

import functools
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from typing import Any, NamedTuple

import jax

from launch.training.experiment import Experiment
from launch.training.stepping import draw_batch


class Drawn(NamedTuple):
    batch: Any
    form: Hashable  # batches of one form can share a call of the device
    size: int  # in bytes


class Feed:
    """A batch follows from seed and step alone, so drawing it early changes nothing."""

    def __init__(
        self, experiment: Experiment, seed: int, share: slice, thread: Executor | None
    ) -> None:
        self._experiment, self._seed, self._share, self._thread = experiment, seed, share, thread
        self._coming: dict[int, Callable[[], Drawn]] = {}

    def at(self, step: int) -> Drawn:
        self._request(step)
        return self._coming[step]()

    def alike_from(self, first: int, most: int) -> int:
        """Counts the steps in a row whose batches have the first one's form, up to `most`."""
        form = self.at(first).form
        return next((n for n in range(1, most) if self.at(first + n).form != form), most)

    def move_on(self, done: int, ahead: int) -> None:
        """Forgets the batches up to step `done`, and asks for the next few."""
        self._coming = {step: get for step, get in self._coming.items() if step > done}
        for step in range(done + 1, min(done + ahead, self._experiment.steps) + 1):
            self._request(step)

    def _request(self, step: int) -> None:
        if step not in self._coming:
            draw = functools.partial(self._draw, step)
            get = self._thread.submit(draw).result if self._thread else functools.cache(draw)
            self._coming[step] = get

    def _draw(self, step: int) -> Drawn:
        batch = draw_batch(self._experiment, self._seed, step, self._share)
        leaves, structure = jax.tree.flatten(batch)
        form = structure, *((leaf.shape, leaf.dtype) for leaf in leaves)
        return Drawn(batch, form, sum(leaf.nbytes for leaf in leaves))
