"""`l3 eval` on shapes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from l3_jax.shapes import Tasks, ceiling
from l3_jax.shapes.generator import generate_records
from l3_jax.shapes.learner import Answer, Learner, predict
from launch.data.outputs import write_rows
from launch.data.sources import GENERATED
from launch.runtime import hosts
from launch.runtime.devices import announce
from launch.runtime.errors import UserError
from launch.runtime.progress import with_progress
from launch.storage.models import StoredModel
from launch.tasks.concepts import evaluation_facts
from launch.tasks.shapes import data, familiarity
from launch.tasks.shapes.flags import EvalFlags
from launch.tasks.shapes.learners import open_model
from launch.training.scores import accuracy_scores, format_accuracy
from launch.training.task import Output


def score_tasks(
    learner: Learner, tasks: Tasks, trained_on: Collection[str], seed: int
) -> dict[str, Any]:
    return _tally(_as_rows(predict(learner, tasks, seed), tasks), tasks, trained_on)


def evaluate_model(stored: StoredModel, flags: EvalFlags) -> Output:
    learner, config, front_end = open_model(stored, flags.overrides)
    source, oracle = flags.data, flags.oracle
    if oracle == "description" and config.method != "l3":
        raise UserError(f"--oracle=description needs an l3 model, not a {config.method} model")
    if oracle == "bayes" and source != GENERATED:
        raise UserError("--oracle=bayes reads the generator's scenes, so it needs --data=generated")
    split, tasks = data.load_split(source, config, flags.split)
    if oracle == "description" and (bare := tasks.captions.count("")):
        raise UserError(f"{source}: {bare} tasks have no caption for --oracle to give")
    if front_end.function is None and [*tasks.images.shape[2:]] != stored.vocabulary["features"]:
        raise UserError(f"{source}: these features are not of the size that the model trained on")
    announce(config.task, config.method, source)
    warnings = []
    if oracle == "bayes":
        records = generate_records(split, len(tasks.labels), config.data.seed)
        chances = (float(ceiling.match_probability(record.scenes)) for record in records)
        rows = _as_rows(map(Answer, chances), tasks)
    else:
        warnings = familiarity.warn_of_tasks(stored, tasks.images, source)
        seen = front_end.of_tasks(tasks)
        rows = _as_rows(predict(learner, seen, config.seed, oracle=bool(oracle)), tasks)
    if flags.out and hosts.is_first():
        named = zip(data.task_names(source, split, len(rows)), rows, strict=True)
        write_rows(flags.out, [{"task": name, **row} for name, row in named])
    scores = _tally(rows, tasks, stored.vocabulary["captions"])
    hypotheses = config.search.hypotheses if config.method == "l3" and not oracle else None
    facts = evaluation_facts(stored, config, flags, split)
    report = {**scores, **facts, "hypotheses": hypotheses, "warnings": warnings}
    return Output(report, format_scores)


def format_scores(scores: Mapping[str, Any]) -> str:
    groups = {scores["split"]: scores, "old concepts": scores["old"], "new concepts": scores["new"]}
    return "\n".join(f"{name}: {format_accuracy(group)}" for name, group in groups.items() if group)


def _as_rows(answers: Iterable[Answer], tasks: Tasks) -> list[dict[str, Any]]:
    """Those of `--out`."""
    answers = with_progress(answers, "evaluating", len(tasks.labels), "task")
    return [
        {
            "truth": label,
            "predicted": chance > 0.5,
            "correct": (chance > 0.5) == label,
            "probability": round(chance, 6),
            "description": description,
            "true_description": caption or None,
        }
        for (chance, description), label, caption in zip(
            answers, tasks.labels.astype(bool).tolist(), tasks.captions, strict=True
        )
    ]


def _tally(
    rows: Sequence[Mapping[str, Any]], tasks: Tasks, trained_on: Collection[str]
) -> dict[str, Any]:
    """A concept is old if training had its caption. A task with no caption is neither."""
    marks = [row["correct"] for row in rows]

    def scores(chosen: Sequence[bool]) -> dict[str, Any] | None:
        picked = np.array(marks)[chosen]
        return accuracy_scores(int(picked.sum()), len(picked)) if len(picked) else None

    known = set(trained_on)
    return {
        **accuracy_scores(sum(marks), len(marks)),
        "old": scores([text in known for text in tasks.captions]),
        "new": scores([bool(text) and text not in known for text in tasks.captions]),
    }
