"""What a model makes of a few inputs, which a fixed seed draws before any is answered."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from l3_jax import shapes, strings
from l3_jax.navigation import pictures
from l3_jax.navigation.learner import learn_concepts
from l3_jax.strings.tasks import MAX_EXAMPLES
from launch.configs.text import TASKS as TEXT_TASKS
from launch.errors import UserError
from launch.listops import data as listops_data
from launch.listops import model as listops_model
from launch.models import StoredModel
from launch.navigation import data as navigation_data
from launch.navigation import learners as navigation_learners
from launch.reports import markup
from launch.shapes import data as shapes_data
from launch.shapes import learners as shapes_learners
from launch.strings import data as strings_data
from launch.strings import learners as strings_learners
from launch.text import data as text_data
from launch.text import model as text_model
from launch.trees.parses import Parse, figures
from tree_jax import drawing


class Request(NamedTuple):
    name: str
    stored: StoredModel
    source: str
    split: str
    most: int

    def chosen(self, total: int) -> list[int]:
        return sorted(random.Random(0).sample(range(total), min(self.most, total)))


def _word_pairs(request: Request) -> Iterator[str]:
    learner, config, _ = strings_learners.open_model(request.name, {})
    tasks = strings_data.load_split(request.source, config.data, request.split)[1]
    for index in request.chosen(len(tasks)):
        *pairs, (word, output) = tasks[index].pairs
        pairs = pairs[:MAX_EXAMPLES]
        found = strings.infer(learner, pairs, [word], seed=config.seed)
        ranked = [(found.description, found.fitted), *found.alternatives]
        rows = [(text, f"{fitted} of {len(pairs)}") for text, fitted in ranked]
        yield markup.card(
            found.outputs == [output],
            markup.table(("Input", "Output"), [*pairs, (word, "?")]),
            markup.table(("Descriptions, best first", "Fits"), rows) if found.description else "",
            markup.verdict(found.outputs[0], output),
        )


def _scenes(request: Request) -> Iterator[str]:
    learner, config, front_end = shapes_learners.open_model(request.stored, {})
    if front_end.function is None:
        raise UserError("this model reads stored features, not pictures")
    tasks = shapes_data.load_split(request.source, config, request.split)[1]
    for index in request.chosen(len(tasks.labels)):
        *shown, query = tasks.images[index]
        found = shapes.infer(learner, shown, [query], seed=config.seed)
        answer, truth = (
            "the last matches" if own else "the last does not match"
            for own in (found.probabilities[0] > 0.5, tasks.labels[index])
        )
        captions = ("Found", found.description), ("True caption", tasks.captions[index])
        yield markup.card(
            answer == truth,
            "<p>",
            *(markup.picture(own, "an example") for own in shown),
            f" ? {markup.picture(query, 'the query')}</p>",
            *(markup.text("p", f"{title}: {text}") for title, text in captions if text),
            markup.verdict(answer, truth),
        )


def _rollouts(request: Request) -> Iterator[str]:
    learner, config = navigation_learners.open_model(request.stored, {})
    splits, _ = navigation_data.load_splits(
        request.source, config.data, [request.split], described=False
    )
    if not (every := splits.get(request.split)):
        raise UserError(f"{request.source}: has no {request.split} maps")
    tasks = [every[index] for index in request.chosen(len(every))]
    for task, found in zip(tasks, learn_concepts(learner, tasks, config.seed), strict=True):
        yield markup.card(
            found.trace.reward > 0,
            pictures.draw_traces([(found.description or "", found.trace)]),
            markup.text("p", f"Treasure: {task.rule}"),
        )


def _expressions(request: Request) -> Iterator[str]:
    model = listops_model.open_model(request.stored, {})
    split, every = listops_data.load_split(request.source, model.config, request.split)
    every = listops_data.short_enough(every, split, model.config, request.source, [])
    inputs, labels = zip(*(every[index] for index in request.chosen(len(every))), strict=True)
    return map(_tree, model.parse_tokens(inputs), labels)


def _sentences(request: Request) -> Iterator[str]:
    model = text_model.open_model(request.stored, {})
    every = text_data.load_split(request.source, model.config, request.split)[1]
    chosen = [every[index] for index in request.chosen(len(every))]
    return map(_tree, model.parse_examples(chosen), [own.label for own in chosen])


def _tree(parse: Parse, truth: object) -> str:
    drawn = drawing.as_svg([own._replace(caption="") for own in figures(parse)])
    return markup.card(parse.label == truth, drawn, markup.verdict(parse.label, truth))


CARDS: dict[str, Callable[[Request], Iterator[str]]] = {
    "strings": _word_pairs,
    "shapes": _scenes,
    "navigation": _rollouts,
    "listops": _expressions,
    **dict.fromkeys(TEXT_TASKS, _sentences),
}
