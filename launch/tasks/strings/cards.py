"""A strings model's answers, for a report."""

from collections.abc import Iterator

from l3_jax.strings import infer
from l3_jax.strings.tasks import MAX_EXAMPLES
from launch.reports import markup
from launch.tasks.strings.data import load_split
from launch.tasks.strings.learners import open_model
from launch.training.task import CardRequest


def cards(request: CardRequest) -> Iterator[str]:
    learner, config = open_model(request.stored, {})
    _, tasks = load_split(request.source, config.data, request.split)
    for index in request.chosen(len(tasks)):
        *pairs, (word, output) = tasks[index].pairs
        pairs = pairs[:MAX_EXAMPLES]
        found = infer(learner, pairs, [word], seed=config.seed)
        ranked = [(found.description, found.fitted), *found.alternatives]
        rows = [(text, f"{fitted} of {len(pairs)}") for text, fitted in ranked]
        yield markup.card(
            found.outputs == [output],
            markup.table(("Input", "Output"), [*pairs, (word, "?")]),
            markup.table(("Descriptions, best first", "Fits"), rows) if found.description else "",
            markup.verdict(found.outputs[0], output),
        )
