"""Progress bars on standard error."""

import contextlib
import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from launch.runtime import hosts

T = TypeVar("T")


@contextlib.contextmanager
def progress_bar(title: str, total: int, unit: str, initial: int = 0) -> Iterator[tqdm]:
    """Shows the time left. In a log file it is redrawn only twice a minute."""
    interval, position = (0.2, None) if sys.stderr.isatty() else (30, 0)
    with (
        tqdm(
            desc=title,
            total=total,
            unit=unit,
            initial=initial,
            leave=False,
            disable=not hosts.is_first(),
            position=position,
            dynamic_ncols=True,
            mininterval=interval,
            maxinterval=2 * interval,
            smoothing=0.02,
        ) as bar,
        logging_redirect_tqdm([logging.getLogger("launch")]),
    ):
        yield bar


def with_progress(items: Iterable[T], title: str, total: int, unit: str) -> Iterator[T]:
    """Passes on items that are slow to come, under a bar."""
    with progress_bar(title, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
