"""The subcommands of `latent-tree` alone."""

from collections.abc import Sequence
from pathlib import Path

from etils import epy

from launch.cli.calls import Call, Subcommand
from launch.cli.models import MODEL_HELP
from launch.data.outputs import TABLE_SUFFIXES
from launch.settings.flags import flag, flag_set, output_flag
from launch.storage.configs import preset_names
from launch.training.task import Output, Task

with epy.lazy_imports():
    from launch.runtime import hosts
    from launch.sheets import writing
    from launch.tasks.trees import comparison


@flag_set
class EvalFlags:
    model: Sequence[str] = flag(f"{MODEL_HELP}; repeat it to compare", default=(), action="append")
    out: Path | None = output_flag(
        "write a row for each input, with the truth and the prediction",
        TABLE_SUFFIXES,
        default=None,
    )


@flag_set
class ParseFlags:
    model: str = flag(MODEL_HELP, default="")


@flag_set
class BenchFlags:
    config: str = flag("gives the sizes; by default, the first of `{program} configs`", default="")


def evaluate(call: Call, flags: EvalFlags) -> Output:
    """Score a model's answers and trees, or compare those of several."""
    registry = call.registry
    stored = [registry.load_model(name) for name in flags.model or [registry.default_task.name]]
    evaluations = []
    for model in stored:
        task: Task[comparison.Evaluation] = registry.task_of(model.config)
        evaluations.append(call.hand_to_task(task, task.evaluate, model))
    report = comparison.report_on(evaluations)
    if flags.out and hosts.is_first():
        writing.write_rows(flags.out, comparison.rows_of(evaluations))
    return Output(report, comparison.format_report)


def parse(call: Call, flags: ParseFlags) -> Output:
    """Answer expressions or label sentences, and draw the trees that the model finds."""
    return call.on_model(flags.model or call.registry.default_task.name, lambda task: task.answer)


def bench(call: Call, flags: BenchFlags) -> Output:
    """Time the linear algorithm beside the direct one, and beside the rival models."""
    default, *_ = preset_names([call.registry.default_task.schema])
    config = call.registry.load_config(flags.config or default, call.overrides)
    task = call.registry.task_of(config)
    return call.hand_to_task(task, task.bench_config, config)


SUBCOMMANDS = (
    Subcommand("eval", EvalFlags, evaluate, lambda task: task.evaluate, on_hosts=True),
    Subcommand("parse", ParseFlags, parse, lambda task: task.answer),
    Subcommand("bench", BenchFlags, bench, lambda task: task.bench_config),
)
