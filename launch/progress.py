"""Progress bars on standard error."""

import contextlib
import logging
import sys
from collections.abc import Iterator

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from launch import hosts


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
