"""Formal languages, in which every input has one true tree: their model, training and commands."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.data.splits import fingerprint_of
from launch.runtime.errors import UserError, blaming_input
from launch.sheets.records import RecordFile
from launch.storage.models import StoredModel
from launch.tasks.trees import curricula, predictor
from launch.tasks.trees.answers import Answers, Input, answers_of, scored_row
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.experiment import experiment_of
from launch.tasks.trees.flags import ParseFlags
from launch.tasks.trees.model import Text, TreeModel, as_written, make_predictor
from launch.tasks.trees.parse_command import Parsed, check_request, in_groups, output_of
from launch.tasks.trees.parses import Label, card
from launch.tasks.trees.predictor import Prediction, Predictor
from launch.training.experiment import Batch, Experiment, Scores
from launch.training.task import NamedRows, Output
from tree_jax import Frame
from tree_jax.analysis import Forest
from tree_jax.curriculum import Pool

Texts = tuple[bytes, ...]  # of one input; each token is a byte
Example = TypeVar("Example", bound=tuple)  # a language's own, whose last field is its class


@dataclasses.dataclass(frozen=True)
class Language(Generic[Example]):
    """All that sets one formal language apart.

    Attributes:
      columns: Those of a user's file that hold an input's texts.
      classes: The labels, as they are shown.
      usage: What `parse` asks for, if it is given nothing.
      read: From a user's texts to tokens. It raises ValueError.
      read_file: From a path and a sheet's name to what `parse` answers.
      words: Spells a text's tokens.
      gold_order: A text's true tree.
      texts_of: An example's input.
      make_frame: The embeddings and the head that a config asks for.
      measures: Scores of its own, from examples, the classes predicted, and the trees found.
    """

    columns: tuple[str, ...]
    classes: Sequence[Label]
    usage: str
    read: Callable[[Sequence[str]], Texts]
    read_file: Callable[[Path, str], RecordFile]
    words: Callable[[bytes], list[str]]
    gold_order: Callable[[bytes], list[int]]
    texts_of: Callable[[Example], Texts]
    make_frame: Callable[[ConfigDict], Frame]
    measures: Callable[[Sequence[Example], Sequence[int], Forest], Scores]

    def open_model(self, stored: StoredModel) -> "FormalModel[Example]":
        """Ready to answer."""
        found = make_predictor(stored, self.make_frame(stored.config))
        return FormalModel(found, stored.config, self)

    def named_rows(self, vocabulary: JsonObject) -> list[NamedRows]:
        """None, since its tokens and labels are always the same."""
        return []

    def gold_trees(self, inputs: Iterable[Texts]) -> Iterator[list[list[int]]]:
        """One for each text of each input."""
        return (list(map(self.gold_order, texts)) for texts in inputs)

    def length_of(self, example: Example) -> int:
        """Of its longest text."""
        return max(map(len, self.texts_of(example)))

    def fingerprint(self, *splits: Iterable[Example]) -> str:
        """Of these splits' inputs and classes, in order."""
        return fingerprint_of(
            b"".join(b":".join([*self.texts_of(row), b"%d" % row[-1]]) for row in rows) + b"\n"
            for rows in splits
        )


