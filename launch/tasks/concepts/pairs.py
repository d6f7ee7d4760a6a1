"""Training, `eval` and a report's cards, for any domain whose examples are pairs of texts."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ml_collections import ConfigDict

from l3_jax.pairs.evaluation import Engine, answer_queries
from l3_jax.pairs.learner import AnyLearner
from l3_jax.pairs.tasks import Task
from launch.data.files import JsonObject
from launch.reports import markup
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands
from launch.tasks.concepts.flags import EvalFlags
from launch.training import optimizers
from launch.training.experiment import Experiment, Params, Sampler, Scores
from launch.training.scores import accuracy_of, format_accuracy
from launch.training.task import CardRequest, Output

_log = logging.getLogger(__name__)


def experiment_of(
    config: ConfigDict,
    splits: Mapping[str, Sequence[Task]],
    initial_params: Callable[[Any], Params],
    loss: Callable[..., Any],
    batch: Sampler,
    learner_of: Callable[[Params], AnyLearner],
    **facts: Any,
) -> Experiment:
    """Lowers the mean of an episode's `loss`, and validates by exact match on each last pair.

    The `facts` are further fields of the `Experiment`.
    """
    init, update = optimizers.descent(config, initial_params, optimizers.mean_over_rows(loss))

    def evaluate(params: Params, split: str) -> Scores:
        return accuracy_of(answer_tasks(learner_of(params), splits[split], config.seed))

    counts = {split: len(tasks) for split, tasks in splits.items()}
    return Experiment(init, batch, update, evaluate, counts=counts, **facts)


def with_descriptions(
    tasks: Sequence[Any], wordings_of: Callable[[Any], object], method: str, source: str, field: str
) -> tuple[list[Any], list[str]]:
    """The tasks that the method can train on, and a note on any others."""
    if method not in ("l3", "meta_joint"):
        return list(tasks), []
    if not (usable := list(filter(wordings_of, tasks))):
        raise UserError(
            f"{source}: no training task has {field}, which {method} needs; "
            "--config.method=meta trains on examples alone"
        )
    bare = len(tasks) - len(usable)
    return usable, [f"left out {bare} training tasks that have no {field}"] if bare else []


def answer_tasks(
    learner: AnyLearner,
    tasks: Sequence[Task],
    seed: int,
    told: bool = False,
    engine: Engine | None = None,
) -> list[JsonObject]:
    """A row of `eval --out` for each task."""
    most = learner.most_examples
    if many := sum(len(task.pairs) > most + 1 for task in tasks):
        _log.info(
            "%d tasks have over %d examples; the first %d are shown to the model", many, most, most
        )
    answers = answer_queries(learner, tasks, seed, told=told, engine=engine)
    answered = zip(tasks, with_progress(answers, "evaluating", len(tasks), "task"), strict=True)
    return [
        {
            "task": number,
            "input": task.pairs[-1][0],
            "truth": task.pairs[-1][1],
            "predicted": answer.output,
            "correct": answer.output == task.pairs[-1][1],
            "description": answer.description,
            "true_description": next(iter(task.descriptions), None),
        }
        for number, (task, answer) in enumerate(answered, 1)
    ]


def evaluate(
    stored: StoredModel,
    flags: EvalFlags,
    learner: AnyLearner,
    split: str,
    tasks: Sequence[Any],
    engine: Engine | None = None,
    more_columns: Callable[[Any], JsonObject] = lambda task: {},
) -> Output:
    """Scores exact match on each task's last pair."""
    config, told = stored.config, flags.oracle == "description"
    if told and (bare := sum(not learner.wordings_of(task) for task in tasks)):
        raise UserError(
            f"{flags.data}: {bare} of the {len(tasks)} tasks have no description "
            "for --oracle to give"
        )
    commands.start_evaluation(stored, flags)
    rows = answer_tasks(learner, tasks, config.seed, told, engine)
    by_task = zip(rows, tasks, strict=True)
    commands.write_answers(flags.out, ({**row, **more_columns(task)} for row, task in by_task))
    report = {
        **accuracy_of(rows),
        **commands.evaluation_facts(stored, flags, split),
        "hypotheses": config.search.hypotheses if config.method == "l3" and not told else None,
    }
    return Output(report, lambda report: f"{split}: {format_accuracy(report)}")


def cards(request: CardRequest, learner: AnyLearner, tasks: Sequence[Task]) -> Iterator[str]:
    """Each shows a task's examples, the best descriptions, and the answer to its last pair."""
    for task in request.chosen(tasks):
        *pairs, (query, output) = task.pairs
        pairs = pairs[: learner.most_examples]
        found = learner.infer(pairs, [query], seed=request.stored.config.seed)
        ranked = [(found.description, found.fitted), *found.alternatives]
        rows = [(text, f"{fitted} of {len(pairs)}") for text, fitted in ranked]
        yield markup.card(
            found.outputs == [output],
            markup.table(("Input", "Output"), [*pairs, (query, "?")]),
            markup.table(("Descriptions, best first", "Fits"), rows) if found.description else "",
            markup.verdict(found.outputs[0], output),
        )
