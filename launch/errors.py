"""Mistakes that the user can mend."""

import difflib
from collections.abc import Collection


class UserError(Exception):
    """A command prints its message, with no traceback, and exits with status 2."""


def closest(name: str, choices: Collection[str]) -> str | None:
    """The choice of which `name` looks like a misspelling, if any."""
    return next(iter(difflib.get_close_matches(name, list(choices), n=1, cutoff=0.75)), None)


def suggest(name: str, choices: Collection[str]) -> str:
    """A sentence that points from a misspelt name to the right one."""
    meant = closest(name, choices)
    return f"Did you mean {meant}?" if meant else f"The choices are {', '.join(choices)}."
