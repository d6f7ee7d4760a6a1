"""What `l3`'s subcommands do on navigation. Each but `experiment` gives a report and its text."""

from argparse import Namespace
from typing import Any

from ml_collections import ConfigDict

from l3_jax.navigation import pictures
from launch import cli, hosts, models
from launch.errors import UserError
from launch.experiment import Experiment
from launch.navigation.bench import format_rows, measure
from launch.navigation.evaluate import evaluate_model, format_report
from launch.navigation.training import make_experiment

_ROLLOUTS_DRAWN = 6
_SAME_EPISODES = ("seed", "scored_episodes", "data")


def experiment(config: ConfigDict, args: Namespace) -> Experiment:
    return make_experiment(config, args.data)


def evaluate(args: Namespace) -> tuple[Any, str]:
    cli.refuse_flags(args, "a navigation model", "unseen_in")
    if args.oracle not in (None, "description"):
        raise UserError(f"--oracle={args.oracle} does not apply to a navigation model")
    for path in filter(None, (args.curves, args.rollouts)):
        if path.suffix.lower() != ".svg" or not path.parent.is_dir():
            raise UserError(f"{path}: give the name of an .svg file, in a folder that exists")
    names = [args.model, *(args.beside or [])]
    for name in names:
        if (task := models.task_of(name)) != "navigation":
            raise UserError(f"{name} is for the task {task}, and cannot stand beside navigation")
    first, *others = map(models.load, names)
    report, outcomes = evaluate_model(
        first, args.data, args.split, args.overrides, oracle=bool(args.oracle)
    )
    others = [_with_episodes_of(first, own) for own in others]
    beside = [evaluate_model(own, args.data, args.split, args.overrides)[0] for own in others]
    if args.curves and hosts.is_first():
        methods = [own["method"] + " (oracle)" * bool(own["oracle"]) for own in (report, *beside)]
        labels = methods if len(set(methods)) == len(methods) else names
        curves = [
            pictures.Curve(label, **own["curve"])
            for label, own in zip(labels, (report, *beside), strict=True)
        ]
        args.curves.write_text(pictures.draw_curves(curves, report["expert_reward"]), "utf-8")
    if args.rollouts and hosts.is_first():
        traces = [(own.description or "", own.trace) for own in outcomes[:_ROLLOUTS_DRAWN]]
        args.rollouts.write_text(pictures.draw_traces(traces), "utf-8")
    return {**report, "beside": beside}, "\n\n".join(map(format_report, (report, *beside)))


def infer(args: Namespace) -> tuple[Any, str]:
    raise UserError(
        "a navigation model learns by acting, not from examples; "
        f"try `l3 eval --model={args.model} --rollouts=rollouts.svg`"
    )


def bench(args: Namespace) -> tuple[Any, str]:
    cli.refuse_flags(args, "a navigation model", "config")
    report = measure(models.load(args.model), args.data, args.overrides, args.repeats)
    return report, format_rows(report)


def _with_episodes_of(first: models.StoredModel, other: models.StoredModel) -> models.StoredModel:
    other.config.update({name: first.config[name] for name in _SAME_EPISODES})
    return other
