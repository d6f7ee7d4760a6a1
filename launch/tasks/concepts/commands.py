"""The parts of searching, `eval` and `bench` that are the same in every task of `l3`."""

import math
from collections.abc import Iterable
from pathlib import Path

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.runtime import devices, hosts
from launch.runtime.batching import Batching
from launch.runtime.errors import UserError
from launch.runtime.timing import MACHINE, machine
from launch.sheets.writing import write_rows
from launch.storage.models import StoredModel
from launch.tasks.concepts.flags import EvalFlags, ScoringFlags
from launch.training.task import Output, Report


def search_batching(config: ConfigDict, load: float, on_cpu: int = 1) -> Batching:
    """Follows `eval_batch_size` or, if that is 0, the device.

    Args:
      config: Of any task of `l3`.
      load: The size of a search, as a multiple of a preset's. Fewer of a larger one fit in memory.
      on_cpu: How many of a preset's searches suit a CPU.
    """
    size = config.eval_batch_size or devices.at_once(on_cpu) // math.ceil(load)
    return devices.batching(max(1, size))


def start_evaluation(stored: StoredModel, flags: EvalFlags) -> None:
    """Refuses to give a description to a model that reads none, and opens the log."""
    method = stored.config.method
    if flags.oracle_needs_language and method != "l3":
        raise UserError(
            f"--oracle={flags.oracle} needs an l3 model, and {stored.name} is a {method} model"
        )
    devices.announce(stored.config.task, method, flags.data)


def evaluation_facts(stored: StoredModel, flags: ScoringFlags, split: str) -> Report:
    """The fields of every `eval`'s JSON that are no scores."""
    facts = {"data": flags.data, "split": split, "method": stored.config.method}
    return {**facts, "step": stored.step, "seed": stored.config.seed, "oracle": flags.oracle}


def write_answers(out: Path | None, rows: Iterable[JsonObject]) -> None:
    """Writes the table of `eval --out`, if one is asked for, on the first host alone."""
    if out and hosts.is_first():
        write_rows(out, list(rows))


def timings(report: Report, *lines: str) -> Output:
    """A benchmark's result, with where it ran. The lines are templates of the report's fields."""
    text = "\n".join([*lines, f"Devices: {MACHINE}"])
    return Output({**machine(), **report}, text.format_map)
