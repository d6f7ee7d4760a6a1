"""A subcommand, and one call of it."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from launch.runtime.errors import UserError
from launch.settings.flags import WithOverrides
from launch.storage.models import StoredModel
from launch.tasks.registry import Registry
from launch.training.task import Command, Flags, Output, Result, Subject, Task


class Subcommand(NamedTuple):
    """One of a program's subcommands, with the flags that it takes."""

    name: str
    flags: type  # those that it takes whatever the task
    run: Callable[["Call", Any], Output]  # its docstring is the help
    # Finds the part that a task plays in it, whose flags join the subcommand's own.
    part_of: Callable[[Task], Command | None] = lambda task: None
    trains: bool = False  # it takes a config
    on_hosts: bool = False

    def flags_of(self, task: Task) -> type | None:
        """The flags that a task adds."""
        command = task.train if self.trains else self.part_of(task)
        return command.flags if command else None


@dataclasses.dataclass(frozen=True)
class Call:
    """A task's flags wait here until a config or a model has told which task it is."""

    subcommand: str
    registry: Registry
    command_line: str
    overrides: Mapping[str, str]
    given_for_task: Mapping[str, Any]

    def flags_for(self, task: Task, kind: type[Flags]) -> Flags:
        """Refuses what only the program's other tasks take."""
        declared, overrides = options_of(kind), dict(self.overrides)
        for name, value in self.given_for_task.items():
            if name not in declared:
                raise UserError(f"--{name} does not apply to a {task.name} model")
            if "choices" in declared[name] and value not in declared[name]["choices"]:
                raise UserError(f"--{name}={value} does not apply to a {task.name} model")
            if "sets" in declared[name]:
                overrides[declared[name]["sets"]] = value
        extra = {"overrides": overrides} if issubclass(kind, WithOverrides) else {}
        return kind(**self.given_for_task, **extra)

    def hand_to_task(
        self, task: Task, command: Command[Subject, Any, Result] | None, subject: Subject
    ) -> Result:
        """Runs the task's part of this subcommand, on a stored model or a config."""
        from launch.runtime import devices

        if command is None:
            raise UserError(f"{self.subcommand} does not apply to the task {task.name}")
        flags = self.flags_for(task, command.flags)
        devices.use_compilation_cache()
        return command.load()(subject, flags)

    def on_model(
        self, name: str | Path, part_of: Callable[[Task], Command[StoredModel, Any, Result] | None]
    ) -> Result:
        """Runs the task's part of this subcommand on the model of this name or path."""
        stored = self.registry.load_model(name)
        task = self.registry.task_of(stored.config)
        return self.hand_to_task(task, part_of(task), stored)


def options_of(kind: Any) -> dict[str, dict[str, Any]]:
    """What `flag` was given for each field of a class of flags."""
    return {
        field.name: {**field.metadata, "required": field.default is dataclasses.MISSING}
        for field in dataclasses.fields(kind)
        if field.metadata
    }
