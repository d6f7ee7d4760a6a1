"""All that the commands know of a task."""

import dataclasses
import json
import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from launch.data.sources import GENERATED
from launch.settings.flags import DataFlags
from launch.settings.schema import Schema
from launch.storage.models import StoredModel
from launch.training.experiment import Experiment, Scores
from launch.training.scores import format_scores
from launch.training.tables import Table


def strict_json(report: Any) -> str:
    """JSON has no NaN and no infinity, so they become null."""
    finite = json.loads(json.dumps(report), parse_constant=lambda _: None)
    return json.dumps(finite, ensure_ascii=False)


class Output(NamedTuple):
    """A command's result, and the two ways to print it."""

    report: Any
    as_text: Callable[[Any], str]
    as_json: Callable[[Any], str] = strict_json
    status: int = 0  # to exit with


class Command(NamedTuple):
    """A task's part in a subcommand. Flags that only other tasks declare are refused."""

    flags: type  # made by `flag_set`
    run: Callable[[Any, Any], Any]  # of the stored model, or else the config, and those flags


class CardRequest(NamedTuple):
    """Asks for a few of a model's answers, for a report."""

    stored: StoredModel
    source: str
    split: str
    most: int

    def chosen(self, total: int) -> list[int]:
        """Which inputs to show. A fixed seed draws them before any is answered."""
        return sorted(random.Random(0).sample(range(total), min(self.most, total)))


class NamedRows(NamedTuple):
    """Words, letters or labels, each of which has a row in some of a model's arrays."""

    kind: str  # for the log
    names: Sequence[str | int]  # in order; a number stands for a special row, such as padding
    axes: Mapping[str, int]  # by an array's path, for all arrays that some config has
    repeated_in: Collection[str] = ()  # paths whose axis runs through the names several times


@dataclasses.dataclass(frozen=True)
class Task:
    """A task's `task.py` imports its working modules lazily, so that `--help` imports no JAX."""

    program: str  # the command that runs it
    schema: Schema  # its name, its presets and their checks
    experiment: Callable[[ConfigDict, Any], Experiment]  # of a config and its `data_flags`
    commands: Mapping[str, Command]  # by subcommand, apart from those that serve any task
    open_model: Callable[[StoredModel], Any] = lambda stored: stored  # for `load_model`
    # What `--init_from` matches by name, given a vocabulary. Tasks that share it share models.
    named_rows: Callable[[Mapping[str, Any]], Sequence[NamedRows]] | None = None
    weight_shapes: Callable[[StoredModel], Any] | None = None  # for exports with no checksum
    data_flags: type[DataFlags] = DataFlags
    default_data: str = GENERATED
    format_scores: Callable[[Scores], str] = format_scores
    tables: Sequence[Table] = ()  # for `reproduce`; a report quotes the first one's figures
    oracles: tuple[str, ...] = ()  # methods that are given more at test time than the others
    cards: Callable[[CardRequest], Iterable[str]] | None = None  # each is a piece of HTML
    mistakes: Callable[[CardRequest], Iterable[str]] | None = None  # HTML, after the cards
    bench_without_model: Callable[[], Output] | None = None  # a bare `bench` adds it

    @property
    def name(self) -> str:
        return self.schema.task
