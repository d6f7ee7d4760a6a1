"""Logical inference as a formal language."""

from collections.abc import Sequence

from ml_collections import ConfigDict

from launch.tasks.logic import files
from launch.tasks.trees.formal import Language
from launch.training.experiment import Scores
from tree_jax import Frame
from tree_jax.analysis import Forest
from tree_jax.tasks.logic import RELATIONS, TOKENS, Example, measures
from tree_jax.tasks.logic.formulas import gold_order, read_contingent, words


def _make_frame(config: ConfigDict) -> Frame:
    scale, head = config.embedding_scale, config.head
    return Frame(len(TOKENS), len(RELATIONS), scale, texts=2, head_width=head.width)


def _measure(examples: Sequence[Example], answers: Sequence[int], forest: Forest) -> Scores:
    formulas = (tokens for pair, _ in examples for tokens in pair)
    return {
        "subformulas": measures.subformulas_found(formulas, forest) if forest else None,
        "by_operators": measures.accuracy_by_operators(examples, answers),
    }


LANGUAGE = Language[Example](
    columns=files.SIDES,
    classes=RELATIONS,
    usage='two formulas in quotes, such as "( a ( and b ) )" "a"',
    read=lambda texts: files.read_pair(texts, read_contingent),
    read_file=files.read_for_parsing,
    words=words,
    gold_order=gold_order,
    texts_of=lambda example: example.formulas,
    make_frame=_make_frame,
    measures=_measure,
)
open_model = LANGUAGE.open_model
named_rows = LANGUAGE.named_rows
