"""The subcommands that serve the models and configs of any task."""

import functools
import inspect
import json
import logging
from collections.abc import Sequence
from pathlib import Path

from etils import epy

from launch.cli.calls import Call, Subcommand
from launch.data.files import JsonObject, as_path
from launch.data.outputs import write_output
from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set, output_flag
from launch.settings.schema import to_fields
from launch.storage import models, reproductions, workdir
from launch.tasks.registry import Registry
from launch.training.task import Output

with epy.lazy_imports():
    from launch.reports import page
    from launch.runtime import devices

MODEL_HELP = "a workdir, an exported folder, or a shipped model ({shipped})"
_MOST_EXAMPLES = 200


@flag_set
class ModelFlags:
    model: str = flag(MODEL_HELP)


@flag_set
class ExportFlags(ModelFlags):
    out: Path = flag("the folder to write", type=as_path)


@flag_set
class ConfigsFlags:
    name: str = flag("a config's name or path", default="", positional=True, nargs="?")


@flag_set
class ReportFlags:
    workdirs: Sequence[str] = flag(
        "or any other models, or folders of tables", positional=True, nargs="+", metavar="DIR"
    )
    out: Path = output_flag("the page to write", (".htm", ".html"), metavar="FILE.html")
    data: str | None = flag("the examples' source; by default, that of training", default=None)
    examples: int = flag("for each run (default: 8)", default=8, type=int)


def evaluate(call: Call, flags: ModelFlags) -> Output:
    """Score a model on a split of a data set."""
    return call.on_model(flags.model, lambda task: task.evaluate)


def export(call: Call, flags: ExportFlags) -> Output:
    """Write a model as model.safetensors and model.json."""
    model = call.registry.load_model(flags.model)
    models.export(model, flags.out)
    report = {"out": str(flags.out), "step": model.step}
    return Output(report, "exported step {step} to {out}".format_map)


def show_configs(call: Call, flags: ConfigsFlags) -> Output:
    """List the configs, or print every field of one."""
    if flags.name:
        config = Registry(None, call.registry.known).load_config(flags.name)
        return Output(to_fields(config), functools.partial(json.dumps, indent=2))
    summaries = {
        f"{task.name}/{preset}": (inspect.getdoc(make) or "").split("\n")[0]
        for task in call.registry.tasks.values()
        for preset, make in task.schema.presets.items()
    }
    return Output(
        summaries, lambda _: "\n".join(f"{name:18} {text}" for name, text in summaries.items())
    )


def report(call: Call, flags: ReportFlags) -> Output:
    """Write one HTML page with the scores, curves and examples of some runs, or of tables."""
    if not 0 <= flags.examples <= _MOST_EXAMPLES:
        raise UserError(f"--examples must be from 0 to {_MOST_EXAMPLES}")
    devices.use_compilation_cache()
    runs, records = {}, []
    for name in flags.workdirs:
        in_folder = (
            []
            if name in models.shipped_models()
            else reproductions.records_in(as_path(name), call.registry.tables)
        )
        records += in_folder
        for model in _runs_of(as_path(name), in_folder) if in_folder else _runs_in(name):
            runs[model] = call.registry.load_model(model)
    title = "Report on " + ", ".join(page.short_names(list(dict.fromkeys(flags.workdirs))))
    html = page.make_page(runs, call.registry.tasks, flags.data, flags.examples, title, records)
    write_output(flags.out, html.encode(errors="replace"))
    return Output({"out": str(flags.out), "runs": list(runs)}, "wrote {out}".format_map)


def _runs_in(name: str) -> list[str]:
    """The model of this name or, for a sweep's folder, each of its runs."""
    folder = as_path(name)
    is_model = any((folder / file).exists() for file in (workdir.RUN, workdir.MODEL))
    if is_model or name in models.shipped_models():
        return [name]
    return sorted(str(run.parent) for run in folder.glob(f"*=*/{workdir.RUN}")) or [name]


def _runs_of(folder: Path, records: Sequence[JsonObject]) -> list[str]:
    """The first seed of each row of some tables."""
    places = (row["workdirs"][0] for record in records for row in record["rows"] if row["workdirs"])
    workdirs = [reproductions.workdir_at(folder, place) for place in dict.fromkeys(places)]
    for gone in (path for path in workdirs if not path.exists()):
        logging.getLogger(__name__).warning("warning: %s is gone, so it has no examples", gone)
    return [str(path) for path in workdirs if path.exists()]


EVAL = Subcommand("eval", ModelFlags, evaluate, lambda task: task.evaluate, on_hosts=True)
SUBCOMMANDS = (
    Subcommand("export", ExportFlags, export),
    Subcommand("configs", ConfigsFlags, show_configs),
    Subcommand("report", ReportFlags, report),
)
