"""The subcommands and flags that `l3` and `latent-tree` share."""

import argparse
import inspect
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ml_collections import ConfigDict

from launch import cli, configs, sweeps, workdir
from launch.files import as_path
from launch.scores import format_scores

if TYPE_CHECKING:
    from launch.experiment import Experiment


def chosen_config(args: argparse.Namespace) -> ConfigDict:
    return configs.with_overrides(configs.load(args.config, args.program), args.overrides)


def train(args: argparse.Namespace, make_experiment: Callable[[ConfigDict], "Experiment"]) -> None:
    config = chosen_config(args)
    args.data = args.data or configs.default_data(config)
    workdir.check_usable(args.workdir, config)
    from launch import devices, loop

    devices.use_compilation_cache()
    experiment = make_experiment(config)
    results = loop.train(experiment, config, args.workdir, args.data, args.command_line)
    lines = [f"{split}: {format_scores(scores)}" for split, scores in results["scores"].items()]
    cli.show(args, results, "\n".join([f"best checkpoint: step {results['step']}", *lines]))


def sweep(args: argparse.Namespace, make_experiment: Callable[[ConfigDict], "Experiment"]) -> None:
    config = chosen_config(args)
    args.data = args.data or configs.default_data(config)
    variants = sweeps.plan(config, args.over, args.workdir)
    from launch import devices, loop

    devices.use_compilation_cache()
    results = [
        loop.train(
            make_experiment(own.config), own.config, own.folder, args.data, args.command_line
        )
        for own in variants
    ]
    report = sweeps.summarise(variants, results)
    cli.show(args, report, sweeps.format_table(report))


def export(args: argparse.Namespace) -> None:
    """Write a model as model.safetensors and model.json."""
    from launch import models

    model = models.load(args.model, args.program)
    models.export(model, args.out)
    cli.show(
        args,
        {"out": str(args.out), "step": model.step},
        f"exported step {model.step} to {args.out}",
    )


def show_configs(args: argparse.Namespace) -> None:
    """List the configs, or print every field of one."""
    if args.name:
        fields = configs.to_fields(configs.load(args.name))
        cli.show(args, fields, json.dumps(fields, indent=2))
    else:
        summaries = {
            name: (inspect.getdoc(configs.PRESETS[name]) or "").split("\n")[0]
            for name in configs.preset_names(args.program)
        }
        cli.show(
            args, summaries, "\n".join(f"{name:17} {text}" for name, text in summaries.items())
        )


def add_training_flags(command: cli.Parser, program: str, data_help: str) -> None:
    command.add_argument(
        "--config", required=True, help=f"a name from `{program} configs`, or a .py or .json file"
    )
    command.add_argument("--workdir", required=True, type=as_path, help="a folder or a gs:// path")
    command.add_argument("--data", help=data_help)
    cli.add_host_flags(command)


def add_sweep_flag(command: cli.Parser) -> None:
    command.add_argument(
        "--over",
        action="append",
        required=True,
        metavar="FIELD=A,B",
        help="a field of the config and its values; repeat it for a grid",
    )


def add_export_and_configs(commands: Any, model_help: str) -> None:
    command = cli.add_command(commands, "export", export)
    command.add_argument("--model", required=True, help=model_help)
    command.add_argument("--out", required=True, type=as_path, help="the folder to write")

    command = cli.add_command(commands, "configs", show_configs)
    command.add_argument("name", nargs="?", help="a config's name or path")
