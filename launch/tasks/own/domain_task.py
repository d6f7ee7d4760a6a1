"""A user's `Domain` as the commands see it."""

import dataclasses
import json
import logging
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from ml_collections import ConfigDict

from l3_jax import Method, Vocabulary
from l3_jax.pairs import tasks as pair_tasks
from l3_jax.pairs.coded import Codec, CodedLearner, Episodes
from l3_jax.pairs.results import Inference
from launch.data.files import JsonObject
from launch.data.splits import SPLITS, choose, fingerprint_of, with_validation_tasks
from launch.runtime import devices
from launch.runtime.errors import UserError, blaming_input
from launch.settings.defaults import adam, loop
from launch.settings.flags import DataFlags, flag, flag_set
from launch.settings.requirements import COMMON, POSITIVE, between, one_of
from launch.storage.models import StoredModel
from launch.tasks.concepts import commands, fill_pairs, flags, pairs
from launch.tasks.own.domain import Domain
from launch.tasks.own.schemas import Presets, make_schema
from launch.training.experiment import Batch, Experiment, Params, Sampler
from launch.training.task import CardRequest, Command, NamedRows, Output, Task

Splits = dict[str, Sequence[pair_tasks.Task]]
_SECTIONS: dict[str, dict[str, Any]] = {
    "optimizer": {**adam(3e-3), "decay_share": 0.5},
    "episodes": {"examples": 4, "queries": 2},
    "loss": {"description_weight": 1.0},
    "search": {"hypotheses": 100, "temperature": 1.0, "prior_weight": 0.0},
    "multitask": {"vector_size": 128, "fit_steps": 100, "fit_rate": 0.1},
}
_REQUIREMENTS = {
    **COMMON,
    **dict.fromkeys(("episodes.examples", "episodes.queries", "search.temperature"), POSITIVE),
    "method": one_of(*Method.names),
    "eval_batch_size": between(0, 2**20),
    "search.hypotheses": between(1, 100_000),
    "multitask.vector_size": POSITIVE,
}
_FREE = "seed", "search", "multitask.fit_steps", "multitask.fit_rate"
_MOST_HELD_OUT, _HOLD_OUT_SEED = 500, 0  # so that every run validates on the same tasks
_SEARCHES_ON_A_CPU = 8  # at once


@flag_set
class EvalFlags(flags.EvalFlags):
    data: str = flag("by default, that of training", default="")


def make_task(name: str, presets: Presets, domain: Domain, free: Sequence[str]) -> Task:
    """The task's program has its name."""
    defaults, ready = {**loop(name, "l3", log_every=50), **_SECTIONS}, ReadyDomain(domain)
    return Task(
        program=name,
        schema=make_schema(name, presets, defaults, _REQUIREMENTS, (*_FREE, *free)),
        train=Command(DataFlags, lambda: ready.make_experiment),
        evaluate=Command(EvalFlags, lambda: ready.evaluate),
        answer=Command(flags.FillFlags, lambda: ready.fill_table),
        model=ready,
        cards=ready.cards,
    )


