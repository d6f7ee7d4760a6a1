"""A shapes model's answers, for a report."""

from collections.abc import Iterator

from l3_jax.shapes import infer
from launch.reports import markup
from launch.runtime.errors import UserError
from launch.tasks.shapes.data import load_split
from launch.tasks.shapes.learners import open_model
from launch.training.task import CardRequest


def cards(request: CardRequest) -> Iterator[str]:
    learner, config, front_end = open_model(request.stored, {})
    if front_end.function is None:
        raise UserError("this model reads stored features, not pictures")
    _, tasks = load_split(request.source, config, request.split)
    for index in request.chosen(len(tasks.labels)):
        *shown, query = tasks.images[index]
        found = infer(learner, shown, [query], seed=config.seed)
        answer, truth = (
            "the last matches" if matches else "the last does not match"
            for matches in (found.probabilities[0] > 0.5, tasks.labels[index])
        )
        captions = ("Found", found.description), ("True caption", tasks.captions[index])
        yield markup.card(
            answer == truth,
            "<p>",
            *(markup.picture(image, "an example") for image in shown),
            f" ? {markup.picture(query, 'the query')}</p>",
            *(markup.text("p", f"{title}: {text}") for title, text in captions if text),
            markup.verdict(answer, truth),
        )
