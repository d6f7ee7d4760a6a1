"""The `l3` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from launch import cli, commands
from launch.scores import format_accuracy

_MODEL_HELP = "a workdir, an exported folder, or a shipped model: strings"
_DATA_HELP = "generated (the default), paper, tfds:NAME, or the path of a task file"


def train(args: argparse.Namespace) -> None:
    """Train a model, or resume the run in the workdir."""

    def experiment(config: Any) -> Any:
        from launch.strings.training import make_experiment

        return make_experiment(config, args.data)

    commands.train(args, experiment)


def evaluate(args: argparse.Namespace) -> None:
    """Score a model on a split of a data set."""
    from launch import devices
    from launch.strings.evaluate import evaluate_model

    devices.use_compilation_cache()
    report = evaluate_model(
        args.model, args.data, args.split, _overrides(args), args.oracle, args.unseen_in
    )
    cli.show(args, report, f"{report['split']}: {format_accuracy(report)}")


def infer(args: argparse.Namespace) -> None:
    """Work out the rule behind a table's finished rows, and fill in the others."""
    from launch import devices
    from launch.strings.fill_table import fill_table, format_report

    devices.use_compilation_cache()
    report = fill_table(args.model, args.table, args.description, _overrides(args))
    cli.show(args, report, format_report(report))


def bench(args: argparse.Namespace) -> None:
    """Time the search, a training step and a whole `infer` command."""
    from launch import devices
    from launch.strings.bench import format_rows, measure

    devices.use_compilation_cache()
    report = measure(args.model, args.config, args.data, args.overrides, args.repeats)
    cli.show(args, report, format_rows(report))


def _overrides(args: argparse.Namespace) -> dict[str, str]:
    shorthand = {} if args.hypotheses is None else {"search.hypotheses": args.hypotheses}
    return {**args.overrides, **shorthand}


def make_parser() -> cli.Parser:
    parser = cli.Parser(
        prog="l3",
        description="Learn a concept from a few examples by searching for its description.",
        epilog="--flagfile=FILE reads flags from a file, one on each line.",
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = cli.add_command(subcommands, "train", train, overrides=True)
    commands.add_training_flags(command, "l3", _DATA_HELP)

    command = cli.add_command(subcommands, "eval", evaluate, overrides=True)
    command.add_argument("--model", required=True, help=_MODEL_HELP)
    command.add_argument("--data", default="generated", help=_DATA_HELP)
    command.add_argument("--split", default="test", choices=("train", "val", "test"))
    command.add_argument("--hypotheses", metavar="N", help="how many descriptions to draw")
    command.add_argument(
        "--oracle",
        choices=("description", "engine"),
        help="follow each task's true description, or run the hypotheses with a regex engine",
    )
    command.add_argument(
        "--unseen_in",
        metavar="SOURCE",
        help="generate only rules and words that SOURCE's training split lacks",
    )

    command = cli.add_command(subcommands, "infer", infer, overrides=True)
    command.add_argument("table", type=Path, help="CSV or TSV with the columns input and output")
    command.add_argument("--model", required=True, help=_MODEL_HELP)
    command.add_argument(
        "--description", metavar="TEXT", help="apply this wording, and search for none"
    )
    command.add_argument("--hypotheses", metavar="N", help="how many descriptions to draw")

    commands.add_export_and_configs(subcommands, _MODEL_HELP)

    command = cli.add_command(subcommands, "bench", bench, overrides=True)
    command.add_argument(
        "--model", default="strings", help="the trained model to time (default: strings)"
    )
    command.add_argument(
        "--config", default="strings/paper", help="the config to time (default: strings/paper)"
    )
    command.add_argument("--data", default="generated", help=_DATA_HELP)
    command.add_argument("--repeats", default=30, type=int, help="tasks searched, and steps taken")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return cli.run(make_parser(), argv)


if __name__ == "__main__":
    sys.exit(main())
