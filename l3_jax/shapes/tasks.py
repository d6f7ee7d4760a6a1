"""Few-shot tasks."""

from typing import Any, NamedTuple

import numpy as np

MAX_EXAMPLES = 20


class Tasks(NamedTuple):
    """Holds tasks, each some images of one concept and a query.

    Attributes:
      images: [tasks, examples + 1, ...], pixels or their features. The query is last.
      labels: [tasks], whether the query matches.
      captions: each task's concept in words, or "" where there is none.
    """

    images: np.ndarray
    labels: np.ndarray
    captions: list[str]

    def select(self, indices: Any) -> "Tasks":
        """Picks some of the tasks.

        Args:
          indices: the numbers of the tasks, as a list or an array of integers.

        Returns:
          Those tasks, in that order.
        """
        captions = [self.captions[index] for index in indices]
        return Tasks(self.images[indices], self.labels[indices], captions)