@dataclasses.dataclass(frozen=True, repr=False)
class FormalModel(TreeModel[Texts], Generic[Example]):
    """A model of a formal language."""

    language: Language[Example]

    def read(self, texts: Sequence[Text]) -> Texts:
        """As its language does."""
        return self.language.read(list(map(as_written, texts)))

    def answer(self, inputs: Sequence[Texts]) -> Answers:
        """With the greedy trees, or those of its beam."""
        spelt = [list(map(self.language.words, texts)) for texts in inputs]
        return answers_of(self.predictor, self._predict(inputs), self.language.classes, spelt)

    def score(self, examples: Sequence[Example]) -> tuple[Scores, list[Prediction]]:
        """The accuracy, how near the trees are to the true ones, and each example's prediction."""
        language = self.language
        inputs = list(map(language.texts_of, examples))
        found = self._predict(inputs)
        answers, forest = [answer.label for answer in found], predictor.forest(found)
        scores = {
            **predictor.score(found, [row[-1] for row in examples], language.gold_trees(inputs)),
            **language.measures(examples, answers, forest),
            "fingerprint": language.fingerprint(examples),
        }
        return scores, found

    def evaluate(
        self, stored: StoredModel, source: str, split: str, examples: Sequence[Example]
    ) -> Evaluation:
        """A task's part of `eval`."""
        language, (scores, found) = self.language, self.score(examples)

        def row_of(example: Example, answer: Prediction) -> JsonObject:
            texts = [" ".join(language.words(text)) for text in language.texts_of(example)]
            truth, predicted = language.classes[example[-1]], language.classes[answer.label]
            return scored_row(Input(texts, None), truth, predicted, answer.probability)

        forest, rows = predictor.forest(found), map(row_of, examples, found)
        return Evaluation(stored, source, split, scores, forest, rows, self.predictor.beam)

    def cards(self, examples: Sequence[Example]) -> Iterator[str]:
        """Each draws an example's trees, and says whether its answer is right."""
        parses = self.answer(list(map(self.language.texts_of, examples)))
        return map(card, parses, [self.language.classes[row[-1]] for row in examples])

    def _predict(self, inputs: Sequence[Texts]) -> list[Prediction]:
        return self.predictor(inputs, self._trees_told(inputs))

    def _arrays_of(self, inputs: Sequence[Texts]) -> Batch:
        return predictor.as_one_batch(inputs, self._trees_told(inputs))

    def _trees_told(self, inputs: Sequence[Texts]) -> list[list[list[int]]] | None:
        return list(self.language.gold_trees(inputs)) if self.config.method == ORACLE else None


def parse(language: Language, stored: StoredModel, flags: ParseFlags) -> Output:
    """A task's part of `parse`: the arguments, and then the rows of the file."""
    check_request(stored, flags)
    if not flags.text and not flags.file:
        raise UserError(f"give {language.usage}, or --file")
    file = language.read_file(flags.file, flags.sheet) if flags.file else None
    arguments = in_groups(flags.text, len(language.columns))
    placed = [(place, Input(texts, None)) for place, texts in arguments]
    for place, fields, line in file.records if file else ():
        texts = [fields[column] for column in language.columns]
        placed.append((place, Input(texts, line, is_empty=not any(texts))))
    read = []
    for place, given in placed:
        with blaming_input(place):
            read += [] if given.is_empty else [language.read(given.texts)]
    if not read:
        raise UserError(f"{flags.file}: no row has an input")
    model = language.open_model(stored.with_overrides(flags.overrides)).with_beam(flags.beam)
    return output_of(
        Parsed([given for _, given in placed], model.keeping_traces().answer(read), file), flags
    )


def make_experiment(
    language: Language[Example],
    config: ConfigDict,
    splits: Mapping[str, Sequence[Example]],
    notes: Sequence[str],
    vocabulary: JsonObject,
    augment: curricula.Augment | None = None,
) -> Experiment:
    """Draws batches from the config's windows of lengths. A split may be empty."""
    inputs = list(map(language.texts_of, splits["train"]))
    told = language.gold_trees(inputs) if config.method == ORACLE else None
    pool = Pool(inputs, [row[-1] for row in splits["train"]], told)

    def score(found: Predictor, split: str) -> Scores:
        return FormalModel(found, config, language).score(splits[split])[0]

    return experiment_of(
        config,
        language.make_frame(config),
        curricula.of_named_windows(config, pool, augment),
        score,
        max(map(language.length_of, [*splits["val"], *splits.get("test", ())])),
        notes,
        counts={split: len(examples) for split, examples in splits.items() if examples},
        fingerprint=language.fingerprint(*splits.values()),
        vocabulary=vocabulary,
    )
