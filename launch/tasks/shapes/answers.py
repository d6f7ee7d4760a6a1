"""A shapes model on whole data sets: `eval`, a report's cards, and `bench`."""

from collections.abc import Iterator

from l3_jax.shapes import ceiling, infer
from l3_jax.shapes.generator import generate_records
from l3_jax.shapes.learner import Answer, predict
from launch.data.files import JsonObject
from launch.data.sources import GENERATED
from launch.reports import markup
from launch.runtime.errors import UserError
from launch.runtime.timing import second_run_seconds, timed
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands
from launch.tasks.concepts.flags import BenchFlags
from launch.tasks.shapes import data, familiarity
from launch.tasks.shapes.config import EvalFlags
from launch.tasks.shapes.experiment import as_rows, scores_of
from launch.tasks.shapes.model import open_with_front_end
from launch.training.scores import format_accuracy
from launch.training.task import CardRequest, Output


def evaluate(stored: StoredModel, flags: EvalFlags) -> Output:
    """Scores each task's query, and old and new concepts apart."""
    stored = stored.with_overrides(flags.overrides)
    learner, front_end = open_with_front_end(stored)
    config, source, oracle = stored.config, flags.data, flags.oracle
    if oracle == "bayes" and source != GENERATED:
        raise UserError("--oracle=bayes reads the generator's scenes, so it needs --data=generated")
    split, tasks = data.load_split(source, config, flags.split)
    if oracle == "description" and (bare := tasks.captions.count("")):
        raise UserError(f"{source}: {bare} tasks have no caption for --oracle to give")
    if front_end.function is None and [*tasks.images.shape[2:]] != stored.vocabulary["features"]:
        raise UserError(f"{source}: these features are not of the size that the model trained on")
    commands.start_evaluation(stored, flags)
    warnings = []
    if oracle == "bayes":
        records = generate_records(split, len(tasks.labels), config.data.seed)
        chances = (float(ceiling.match_probability(record.scenes)) for record in records)
        rows = as_rows(map(Answer, chances), tasks)
    else:
        warnings = familiarity.warn_of_tasks(stored, tasks.images, source)
        seen = front_end.of_tasks(tasks)
        rows = as_rows(predict(learner, seen, config.seed, oracle=bool(oracle)), tasks)
    named = zip(data.task_names(source, split, len(rows)), rows, strict=True)
    commands.write_answers(flags.out, ({"task": name, **row} for name, row in named))
    scores = scores_of(rows, stored.vocabulary["captions"])
    hypotheses = config.search.hypotheses if config.method == "l3" and not oracle else None
    facts = commands.evaluation_facts(stored, flags, split)
    report = {**scores, **facts, "hypotheses": hypotheses, "warnings": warnings}
    return Output(report, _format_scores)


def _format_scores(scores: JsonObject) -> str:
    groups = {scores["split"]: scores, "old concepts": scores["old"], "new concepts": scores["new"]}
    return "\n".join(f"{name}: {format_accuracy(group)}" for name, group in groups.items() if group)


def cards(request: CardRequest) -> Iterator[str]:
    """Each shows a task's pictures, the description found, and the verdict on its query."""
    (learner, front_end), config = open_with_front_end(request.stored), request.stored.config
    if front_end.function is None:
        raise UserError("this model reads stored features, not pictures")
    _, tasks = data.load_split(request.source, config, request.split)
    for index in request.chosen(range(len(tasks.labels))):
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


def bench(stored: StoredModel, flags: BenchFlags) -> Output:
    """Times making the data, and a task from its pixels to its answer."""
    stored = stored.with_overrides(flags.overrides)
    (learner, front_end), config = open_with_front_end(stored), stored.config
    (splits, _), data_seconds = timed(lambda: data.training_splits(flags.data, config))
    tasks = splits["val"].select(range(min(flags.repeats, len(splits["val"].labels))))
    seconds = second_run_seconds(lambda: list(predict(learner, front_end.of_tasks(tasks), 0)))
    report = {
        "tasks": sum(len(split.labels) for split in splits.values()),
        "data_seconds": data_seconds,
        "seconds_per_task": seconds / len(tasks.labels),
    }
    return commands.timings(
        report,
        "Making or reading {tasks} tasks: {data_seconds:.1f} s",
        "From pixels to an answer: {seconds_per_task:.4f} s a task",
    )
