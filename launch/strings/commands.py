"""What `l3`'s subcommands do on strings. Each but `experiment` gives a report and its text."""

from argparse import Namespace
from typing import Any

from ml_collections import ConfigDict

from launch import cli
from launch.errors import UserError
from launch.experiment import Experiment
from launch.scores import format_accuracy


def experiment(config: ConfigDict, args: Namespace) -> Experiment:
    from launch.strings.training import make_experiment

    return make_experiment(config, args.data)


def evaluate(args: Namespace) -> tuple[Any, str]:
    from launch.strings.evaluate import evaluate_model

    cli.refuse_flags(args, "a strings model", "curves", "rollouts", "beside")
    if args.oracle == "bayes":
        raise UserError("--oracle=bayes does not apply to a strings model")
    report = evaluate_model(
        args.model, args.data, args.split, args.overrides, args.oracle, args.unseen_in
    )
    return report, f"{report['split']}: {format_accuracy(report)}"


def infer(args: Namespace) -> tuple[Any, str]:
    from launch.strings.fill_table import fill_table, format_report

    cli.refuse_flags(args, "a strings model", "query")
    if len(args.files) != 1:
        raise UserError(f"a strings model takes one table, not {len(args.files)} files")
    report = fill_table(args.model, args.files[0], args.description, args.overrides, args.out)
    return report, format_report(report)


def bench(args: Namespace) -> tuple[Any, str]:
    from launch.strings.bench import format_rows, measure

    config = args.config or "strings/paper"
    report = measure(args.model, config, args.data, args.overrides, args.repeats)
    return report, format_rows(report)
