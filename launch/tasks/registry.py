"""The one list of tasks, and finding the task of a config or a model."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.settings.schema import Schema
from launch.storage import models
from launch.storage.configs import load_config, schema_of
from launch.tasks.edits import task as edits
from launch.tasks.grammar import task as grammar
from launch.tasks.listops import task as listops
from launch.tasks.logic import task as logic
from launch.tasks.navigation import task as navigation
from launch.tasks.photos import task as photos
from launch.tasks.shapes import task as shapes
from launch.tasks.strings import task as strings
from launch.tasks.terms import task as terms
from launch.tasks.text import task as text
from launch.training.published import Table
from launch.training.task import Task

# A program's first task gives the model or config of a command that is told none.
BUILT_IN: tuple[Task, ...] = (
    *(strings.TASK, shapes.TASK, navigation.TASK, edits.TASK, photos.TASK),
    *(listops.TASK, logic.TASK, *text.TASKS, grammar.TASK, terms.TASK),
)


@dataclasses.dataclass(frozen=True)
class Registry:
    """The tasks as one program sees them: it runs its own, and points to the others' programs."""

    program: str | None = None  # None runs them all
    known: tuple[Task, ...] = BUILT_IN

    @property
    def tasks(self) -> dict[str, Task]:
        """The program's own, by name."""
        return {task.name: task for task in self.known if self.program in (None, task.program)}

    @property
    def tables(self) -> dict[str, Table]:
        """Those that `reproduce` offers, by name."""
        return {table.name: table for task in self.tasks.values() for table in task.tables}

    @property
    def default_task(self) -> Task:
        """For a command that is given no model or config."""
        return next(iter(self.tasks.values()))

    def task_of(self, config: ConfigDict) -> Task:
        return self.tasks[config.task]

    def load_config(self, name: str, overrides: Mapping[str, str] | None = None) -> ConfigDict:
        """A preset or a file, with overrides from the command line."""
        offered = [task.schema for task in self.tasks.values()]
        config = load_config(name, [task.schema for task in self.known], offered)
        return self._schema(config.task, name).with_overrides(config, overrides or {})

    def load_model(self, name: str | Path) -> models.StoredModel:
        """A workdir, an exported folder or a shipped model."""
        return models.load(name, self._schema(models.task_of(name, self.tasks), name))

    def _schema(self, name: str, named_in: object) -> Schema:
        for task in self.known:
            if task.name == name and name not in self.tasks:
                raise UserError(f"{named_in} is for the task {name}; use `{task.program}`")
        return schema_of(name, {task.name: task.schema for task in self.known})
