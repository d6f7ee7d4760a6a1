"""A ListOps model's scores, answers and trees, for `eval`, `parse` and a report."""

import dataclasses
import functools
import logging
from collections.abc import Iterator, Sequence

from launch.data.sources import GENERATED
from launch.data.splits import UNSPLIT
from launch.storage.models import StoredModel
from launch.tasks.listops import data
from launch.tasks.listops.config import EvalFlags
from launch.tasks.listops.model import LANGUAGE, measure, open_model
from launch.tasks.trees import formal
from launch.tasks.trees.comparison import Evaluation
from launch.training.experiment import Scores
from launch.training.task import CardRequest
from tree_jax.analysis import Forest
from tree_jax.tasks.listops import Example, measures

parse = functools.partial(formal.parse, LANGUAGE)


def evaluate(stored: StoredModel, flags: EvalFlags) -> Evaluation:
    """Scores a split, or fresh inputs of the lengths that are asked for."""
    stored, source = stored.with_overrides(flags.overrides), flags.data or GENERATED
    windows = flags.lengths or measures.LENGTH_WINDOWS

    def in_detail(examples: Sequence[Example], answers: Sequence[int], forest: Forest) -> Scores:
        by_arguments = measures.accuracy_by_arguments(examples, answers)
        return {**measure(examples, answers, forest, windows), "by_arguments": by_arguments}

    language = dataclasses.replace(LANGUAGE, measures=in_detail)
    model = language.open_model(stored).with_beam(flags.beam)
    if flags.lengths:
        asked = {"arguments": flags.arguments, "depth": flags.depth}
        shape = {name: value for name, value in asked.items() if value}
        examples = data.examples_of_lengths(stored.config, windows, flags.count, **shape)
        return model.evaluate(stored, source, flags.split, examples)
    notes: list[str] = []
    split, examples = data.load_split(source, stored.config, flags.split)
    examples = data.short_enough(examples, split, stored.config, source, notes)
    held_out = [scores.get("fingerprint") for scores in stored.scores.values()]
    if split in ("test", UNSPLIT) and LANGUAGE.fingerprint(examples) not in held_out:
        if "test" in stored.scores:
            doubt = "this is not the test set that the model's training left out"
        else:  # its run is unfinished, or had no test set
            doubt = "the model has no test score, by which to tell what its training left out"
        notes.append(f"{doubt}, so it may have trained on some of these inputs")
    for note in notes:
        logging.getLogger(__name__).info("%s", note)
    return model.evaluate(stored, source, split, examples)


def cards(request: CardRequest) -> Iterator[str]:
    """Of inputs that are no longer than the model's test allowed."""
    config = request.stored.config
    split, every = data.load_split(request.source, config, request.split)
    every = data.short_enough(every, split, config, request.source, [])
    return open_model(request.stored).cards(request.chosen(every))
