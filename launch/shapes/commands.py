"""What `l3`'s subcommands do on shapes. Each but `experiment` gives a report and its text."""

from argparse import Namespace
from typing import Any

from ml_collections import ConfigDict

from launch import cli, models
from launch.errors import UserError
from launch.experiment import Experiment
from launch.shapes.bench import format_rows, measure
from launch.shapes.describe import describe_images, format_report
from launch.shapes.evaluate import evaluate_model, format_scores
from launch.shapes.training import make_experiment


def experiment(config: ConfigDict, args: Namespace) -> Experiment:
    return make_experiment(config, args.data)


def evaluate(args: Namespace) -> tuple[Any, str]:
    cli.refuse_flags(args, "a shapes model", "unseen_in", "curves", "rollouts", "beside")
    if args.oracle == "engine":
        raise UserError("--oracle=engine does not apply to a shapes model")
    stored = models.load(args.model)
    report = evaluate_model(stored, args.data, args.split, args.overrides, args.oracle)
    return report, format_scores(report)


def infer(args: Namespace) -> tuple[Any, str]:
    cli.refuse_flags(args, "a shapes model", "out")
    stored, queries = models.load(args.model), args.query or []
    report = describe_images(stored, args.files, queries, args.description, args.overrides)
    return report, format_report(report)


def bench(args: Namespace) -> tuple[Any, str]:
    cli.refuse_flags(args, "a shapes model", "config")
    report = measure(models.load(args.model), args.data, args.overrides, args.repeats)
    return report, format_rows(report)
