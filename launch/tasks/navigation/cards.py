"""A navigation model's episodes, for a report."""

from collections.abc import Iterator

from l3_jax.navigation import pictures
from l3_jax.navigation.learner import learn_concepts
from launch.reports import markup
from launch.runtime.errors import UserError
from launch.tasks.navigation.data import load_splits
from launch.tasks.navigation.learners import open_model
from launch.training.task import CardRequest


def cards(request: CardRequest) -> Iterator[str]:
    learner, config = open_model(request.stored, {})
    splits, _ = load_splits(request.source, config.data, [request.split], described=False)
    if not (every := splits.get(request.split)):
        raise UserError(f"{request.source}: has no {request.split} maps")
    tasks = [every[index] for index in request.chosen(len(every))]
    for task, found in zip(tasks, learn_concepts(learner, tasks, config.seed), strict=True):
        yield markup.card(
            found.trace.reward > 0,
            pictures.draw_traces([(found.description or "", found.trace)]),
            markup.text("p", f"Treasure: {task.rule}"),
        )
