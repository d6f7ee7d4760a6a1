"""ListOps as a formal language."""

from collections.abc import Sequence

from launch.tasks.listops.files import read_for_parsing
from launch.tasks.trees.formal import Language
from launch.training.experiment import Scores
from tree_jax import Frame
from tree_jax.analysis import Forest
from tree_jax.curriculum import Window
from tree_jax.tasks.listops import Example, measures
from tree_jax.tasks.listops.expressions import CLASSES, TOKENS, gold_order, read_expression, words


def measure(
    examples: Sequence[Example],
    answers: Sequence[int],
    forest: Forest,
    windows: Sequence[Window] = measures.LENGTH_WINDOWS,
) -> Scores:
    """The operators' spans that the trees have, and accuracy by operator and by length."""
    spans = measures.operator_spans_found(examples, forest) if forest else None
    return {"operator_spans": spans, **measures.accuracy_by_group(examples, answers, windows)}


LANGUAGE = Language[Example](
    columns=("expression",),
    classes=range(CLASSES),
    usage='an expression in quotes, such as "[MAX 1 [MIN 2 3 ] 9 ]"',
    read=lambda texts: tuple(map(read_expression, texts)),
    read_file=read_for_parsing,
    words=words,
    gold_order=gold_order,
    texts_of=lambda example: (example.tokens,),
    make_frame=lambda config: Frame(len(TOKENS), CLASSES, config.embedding_scale),
    measures=measure,
)
open_model = LANGUAGE.open_model
named_rows = LANGUAGE.named_rows
