"""The `latent-tree` command. Each subcommand imports what it needs, so `--help` answers at once."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from launch import cli, commands

_PROGRAM = "latent-tree"
_MODEL_HELP = "a workdir, an exported folder, or a shipped model: listops (the default)"
_DATA_HELP = "generated (the default), paper, tfds:NAME, a file, or a folder of the standard files"


def train(args: argparse.Namespace) -> None:
    """Train a model, or resume the run in the workdir."""

    def experiment(config: Any) -> Any:
        from launch.listops.training import make_experiment

        return make_experiment(config, args.data, args.test_data)

    commands.train(args, experiment)


def ablate(args: argparse.Namespace) -> None:
    """Train with each of three baselines, with and without PPO, and compare the six."""
    config = commands.chosen_config(args)
    from launch import devices
    from launch.listops import ablation

    devices.use_compilation_cache()
    report = ablation.ablate(config, args.workdir, args.data, args.test_data, args.command_line)
    cli.show(args, report, ablation.format_table(report))


def evaluate(args: argparse.Namespace) -> None:
    """Score a model's answers and trees."""
    from launch import devices
    from launch.listops.evaluate import evaluate_model, format_scores

    devices.use_compilation_cache()
    report = evaluate_model(
        args.model, args.data, args.split, args.lengths, args.count, args.overrides
    )
    cli.show(args, report, format_scores(report))


def parse(args: argparse.Namespace) -> None:
    """Answer expressions, and draw the trees that the model finds."""
    from launch import devices
    from launch.listops.parse import as_json, as_svg, as_text, parse_texts

    devices.use_compilation_cache()
    results = parse_texts(args.model, args.text, args.file, args.overrides)
    if args.svg:
        args.svg.write_text(as_svg(results), encoding="utf-8")
    print(as_json(results) if args.json else as_text(results))


def bench(args: argparse.Namespace) -> None:
    """Time training and parsing, beside the direct quadratic algorithm."""
    config = commands.chosen_config(args)
    from launch import devices
    from launch.listops.bench import format_rows, measure

    devices.use_compilation_cache()
    report = measure(config, args.train_lengths, args.parse_lengths, args.repeats)
    cli.show(args, report, format_rows(report))


def numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",") if part]


def make_parser() -> cli.Parser:
    parser = cli.Parser(
        prog=_PROGRAM,
        description="Learn to parse from a task's answers alone, with no trees to learn from.",
        epilog="--flagfile=FILE reads flags from a file, one on each line.",
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    for function in train, ablate:
        command = cli.add_command(subcommands, function.__name__, function, overrides=True)
        commands.add_training_flags(command, _PROGRAM, _DATA_HELP)
        command.add_argument(
            "--test_data",
            metavar="SOURCE",
            help="test on this file, or this source's test split, and train on none of its inputs",
        )

    command = cli.add_command(subcommands, "eval", evaluate, overrides=True)
    command.add_argument("--model", default="listops", help=_MODEL_HELP)
    command.add_argument("--data", default="generated", help=_DATA_HELP)
    command.add_argument("--split", default="test", choices=("train", "val", "test"))
    command.add_argument("--lengths", help="generate inputs in windows such as 200-300,900-1000")
    command.add_argument("--count", default=1000, type=int, help="inputs in each of those windows")

    command = cli.add_command(subcommands, "parse", parse, overrides=True)
    command.add_argument("text", nargs="*", help='an expression, such as "[MAX 1 [MIN 2 3 ] 9 ]"')
    command.add_argument("--model", default="listops", help=_MODEL_HELP)
    command.add_argument("--file", type=Path, help="a file with one expression on each line")
    command.add_argument(
        "--svg", type=Path, metavar="FILE", help="also draw the trees in this file"
    )

    commands.add_export_and_configs(subcommands, _MODEL_HELP.removesuffix(" (the default)"))

    command = cli.add_command(subcommands, "bench", bench, overrides=True)
    command.add_argument("--config", default="listops/paper", help="default: listops/paper")
    command.add_argument("--train_lengths", default="40,100", type=numbers, help="default: 40,100")
    command.add_argument(
        "--parse_lengths", default="100,1000", type=numbers, help="default: 100,1000"
    )
    command.add_argument("--repeats", default=5, type=int, help="the most timings of each row")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return cli.run(make_parser(), argv)


if __name__ == "__main__":
    sys.exit(main())
