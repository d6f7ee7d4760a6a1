"""Mistakes that the user can mend, and requests to stop."""

import contextlib
import difflib
import traceback
from collections.abc import Collection, Iterator


class UserError(Exception):
    """A command prints its message, with no traceback, and exits with status 2."""


class Stopped(KeyboardInterrupt):
    """By a signal. The exit status is the shell's for it. All hosts may stop `together`."""

    def __init__(self, number: int, *, together: bool = False) -> None:
        self.status, self.together = 128 + number, together


@contextlib.contextmanager
def blaming_input(place: object = "") -> Iterator[None]:
    """Turns a core's ValueError into the user's mistake, whose message opens with its place."""
    try:
        yield
    except ValueError as error:
        raise UserError(f"{place}: {error}" if place else str(error)) from None


def closest(name: str, choices: Collection[str]) -> str | None:
    """The choice of which `name` looks like a misspelling, if any."""
    return next(iter(difflib.get_close_matches(name, list(choices), n=1, cutoff=0.75)), None)


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence that points from a misspelt name to the right one."""
    meant = closest(name, choices)
    return f"Did you mean {meant}?" if meant else f"The choices are {', '.join(choices)}."


@contextlib.contextmanager
def explaining_buckets() -> Iterator[None]:
    """Cloud Storage's client has no common class of errors, so we go by where they arose."""
    try:
        yield
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        if not any(frame.f_globals.get("__package__") == "gcsfs" for frame, _ in frames):
            raise
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        if isinstance(error, FileNotFoundError):
            cause = f"not found: {cause}"
        raise UserError(
            f"Cloud Storage: {cause}. Check the bucket's name, your credentials and the network"
        ) from None
