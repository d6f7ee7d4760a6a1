"""Few-shot tasks."""

from typing import Any, NamedTuple

import numpy as np

MAX_EXAMPLES = 20


class Tasks(NamedTuple):
    images: np.ndarray  # [tasks, examples + 1, ...]: pixels, or their features. The query is last.
    labels: np.ndarray  # whether the query matches
    captions: list[str]  # "" where there is none

    def select(self, indices: Any) -> "Tasks":
        captions = [self.captions[index] for index in indices]
        return Tasks(self.images[indices], self.labels[indices], captions)
