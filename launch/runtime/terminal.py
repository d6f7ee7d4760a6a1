"""A command's terminal: Ctrl-C, escape codes, and streams that close under it."""

import contextlib
import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from typing import TextIO

# Control characters but the tab and the newline, overrides of direction, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out what a terminal would obey. JSON keeps its value, as this is its own spelling."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class LogFormatter(logging.Formatter):
    """Keeps a terminal from obeying what a user's data holds."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


@contextlib.contextmanager
def exiting_on_interrupt(program: str, *, is_command: bool) -> Iterator[None]:
    """Ctrl-C ends the process at once, except where training listens for it and saves first.

    A KeyboardInterrupt would not do: JAX's import turns it into an ImportError, and its garbage
    collection swallows it. A caller that is not the whole command keeps Python's behaviour.
    """

    def leave(number: int, _: object) -> None:
        with contextlib.suppress(OSError):
            os.write(2, f"{program}: interrupted\n".encode())
        os._exit(128 + number)

    may_listen = threading.current_thread() is threading.main_thread()
    if not (is_command and may_listen) or signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        yield
        return
    before = signal.signal(signal.SIGINT, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class LogHandler(logging.StreamHandler[TextIO]):
    """Work goes on when nobody reads the log any more, as after a dropped connection."""

    def handleError(self, record: logging.LogRecord) -> None:
        if isinstance(sys.exception(), OSError):
            discard(self.stream)
        else:
            super().handleError(record)


def discard(stream: TextIO) -> None:
    """Lets all later writes to a broken stream succeed, Python's last flush among them."""
    void = os.open(os.devnull, os.O_WRONLY)
    os.dup2(void, stream.fileno())
    os.close(void)
