"""Flags that hold one value and are given several, of which a parser would keep the last."""

import itertools
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from launch.runtime.errors import UserError

Declared = Mapping[str, Mapping[str, Any]]  # the options of a command's flags, by name


class _Setting(NamedTuple):
    name: str
    value: str
    places: tuple[int, ...]  # of its one or two words


def settle_repeats(declared: Declared, typed: Sequence[str], words: Sequence[str]) -> list[str]:
    """Refuses a flag with different values, unless one that was typed replaces a flag file's.

    Args:
      declared: The command's flags.
      typed: The command line.
      words: The same, with each flag file's words in its place.

    Returns:
      The words, without those that were replaced.
    """
    settings, typed_settings = list(_settings(declared, words)), list(_settings(declared, typed))
    last_values = {name: value for name, value, _ in settings}
    replaced: set[int] = set()
    for name, value, places in settings:
        if value == (last := last_values[name]):
            continue
        if {setting.value for setting in typed_settings if setting.name == name} != {last}:
            raise UserError(f"--{name} takes one value, and was given {value!r} and {last!r}")
        logging.getLogger(__name__).info("--%s=%s replaces the flag file's %s", name, last, value)
        replaced.update(places)
    return [word for place, word in enumerate(words) if place not in replaced]


def _settings(declared: Declared, words: Sequence[str]) -> Iterator[_Setting]:
    """Of the flags that hold one value. A short form counts as the config's field that it sets."""
    remaining = enumerate(itertools.takewhile(lambda word: word != "--", words))
    for place, word in remaining:
        name, has_value, value = word.removeprefix("--").partition("=")
        holds_one = name in declared and "action" not in declared[name]
        if not word.startswith("--") or not (holds_one or name.startswith("config.")):
            continue
        if field := declared.get(name, {}).get("sets"):
            name = f"config.{field}"
        if has_value:
            yield _Setting(name, value, (place,))
        else:
            _, value = next(remaining, (0, ""))
            yield _Setting(name, value, (place, place + 1))
