"""Progress bars on standard error."""

import contextlib
import io
import logging
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from launch.runtime import hosts

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 30
_LINE = "{desc}: {unit} {n} of {total}, {elapsed} so far, {remaining} left{postfix}"


class _LoggedBar(tqdm):
    """For a pipe or a file: a plain line now and then."""

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        if self.n > self.initial and msg is None:
            logging.getLogger(__name__).info("%s", self)


@contextlib.contextmanager
def progress_bar(title: str, total: int, unit: str, initial: int = 0) -> Iterator[tqdm]:
    """Shows the time left: as a bar on a terminal, and as lines in a log."""
    options: dict[str, Any] = {"desc": title, "total": total, "unit": unit, "initial": initial}
    options |= {"leave": False, "disable": not hosts.is_first(), "smoothing": 0.02}
    if sys.stderr and sys.stderr.isatty():
        with (
            tqdm(**options, dynamic_ncols=True, mininterval=0.2) as bar,
            logging_redirect_tqdm([logging.getLogger("launch")]),
        ):
            yield bar
    else:
        options |= {"mininterval": _SECONDS_BETWEEN_LINES, "maxinterval": 0, "miniters": 1}
        with _LoggedBar(**options, bar_format=_LINE, file=io.StringIO()) as bar:
            yield bar


def with_progress(items: Iterable[T], title: str, total: int, unit: str) -> Iterator[T]:
    """Passes on items that are slow to come, under a bar."""
    with progress_bar(title, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
