"""The subcommands of `l3` alone."""

from launch.cli.calls import Call, Subcommand
from launch.cli.models import ModelFlags
from launch.settings.flags import flag, flag_set
from launch.training.task import Output


@flag_set
class BenchFlags:
    model: str = flag("by default, the first task's, and all that needs no model", default="")


def infer(call: Call, flags: ModelFlags) -> Output:
    """Describe what some examples have in common, and apply that to new inputs."""
    return call.on_model(flags.model, lambda task: task.answer)


def bench(call: Call, flags: BenchFlags) -> Output:
    """Time the work of a model's task."""
    name = flags.model or call.registry.default_task.name
    parts = [call.on_model(name, lambda task: task.bench_model)]
    if flags.model:
        return parts[0]
    parts += [
        task.bench_without_model()
        for task in call.registry.tasks.values()
        if task.bench_without_model
    ]
    report = {name: value for part in parts for name, value in part.report.items()}
    return Output(report, lambda report: "\n".join(part.as_text(report) for part in parts))


INFER = Subcommand("infer", ModelFlags, infer, lambda task: task.answer)
SUBCOMMANDS = (
    INFER,
    Subcommand("bench", BenchFlags, bench, lambda task: task.bench_model),
)
