"""What the models of all tasks of `latent-tree` have."""

import abc
import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import Generic, Self, TypeVar

import jax
from ml_collections import ConfigDict

from launch.runtime import traces
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.trees.answers import Answers
from launch.tasks.trees.config import IMITATION, MAX_BEAM
from launch.tasks.trees.methods import make_classifier
from launch.tasks.trees.parses import Parse
from launch.tasks.trees.predictor import Predictor
from launch.training.experiment import Batch, Params
from tree_jax import Frame
from tree_jax.imitation import Imitator

Read = TypeVar("Read")  # one input, as a task's model takes it
Text = str | Sequence[str]  # raw, or a list of tokens


@dataclasses.dataclass(frozen=True, repr=False)
class TreeModel(abc.ABC, Generic[Read]):
    """A trained classifier, addressed in text."""

    predictor: Predictor
    config: ConfigDict

    @abc.abstractmethod
    def read(self, texts: Sequence[Text]) -> Read:
        """Splits one input's raw texts into tokens. Raises ValueError if one is malformed."""

    @abc.abstractmethod
    def answer(self, inputs: Sequence[Read]) -> Answers:
        """Answers what `read` gave."""

    @abc.abstractmethod
    def _arrays_of(self, inputs: Sequence[Read]) -> Batch:
        """For `prepare`, of what `read` gave."""

    def __repr__(self) -> str:
        weights = sum(leaf.size for leaf in jax.tree.leaves(self.params))
        return (
            f"<{self.config.task} model, method {self.config.method}, {weights:,} parameters.\n"
            " Use parse(text) or parse_all(texts); for gradients, apply(params, prepare(texts)).>"
        )

    @property
    def params(self) -> Params:
        """Its trained arrays. A frozen encoder's are not among them."""
        return self.predictor.params

    def prepare(self, inputs: Iterable[Text | Sequence[Text]]) -> Batch:
        """Turns inputs, as `parse_all` takes them, into one padded batch for `apply`.

        Returns:
          A pair of the tokens' numbers, or a frozen encoder's features of them, and the lengths.
        """
        if not (read := self._read_all(inputs)):
            raise ValueError("there is no input")
        return self._arrays_of(read)

    def apply(self, params: Params, batch: Batch) -> jax.Array:
        """Runs the model over its greedy trees. It is pure, so `jit` and `grad` take it.

        The choice of a tree has no derivative, so the logits give the parser no gradient.

        Args:
          params: as in `self.params`.
          batch: from `prepare`.

        Returns:
          The logits, `[inputs, classes]`. A model that only parses gives, for each input, the
          log-probability that its merges keep the greedy tree in reach.
        """
        classifier = self.predictor.classifier
        if isinstance(classifier, Imitator):
            tokens, lengths = batch
            orders = classifier.parse(params, tokens, lengths)
            return -classifier.loss(params, tokens, lengths, orders, None)
        logits, _ = classifier.frame.classify(
            params, classifier.encode(params, *batch).vector, None
        )
        return logits

    @property
    def texts(self) -> int:
        """How many an input has: 1, or 2 for a model of pairs."""
        return self.predictor.classifier.frame.texts

    def parse(self, *texts: Text) -> Parse:
        """The label and the tree of a text, or of a pair. It raises as `parse_all` does."""
        return self.answer([self._checked(texts)])[0]

    def parse_all(self, inputs: Iterable[Text | Sequence[Text]]) -> Answers:
        """Answers many inputs, in batches.

        Args:
          inputs: Expressions or raw sentences or, for a model of pairs, pairs of texts. A list of
            tokens may stand for any text, and is not split again.

        Returns:
          Their labels, probabilities, trees and vectors, in order.

        Raises:
          ValueError: Naming the first input that is no text, or is empty, malformed or too long.
            In logic, a formula that always holds, or never does, is refused too.
        """
        return self.answer(self._read_all(inputs))

    def with_beam(self, size: int) -> Self:
        """Gives this model with a beam over merges in place of the greedy parse.

        Args:
          size: How many of the likeliest trees to average each answer over. 1 is the greedy parse.

        Returns:
          A model whose `parse` gives the best tree, and whose `parse_all` has all, as `beams`.

        Raises:
          UserError: If the size is not from 1 to 100, or the model is a rival.
        """
        if not 1 <= size <= MAX_BEAM:
            raise UserError(f"a beam's size must be from 1 to {MAX_BEAM}")
        if size > 1 and self.config.method not in ("cooperative", IMITATION):
            raise UserError(f"a beam needs the method cooperative, not {self.config.method}")
        return dataclasses.replace(self, predictor=dataclasses.replace(self.predictor, beam=size))

    def keeping_traces(self) -> Self:
        """For a command, whose next call then need not trace the model again."""
        predictor = dataclasses.replace(self.predictor, bind=traces.bind)
        return dataclasses.replace(self, predictor=predictor)

    def _read_all(self, inputs: Iterable[Text | Sequence[Text]]) -> list[Read]:
        if isinstance(inputs, str):
            raise ValueError("parse_all takes a list of inputs, and parse takes one")
        read = []
        for index, given in enumerate(inputs):
            is_several = isinstance(given, Collection) and not isinstance(given, str)
            try:
                read.append(self._checked(given if is_several and self.texts > 1 else [given]))
            except ValueError as error:
                raise ValueError(f"inputs[{index}]: {error}") from None
        return read

    def _checked(self, texts: Collection[object]) -> Read:
        if len(texts) != self.texts:
            raise ValueError(f"this model reads {self.texts} text(s) at a time, not {len(texts)}")
        return self.read(list(map(_checked_text, texts)))


def as_written(text: Text) -> str:
    """A raw text, or tokens with spaces between them."""
    return text if isinstance(text, str) else " ".join(text)


def _checked_text(text: object) -> Text:
    if isinstance(text, str):
        return str(text)
    if not isinstance(text, list | tuple):  # such as the NaN that pandas reads for an empty cell
        raise ValueError(f"expected a text, not {text!r:.40}")
    for token in text:  # so a list of sentences is not taken for one sentence
        if not isinstance(token, str) or token.split() != [token]:
            raise ValueError(f"expected a text or a list of tokens, and {token!r:.40} is no token")
    return text


def make_predictor(stored: StoredModel, frame: Frame) -> Predictor:
    """A stored model's classifier, with its weights."""
    classifier = make_classifier(stored.config, frame)
    return Predictor(classifier, stored.params, stored.config.eval_batch_size)
