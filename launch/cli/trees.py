"""The subcommands of `latent-tree` alone."""

from collections.abc import Sequence
from pathlib import Path

from etils import epy

from launch.cli.calls import Call, Subcommand
from launch.cli.models import MODEL_HELP
from launch.data.outputs import TABLE_SUFFIXES, write_output, write_rows
from launch.runtime.errors import UserError
from launch.settings.flags import flag, flag_set, output_flag
from launch.settings.loading import preset_names
from launch.tasks.trees.config import IMITATION, TREELESS
from launch.training.task import Output

with epy.lazy_imports():
    from launch.runtime import hosts
    from launch.tasks.trees import answers, comparison, parses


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
    svg: Path | None = output_flag("also draw the trees in this file", default=None)
    out: Path | None = output_flag(
        "write the table back, with predicted and probability", TABLE_SUFFIXES, default=None
    )
    probabilities: bool = flag("add each class's probability", default=False, action="store_true")
    trees: bool = flag("add each tree, in brackets", default=False, action="store_true")
    vectors: Path | None = output_flag("write the root vectors", (".npy",), default=None)


@flag_set
class BenchFlags:
    config: str = flag("gives the sizes; by default, the first of `{program} configs`", default="")


def evaluate(call: Call, flags: EvalFlags) -> Output:
    """Score a model's answers and trees, or compare those of several."""
    registry = call.registry
    stored = [registry.load_model(name) for name in flags.model or [registry.default_task.name]]
    evaluations = [call.hand_to_task(registry.task_of(model.config), model) for model in stored]
    report = comparison.report_on(evaluations)
    if flags.out and hosts.is_first():
        write_rows(flags.out, comparison.rows_of(evaluations))
    return Output(report, comparison.format_report)


def parse(call: Call, flags: ParseFlags) -> Output:
    """Answer expressions or label sentences, and draw the trees that the model finds."""
    if flags.out and {"text", "file"} <= {
        name for name, given in call.given_for_task.items() if given
    }:
        raise UserError("--out writes one table, so give either --file or texts")
    stored = call.registry.load_model(flags.model or call.registry.default_task.name)
    if (flags.svg or flags.trees) and (method := stored.config.method) in TREELESS:
        model = "an lstm model" if method == "lstm" else "mean pooling"
        raise UserError(f"{model} finds no trees for --{'svg' if flags.svg else 'trees'}")
    only_parses = stored.config.method == IMITATION
    if only_parses and (flags.probabilities or flags.vectors):
        raise UserError(
            f"{stored.name} only finds trees, so it has no --probabilities or --vectors"
        )
    parsed = call.hand_to_task(call.registry.task_of(stored.config), stored)
    trees = flags.trees or (only_parses and bool(flags.out))
    asked = {"probabilities": flags.probabilities, "trees": trees}
    results = answers.results_of(parsed, **asked)
    lines = answers.write_table(flags.out, parsed, results, **asked) if flags.out else None
    if flags.vectors:
        answers.write_vectors(flags.vectors, parsed, lines)
    if flags.svg:
        write_output(flags.svg, parses.as_svg(results))
    if lines is None:
        return Output(results, parses.as_text, parses.as_json)
    summary = f"wrote {len(lines)} rows to {flags.out}"
    if empty := len(lines) - len(parsed.answers):
        summary += f"; no text in {empty}"
    return Output(results, lambda _: summary, parses.as_json)


def bench(call: Call, flags: BenchFlags) -> Output:
    """Time the linear algorithm beside the direct one, and beside the rival models."""
    default, *_ = preset_names([call.registry.default_task.schema])
    config = call.registry.load_config(flags.config or default, call.overrides)
    return call.hand_to_task(call.registry.task_of(config), config)


SUBCOMMANDS = (
    Subcommand("eval", EvalFlags, evaluate, on_hosts=True),
    Subcommand("parse", ParseFlags, parse),
    Subcommand("bench", BenchFlags, bench),
)
