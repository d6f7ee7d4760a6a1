"""From the words of a command line to typed flags. No other module sees argparse."""

import argparse
import collections
import re
import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from absl import flags
from absl.flags import argparse_flags

from launch.cli.calls import Call, Subcommand, options_of
from launch.cli.guard import check_outputs
from launch.cli.hosts import HostFlags
from launch.cli.repeats import settle_repeats
from launch.runtime.errors import UserError
from launch.runtime.version import VERSION
from launch.settings.flags import WithOverrides
from launch.storage.models import shipped_models_of
from launch.tasks.registry import Registry

_OVERRIDE = re.compile(r"--config\.([^=]*)(?:=(.*))?", re.DOTALL)
Options = dict[str, dict[str, Any]]  # for `add_argument`, by the flag's name


class Parsed(NamedTuple):
    """A command line, with each flag in the record that takes it."""

    subcommand: Subcommand
    call: Call
    flags: Any
    hosts: HostFlags
    json: bool


class _Parser(argparse_flags.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_abbrev=False, **kwargs)

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see {self.prog} --help)")


def parse(
    registry: Registry, about: str | None, subcommands: Sequence[Subcommand], argv: Sequence[str]
) -> Parsed:
    """Reads flag files, and refuses repeats and outputs that would overwrite an input."""
    epilog = "--flagfile=FILE reads flags from a file, one on each line."
    parser = _Parser(prog=registry.program, description=about, epilog=epilog)
    parser.add_argument("--version", action="version", version=f"latent-jax {VERSION}")
    group = parser.add_subparsers(required=True, metavar="COMMAND")
    shipped = ", ".join(shipped_models_of(registry.tasks)) or "none"
    for subcommand in subcommands:
        _add_subcommand(group, subcommand, registry, shipped)
    words = flags.FLAGS.read_flags_from_files(list(argv), force_gnu=True)
    others, overrides = _take_overrides(words)
    given = vars(parser.parse_args(others))

    def among(names: Options) -> dict[str, Any]:
        return {name: given[name] for name in names if name in given}

    chosen: Subcommand = given["subcommand"]
    if overrides and not _takes_overrides(chosen, registry):
        raise UserError(f"this command takes no --config.{next(iter(overrides))}")
    declared = options_of(chosen.flags) | _task_options(chosen, registry)
    words = settle_repeats(declared | options_of(HostFlags), argv, words)
    flag_files = [word.removeprefix("--flagfile=") for word in argv if "--flagfile=" in word]
    check_outputs(declared, given, [*overrides.values(), *flag_files])
    line = shlex.join([parser.prog, *words])
    call = Call(chosen.name, registry, line, overrides, among(_task_options(chosen, registry)))
    hosts = HostFlags(**among(options_of(HostFlags)))
    return Parsed(
        chosen, call, chosen.flags(**among(options_of(chosen.flags))), hosts, given["json"]
    )


def _add_subcommand(group: Any, subcommand: Subcommand, registry: Registry, shipped: str) -> None:
    about = subcommand.run.__doc__
    parser = group.add_parser(subcommand.name, help=about, description=about)
    parser.set_defaults(subcommand=subcommand)
    if _takes_overrides(subcommand, registry):
        parser.epilog = "--config.FIELD=VALUE sets a field of the config."
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    declared = options_of(subcommand.flags) | _task_options(subcommand, registry)
    _add_flags(parser, declared, registry.program, shipped)
    if subcommand.on_hosts:
        hosts = parser.add_argument_group("several hosts")
        _add_flags(hosts, options_of(HostFlags), registry.program, shipped)


def _add_flags(parser: Any, declared: Options, program: str | None, shipped: str) -> None:
    for name, options in declared.items():
        options = {**options, "default": argparse.SUPPRESS}  # the dataclass has it
        options["help"] = options["help"].format(program=program, shipped=shipped)
        options.pop("sets", None)
        options.pop("writes", None)
        if options.pop("positional", False):
            del options["required"]
            parser.add_argument(name, **options)
        else:
            parser.add_argument(f"--{name}", **options)


def _task_options(subcommand: Subcommand, registry: Registry) -> Options:
    """The flags of all the tasks together. The help says which tasks each is for."""
    declared: dict[str, Options] = collections.defaultdict(dict)  # by flag, and then by task
    for task in registry.tasks.values():
        if kind := subcommand.flags_of(task):
            for name, options in options_of(kind).items():
                declared[name][task.name] = options
    merged = {}
    for name, by_task in declared.items():
        tasks_by_help = collections.defaultdict(list)
        for task_name, options in by_task.items():
            tasks_by_help[options["help"]].append(task_name)
        merged[name] = dict(next(iter(by_task.values())))
        merged[name]["help"] = "; ".join(
            text if len(tasks) == len(registry.tasks) else f"{', '.join(tasks)}: {text}"
            for text, tasks in tasks_by_help.items()
        )
        if "choices" in merged[name]:
            choices = (choice for options in by_task.values() for choice in options["choices"])
            merged[name]["choices"] = list(dict.fromkeys(choices))
    return merged


def _takes_overrides(subcommand: Subcommand, registry: Registry) -> bool:
    kinds = filter(None, map(subcommand.flags_of, registry.tasks.values()))
    return subcommand.trains or any(issubclass(kind, WithOverrides) for kind in kinds)


def _take_overrides(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """`config_flags` needs a config as it parses, and a stored model's is known only later."""
    others, overrides, remaining = [], {}, iter(words)
    for word in remaining:
        if found := _OVERRIDE.fullmatch(word):
            field, value = found.groups()
            overrides[field] = next(remaining, "") if value is None else value
        else:
            others.append(word)
    return others, overrides
