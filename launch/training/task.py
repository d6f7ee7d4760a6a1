"""All that the commands know of a task."""

import dataclasses
import json
import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.data.sources import GENERATED
from launch.settings.schema import Schema
from launch.storage.models import StoredModel
from launch.training.experiment import Experiment, Scores
from launch.training.published import Table
from launch.training.scores import format_scores

T = TypeVar("T")
Subject = TypeVar("Subject")  # what a command works on: a stored model, or a config
Flags = TypeVar("Flags")
Result = TypeVar("Result")
Evaluated = TypeVar("Evaluated", bound="Reported")
Report = Mapping[str, Any]  # what `--json` prints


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


class Reported(Protocol):
    """What a task's part of `eval` gives. It is an `Output`, unless the program compares models."""

    @property
    def report(self) -> Report:
        """The scores, as `--json` prints them."""


class Command(NamedTuple, Generic[Subject, Flags, Result]):
    """A task's part in a subcommand. Flags that only other tasks declare are refused."""

    flags: type[Flags]  # made by `flag_set`
    # Gives the function that does the work. Only then is its module imported, and JAX with it.
    load: Callable[[], Callable[[Subject, Flags], Result]]


class CardRequest(NamedTuple):
    """Asks for a few of a model's answers, for a report."""

    stored: StoredModel
    source: str
    split: str
    most: int

    def chosen(self, inputs: Sequence[T]) -> list[T]:
        """Those to show. A fixed seed draws them before any is answered."""
        drawn = random.Random(0).sample(range(len(inputs)), min(self.most, len(inputs)))
        return [inputs[index] for index in sorted(drawn)]


class NamedRows(NamedTuple):
    """Words, letters or labels, each of which has a row in some of a model's arrays."""

    kind: str  # for the log
    names: Sequence[str | int]  # in order; a number stands for a special row, such as padding
    axes: Mapping[str, int]  # by an array's path, for all arrays that some config has
    repeated_in: Collection[str] = ()  # paths whose axis runs through the names several times


class Loan(NamedTuple):
    """Lets `--init_from` start a part of other tasks' models from one of this task's."""

    to: Collection[str] = ()  # the names of those tasks
    fields: Collection[str] = ()  # of the config, which their run takes from the model too


class Models(Protocol):
    """A task's `model.py`. Tasks that have the same one can start from each other's models."""

    def open_model(self, stored: StoredModel) -> object:
        """What `launch.load_model` gives."""

    def named_rows(self, vocabulary: JsonObject) -> Sequence[NamedRows]:
        """What `--init_from` matches by name."""


@dataclasses.dataclass(frozen=True)
class Task(Generic[Evaluated]):
    """A task's `task.py` imports its working modules lazily, so that `--help` imports no JAX."""

    program: str  # the command that runs it
    schema: Schema  # its name, its presets and their checks
    train: Command[ConfigDict, Any, Experiment]  # its flags are `DataFlags`, or extend them
    evaluate: Command[StoredModel, Any, Evaluated]
    answer: Command[StoredModel, Any, Output] | None = None  # `infer`, or `parse`
    bench_model: Command[StoredModel, Any, Output] | None = None
    bench_config: Command[ConfigDict, Any, Output] | None = None
    model: Models | None = None  # a user's own experiment has none
    default_data: str = GENERATED
    format_scores: Callable[[Scores], str] = format_scores
    tables: Sequence[Table] = ()  # for `reproduce`; a report quotes the first one's figures
    oracles: tuple[str, ...] = ()  # methods that are given more at test time than the others
    cards: Callable[[CardRequest], Iterable[str]] | None = None  # each is a piece of HTML
    mistakes: Callable[[CardRequest], Iterable[str]] | None = None  # HTML, after the cards
    loan: Loan = dataclasses.field(default_factory=Loan)
    bench_without_model: Callable[[], Output] | None = None  # a bare `bench` adds it

    @property
    def name(self) -> str:
        return self.schema.task
