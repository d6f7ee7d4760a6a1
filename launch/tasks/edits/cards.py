"""An edits model's answers, for a report."""

from collections.abc import Iterator

from l3_jax.edits.evaluation import attempt
from launch.reports import markup
from launch.tasks.edits.data import load_split
from launch.tasks.edits.evaluate import with_rows_to_fill
from launch.tasks.edits.learners import open_model
from launch.training.task import CardRequest


def cards(request: CardRequest) -> Iterator[str]:
    """Each shows the examples, the rule, and the first wrong row or else the first."""
    learner, config = open_model(request.stored, {})
    _, tasks = load_split(request.source, config.data, request.split)
    tasks = with_rows_to_fill(tasks, shown := config.data.examples, request.source)
    for index in request.chosen(len(tasks)):
        done = attempt(learner, tasks[index], shown, config.seed)
        place = 0 if done.solved else done.right.index(False)
        query, truth = done.hidden[place]
        rows = [*done.task.examples[:shown], (query, "?")]
        yield markup.card(
            done.solved,
            markup.table(("Input", "Output"), [(" | ".join(row), text) for row, text in rows]),
            markup.text("p", done.found.description) if done.found.description else "",
            markup.verdict(done.found.outputs[place], truth),
            markup.text("p", f"{sum(done.right)} of {len(done.right)} rows are right"),
        )
