"""Trains and scores the rows of a table, one after another, and goes on past one that fails."""

import dataclasses
import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax

from launch.cli.calls import Call
from launch.cli.runs import GroupFlags, make_experiment, train_all
from launch.data.files import JsonObject, read_json_object
from launch.runtime import hosts
from launch.runtime.errors import UserError
from launch.storage import reproductions, workdir
from launch.training import reproduction
from launch.training.published import Column, Row, Scale, Table
from launch.training.reproduction import Line, Measured

_log = logging.getLogger(__name__)


@dataclasses.dataclass
class Measurer:
    """One call of `reproduce` at work. Every host takes each step of it."""

    call: Call
    table: Table
    scale: Scale
    folder: Path
    flags: GroupFlags
    # For the rows that share runs: where those lie, or why they failed, by the first's workdir.
    _trained: dict[Path, list[str] | Exception] = dataclasses.field(default_factory=dict)

    def measure_all(self, lines: Sequence[Line]) -> list[dict[str, Any]]:
        """Gives each row's record. A mistake that fails them all alike is raised as it is."""
        rows, errors = [], []
        # One of several hosts cannot go on past an error that the others may not have met.
        survivable = Exception if jax.process_count() == 1 else hosts.SharedError
        for number, line in enumerate(lines, 1):
            _log.info("row %d of %d: %s, %s", number, len(lines), line.config_name, line.row.name)
            try:
                rows.append(reproduction.summarise_row(self.table, line, self._measure(line)))
            except survivable as error:
                _log.warning("this row failed: %s", _message(error), exc_info=_is_a_fault(error))
                rows.append(reproduction.failed_row(self.table, line, _message(error)))
                errors.append(error)
        all_alike = len(errors) == len(lines) and len(set(map(str, errors))) == 1
        if all_alike and not _is_a_fault(errors[0]):
            raise errors[0]
        return rows

    def _measure(self, line: Line) -> list[Measured]:
        measured = []
        for run, place in zip(line.runs, self._places_of(line.runs), strict=True):
            trained = run._replace(folder=reproductions.workdir_at(self.folder, place))
            results = _from_first(functools.partial(_results_of, trained))
            scores = [self._score(trained, results, line.row, col) for col in self.table.columns]
            measured.append(Measured(place, results, scores))
        return measured

    def _places_of(self, runs: Sequence[workdir.Run]) -> list[str]:
        first = runs[0].folder
        if first not in self._trained:
            try:
                self._trained[first] = self._train(runs)
            except Exception as error:
                self._trained[first] = error
        if isinstance(found := self._trained[first], Exception):
            raise found
        return found

    def _train(self, runs: Sequence[workdir.Run]) -> list[str]:
        """Trains those seeds of one setting that are not finished here, or in a folder beside."""
        given = {**self.call.given_for_task, "data": runs[0].data}
        call = dataclasses.replace(self.call, given_for_task=given)

        # All hosts read the data together, but the first alone looks for runs.
        fingerprint = functools.cache(lambda: make_experiment(call, runs[0].config).fingerprint)
        copies = _from_first(
            lambda: [reproductions.finished_copies(self.folder, run) for run in runs]
        )
        places = [
            next((place for place, data in of_run.items() if data == fingerprint()), None)
            for of_run in copies
        ]
        missing = [run for run, place in zip(runs, places, strict=True) if not place]
        for place in filter(None, places):
            _log.info("finished already: %s", reproductions.workdir_at(self.folder, place))
        train_all(call, missing, self.flags.steps_per_call, self.flags.seeds_at_once)
        return [
            place or reproductions.place_of(run) for run, place in zip(runs, places, strict=True)
        ]

    def _score(
        self, run: workdir.Run, results: JsonObject, row: Row, column: Column
    ) -> Mapping[str, Any]:
        """Training's own scores or, if the row or the column has flags, those of `eval`."""
        if not row.flags and not column.flags:
            if column.split not in results["scores"]:
                raise UserError(f"{run.data}: has no {column.split} split to score")
            return results["scores"][column.split]
        given = {"data": run.data, "split": column.split}
        given |= {**row.flags, **column.flags, **self.scale.flags}
        path = reproductions.scores_file(self.folder, results, given)
        if kept := _from_first(lambda: path.exists() and read_json_object(path)):
            return kept
        evaluation = Call("eval", self.call.registry, self.call.command_line, {}, given)
        scores = evaluation.on_model(run.folder, lambda task: task.evaluate).report
        hosts.on_first(lambda: reproductions.keep_scores(path, scores))
        return scores


def _from_first(read: Callable[[], Any]) -> Any:
    """A network file system may show the other hosts a new file late."""
    return hosts.from_first(hosts.on_first(read))


def _results_of(run: workdir.Run) -> dict[str, Any]:
    return read_json_object(run.folder / workdir.RESULTS)


def _is_a_fault(error: Exception) -> bool:
    """Of ours or of the device, so that its traceback is worth having."""
    return not isinstance(error, UserError | OSError)


def _message(error: Exception) -> str:
    if not _is_a_fault(error):
        return str(error)
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