@dataclasses.dataclass(frozen=True)
class ReadyDomain:
    """A domain's part in each command."""

    domain: Domain

    def make_experiment(self, config: ConfigDict, given: DataFlags) -> Experiment:
        """A run that starts from a model keeps its words, since their rows have no names."""
        source = given.data
        splits = self._splits(config, source)
        splits, notes = with_validation_tasks(splits, _MOST_HELD_OUT, _HOLD_OUT_SEED, source)
        tasks, left_out = pairs.with_descriptions(
            splits["train"], lambda task: task.descriptions, config.method, source, "description"
        )
        texts = sorted({text for task in tasks for text in task.descriptions})
        with blaming_input(source):
            words = self.domain.vocabulary or Vocabulary.of_descriptions(texts)
            if given.earlier_vocabulary:
                words = _words_of(given.earlier_vocabulary)
            if unknown := sorted({word for text in texts for word in words.unknown_words(text)}):
                raise ValueError(f"the vocabulary lacks these words: {', '.join(unknown)}")
            episodes = Episodes(tasks, self._codec, words)
            self._check([*splits["val"], *splits.get("test", ())])  # now, and not after training
        vocabulary = {"words": words.words, "max_length": words.encode(["", *texts]).shape[1]}
        method = dataclasses.replace(self._method(config, vocabulary), num_tasks=len(tasks))
        sizes = config.episodes.examples, config.episodes.queries
        examples = self._codec.examples([tasks[0].pairs[0]] * config.episodes.examples)

        def draw(rng: np.random.Generator, step: int, share: slice) -> Batch:
            return episodes.draw(rng, config.batch_size, *sizes, share)

        return pairs.experiment_of(
            config,
            {**splits, "train": tasks},
            lambda key: method.init_params(key, examples),
            method.loss,
            Sampler(draw),
            lambda params: self._learner(config, vocabulary, params),
            steps=config.steps,
            fingerprint=_fingerprint(splits),
            vocabulary=vocabulary,
            notes=notes + left_out,
        )

    def evaluate(self, stored: StoredModel, given: EvalFlags) -> Output:
        """Another seed changes the search's draws, and never which tasks are held out."""
        given = dataclasses.replace(given, data=given.data or stored.data)
        changed = stored.with_overrides(given.overrides)
        for_data = stored.schema.with_values(changed.config, {"seed": stored.config.seed})
        split, tasks = self._split(for_data, given.data, given.split)
        return pairs.evaluate(changed, given, self.open_model(changed), split, tasks)

    def fill_table(self, stored: StoredModel, given: flags.FillFlags) -> Output:
        """`infer`. No trace is kept, since the user's code may have changed."""
        stored = stored.with_overrides(given.overrides)
        return fill_pairs.fill_table(self.open_model(stored), stored.config.seed, given, _warn)

    def cards(self, request: CardRequest) -> Iterator[str]:
        """For a report."""
        _, tasks = self._split(request.stored.config, request.source, request.split)
        return pairs.cards(request, self.open_model(request.stored), tasks)

    def open_model(self, stored: StoredModel) -> CodedLearner:
        """Ready to answer."""
        if not {"words", "max_length"} <= stored.vocabulary.keys():
            raise UserError(f"{stored.name} was not trained through a Domain")
        return self._learner(stored.config, stored.vocabulary, stored.params)

    def named_rows(self, vocabulary: JsonObject) -> list[NamedRows]:
        """None, since only the user knows which arrays have a row for each word."""
        return []

    @property
    def _codec(self) -> Codec:
        domain = self.domain
        return Codec(domain.encode, domain.encode_output or domain.encode, domain.decode)

    def _method(self, config: ConfigDict, vocabulary: JsonObject) -> Method:
        words = _words_of(vocabulary)
        # A preset may keep fields of its own in these sections too.
        sections = "loss", "search", "multitask"
        settings = {field: config[name][field] for name in sections for field in _SECTIONS[name]}
        return Method(
            config.method,
            self.domain.model(config, words),
            vocabulary=words,
            max_length=vocabulary["max_length"],
            **settings,
        )

    def _learner(self, config: ConfigDict, vocabulary: JsonObject, params: Params) -> CodedLearner:
        method, load = self._method(config, vocabulary), config.search.hypotheses / 100
        batching = commands.search_batching(config, load, _SEARCHES_ON_A_CPU)
        placed = devices.on_all(params)
        return CodedLearner(method, placed, _words_of(vocabulary), batching, self._codec)

    def _splits(self, config: ConfigDict, source: str) -> Splits:
        given = self.domain.tasks(config, source)
        splits: Splits = {split: list(tasks) for split, tasks in given.items() if tasks}
        for split, tasks in splits.items():
            if split not in SPLITS:
                raise UserError(f"{source}: the splits are {', '.join(SPLITS)}, and not {split!r}")
            for number, task in enumerate(tasks, 1):
                if len(task.pairs) < 2 or isinstance(task.descriptions, str):
                    raise UserError(
                        f"{source}: {split} task {number} needs at least two pairs, "
                        "and its descriptions in a tuple"
                    )
        return splits

    def _split(self, config: ConfigDict, source: str, split: str) -> tuple[str, Sequence[Any]]:
        splits = self._splits(config, source)
        if "train" in splits and split != "test":
            splits, _ = with_validation_tasks(splits, _MOST_HELD_OUT, _HOLD_OUT_SEED, source)
        split, tasks = choose(splits, split, source)
        with blaming_input(source):
            self._check(tasks)
        return split, tasks

    def _check(self, tasks: Sequence[pair_tasks.Task]) -> None:
        self._codec.examples([pair for task in tasks for pair in task.pairs])


def _fingerprint(splits: Splits) -> str:
    return fingerprint_of(
        json.dumps([split, task.pairs, task.descriptions]).encode()
        for split in sorted(splits)
        for task in splits[split]
    )


def _words_of(vocabulary: JsonObject) -> Vocabulary:
    return Vocabulary(tuple(vocabulary["words"]))


def _warn(found: Inference) -> None:
    if found.unknown_words:
        unknown = ", ".join(found.unknown_words)
        logging.getLogger(__name__).warning("the model does not know: %s", unknown)
