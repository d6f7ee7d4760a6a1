"""Mistakes that the user can mend, and requests to stop."""

import difflib
from collections.abc import Collection


class UserError(Exception):
    """A command prints its message, with no traceback, and exits with status 2."""


class Stopped(KeyboardInterrupt):
    """By a signal. The exit status is the shell's for it. All hosts may stop `together`."""

    def __init__(self, number: int, *, together: bool = False) -> None:
        self.status, self.together = 128 + number, together


def closest(name: str, choices: Collection[str]) -> str | None:
    """The choice of which `name` looks like a misspelling, if any."""
    return next(iter(difflib.get_close_matches(name, list(choices), n=1, cutoff=0.75)), None)


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence that points from a misspelt name to the right one."""
    meant = closest(name, choices)
    return f"Did you mean {meant}?" if meant else f"The choices are {', '.join(choices)}."
