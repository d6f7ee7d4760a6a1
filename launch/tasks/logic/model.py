"""A model of logical inference, ready to answer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import jax
from ml_collections import ConfigDict

from launch.storage.models import StoredModel
from launch.tasks.logic import data
from launch.tasks.logic.config import SCHEMA
from launch.tasks.trees import predictor as predicting
from launch.tasks.trees.answers import Answers, answers_of, as_text, read_each
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.methods import make_classifier
from launch.tasks.trees.model import TreeModel
from launch.tasks.trees.parses import Parse
from tree_jax import Frame
from tree_jax.analysis import Forest
from tree_jax.tasks.logic import RELATIONS, TOKENS, Example, measures
from tree_jax.tasks.logic.formulas import gold_order, read_contingent, words

Pair = Sequence[bytes]


class LogicModel(TreeModel):
    def parse(self, left: str, right: str) -> Parse:
        """The relation of two formulas, and both trees. It raises as `parse_all` does."""
        return self.parse_pairs([_read_pair((left, right))])[0]

    def parse_all(self, inputs: Iterable[Sequence[str]]) -> Answers:
        """Answers many pairs of formulas, in batches.

        Args:
          inputs: The pairs.

        Returns:
          Their relations, probabilities, trees and vectors, in order.

        Raises:
          ValueError: Naming the first that is malformed, always true or always false.
        """
        return self.parse_pairs(read_each(inputs, _read_pair))

    def parse_pairs(self, pairs: Sequence[Pair]) -> Answers:
        spelt = [list(map(words, pair)) for pair in pairs]
        return answers_of(self.predictor, self.predict(pairs), RELATIONS, spelt)

    def predict(self, pairs: Sequence[Pair]) -> list[predicting.Prediction]:
        told = list(map(gold_trees, pairs)) if self.config.method == ORACLE else None
        return self.predictor(pairs, told)

    def score(
        self, examples: Sequence[Example], found: Sequence[predicting.Prediction] = ()
    ) -> tuple[dict[str, Any], Forest]:
        """`found` saves predicting again."""
        pairs, labels = zip(*examples, strict=True)
        found = found or self.predict(pairs)
        forest, formulas = predicting.forest(found), (tokens for pair in pairs for tokens in pair)
        answers = [answer.label for answer in found]
        scores = {
            **predicting.score(found, labels, map(gold_trees, pairs)),
            "subformulas": measures.subformulas_found(formulas, forest) if forest else None,
            "by_operators": measures.accuracy_by_operators(examples, answers),
            "fingerprint": data.fingerprint(examples),
        }
        return scores, forest


def gold_trees(pair: Pair) -> list[list[int]]:
    return list(map(gold_order, pair))


def make_frame(config: ConfigDict) -> Frame:
    scale, head = config.embedding_scale, config.head
    return Frame(len(TOKENS), len(RELATIONS), scale, texts=2, head_width=head.width)


def open_model(stored: StoredModel, overrides: Mapping[str, str]) -> LogicModel:
    config = SCHEMA.after_training(stored.config, overrides)
    classifier = make_classifier(config, make_frame(config))
    predictor = predicting.Predictor(classifier, stored.params, config.eval_batch_size)
    return LogicModel(predictor, config)


def weight_shapes(stored: StoredModel) -> Any:
    return jax.eval_shape(open_model(stored, {}).predictor.classifier.init, jax.random.key(0))


def _read_pair(texts: Any) -> Pair:
    if isinstance(texts, str) or not isinstance(texts, Collection) or len(texts) != 2:
        raise ValueError(f"expected two formulas, not {texts!r:.40}")
    return [read_contingent(as_text(text)) for text in texts]
