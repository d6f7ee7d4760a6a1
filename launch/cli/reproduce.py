"""`reproduce`: its flags, the list of tables, and the runs that a table asks for."""

import dataclasses
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from etils import epy

from launch.cli.calls import Call, Subcommand
from launch.cli.runs import GroupFlags, run_of
from launch.data.files import as_path, make_folder
from launch.runtime.errors import UserError, suggest
from launch.settings.flags import flag, flag_set
from launch.storage import reproductions, workdir
from launch.training import reproduction
from launch.training.published import Scale, Table
from launch.training.reproduction import Line
from launch.training.sweeps import MAX_RUNS
from launch.training.task import Output

with epy.lazy_imports():
    from launch.cli import measuring
    from launch.reports import reproduced
    from launch.runtime import hosts

_TASK_IN_A_PATH = "{task}"


def count(text: str) -> int:
    """Reads a number of seeds."""
    if not text.strip().isdecimal() or not 1 <= int(text) <= MAX_RUNS:
        raise UserError(f"give how many seeds, from 1 to {MAX_RUNS}; not {text!r}")
    return int(text)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


@flag_set
class ReproduceFlags(GroupFlags):
    name: str = flag("a table; with none, they are listed", default="", positional=True, nargs="?")
    workdir: Path | None = flag("a folder or a gs:// path", default=None, type=as_path)
    preset: str = flag(
        "smoke, quick (the default), paper_cpu, paper, or another of the task's", default="quick"
    )
    seeds: int = flag("how many, for each row (default: 1)", default=1, type=count, metavar="N")
    baseline_seeds: int = flag(
        "another number for all methods but the paper's own", default=0, type=count, metavar="N"
    )
    methods: Collection[str] = flag("only these rows", default=(), type=names, metavar="A,B")
    tasks: Collection[str] = flag("only these tasks' rows", default=(), type=names, metavar="A,B")


def reproduce(call: Call, flags: ReproduceFlags) -> Output:
    """Train and score every row of one of the paper's tables, or list the tables."""
    known = call.registry.tables
    if not flags.name and not flags.workdir:
        return Output({name: _describe(known[name]) for name in sorted(known)}, _format_list)
    if flags.name not in known:
        problem = f"there is no table {flags.name!r}" if flags.name else "name a table"
        raise UserError(f"{problem}. {suggest(flags.name, known)}")
    if not (folder := flags.workdir):
        raise UserError("give a --workdir for the table and its runs")
    table = known[flags.name]
    scale = table.scales.get(flags.preset, Scale())
    lines = _plan(call, table, scale, flags, folder)
    # All hosts have checked before the first of them writes there.
    hosts.on_each(lambda: _check_usable(folder, table, flags, lines))

    rows = measuring.Measurer(call, table, scale, folder, flags).measure_all(lines)
    earlier = hosts.from_first(hosts.on_first(lambda: _record_to_add_to(folder, table, flags)))
    all_rows = reproduction.with_earlier_rows(table, rows, earlier or {})
    record = {
        "format_version": workdir.FORMAT_VERSION,
        **reproduction.describe_table(table),
        "preset": flags.preset,
        "command": call.command_line,
        "rows": all_rows,
        "lead": reproduction.lead_of(table, all_rows),
    }
    hosts.on_first(lambda: reproductions.write(folder, record, reproduced.as_files(record)))
    return Output(record, reproduced.as_text, status=int(any(row["error"] for row in rows)))


def _plan(
    call: Call, table: Table, scale: Scale, flags: ReproduceFlags, folder: Path
) -> list[Line]:
    _check_among("--tasks", flags.tasks, table.rows)
    by_task = {task: table.rows[task] for task in table.rows if task in (flags.tasks or table.rows)}
    every_row = [row for rows in by_task.values() for row in rows]
    _check_among("--methods", flags.methods, dict.fromkeys(row.method for row in every_row))
    reproduction.check_overrides(every_row, call.overrides)
    extra = {field: v for field, v in scale.for_baselines.items() if field not in call.overrides}
    lines = []
    for task, rows in by_task.items():
        preset = scale.preset or flags.preset
        # Runs with a table's own settings are of no use to another table, and must not clash.
        group = f"{task}-{preset}-{table.name}" if scale.values else f"{task}-{preset}"
        base = _base_run(call, f"{task}/{preset}", scale, folder / reproductions.RUNS / group)
        for row in rows:
            if not flags.methods or row.method in flags.methods:
                is_baseline = row.method != base.config.method
                seeds = (flags.baseline_seeds or flags.seeds) if is_baseline else flags.seeds
                trained = row._replace(values={**extra, **row.values}) if is_baseline else row
                runs = reproduction.seeds_of(trained, base, seeds)
                lines.append(Line(row, f"{task}/{preset}", runs))
    return lines


def _base_run(call: Call, config_name: str, scale: Scale, folder: Path) -> workdir.Run:
    config = call.registry.load_config(config_name, {**scale.values, **call.overrides})
    with_default = dataclasses.replace(
        call, given_for_task={"data": scale.data, **call.given_for_task}
    )
    run = run_of(with_default, config, folder)
    return run._replace(data=run.data.replace(_TASK_IN_A_PATH, config.task))


def _check_among(flag_name: str, given: Collection[str], choices: Collection[str]) -> None:
    for name in given:
        if name not in choices:
            raise UserError(f"{flag_name}: the table has no {name!r}. {suggest(name, choices)}")


def _check_usable(folder: Path, table: Table, flags: ReproduceFlags, lines: list[Line]) -> None:
    reproductions.check_usable(folder, table.name)
    _record_to_add_to(folder, table, flags)
    for line in lines:
        for run in line.runs:
            workdir.check_usable(run)
    make_folder(folder)


def _record_to_add_to(folder: Path, table: Table, flags: ReproduceFlags) -> dict[str, Any]:
    """The folder's table, if there is one and the command asks for only some rows."""
    found = reproductions.records_in(folder, [table.name]) if flags.methods or flags.tasks else []
    if not found:
        return {}
    (earlier,) = found
    if earlier["preset"] != flags.preset:
        raise UserError(
            f"{folder}: holds {table.name} with --preset={earlier['preset']}, and rows of "
            f"{flags.preset} cannot join it. Ask for all rows, or choose another workdir"
        )
    return earlier


def _describe(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "rows": {task: [row.name for row in rows] for task, rows in table.rows.items()},
        "costs": {preset: scale.cost for preset, scale in table.scales.items()},
    }


def _format_list(tables: Mapping[str, Mapping[str, Any]]) -> str:
    lines = []
    for name, table in tables.items():
        lines.append(f"{name}: {table['title']}")
        lines += [f"  {preset:9} {cost}" for preset, cost in table["costs"].items()]
    return "\n".join([*lines, "", "Costs are rough, and for one seed of all rows on one CPU core."])


SUBCOMMAND = Subcommand("reproduce", ReproduceFlags, reproduce, trains=True, on_hosts=True)
