"""A grammar model's scores and trees, for `eval` and `parse`."""

from collections.abc import Sequence

from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.grammar import teaching
from launch.tasks.grammar.flags import GrammarEvalFlags
from launch.tasks.grammar.model import open_model
from launch.tasks.text import answers, treebank
from launch.tasks.text.flags import TextParseFlags
from launch.tasks.trees.comparison import Evaluation
from launch.training.task import Output
from tree_jax.analysis import Forest
from tree_jax.tasks.text.grammar import Bracketed


def evaluate(stored: StoredModel, flags: GrammarEvalFlags) -> Evaluation:
    """Scores the trees against a treebank's."""
    if not flags.data:
        raise UserError("give --data: a treebank, whose trees the model's are scored against")
    heads = stored.vocabulary.get("heads", ())
    if flags.teacher and not heads:
        raise UserError(f"{stored.name} learned from a treebank, so it has no --teacher")
    model = open_model(stored.with_overrides(flags.overrides)).with_beam(flags.beam)
    treebanks = treebank.treebanks_in(flags.data, model.config)
    if not treebanks:
        raise UserError(
            f"{flags.data} is no treebank, and this model has only trees to score. "
            "`parse --file` gives those of raw text"
        )

    def find_trees(sentences: Sequence[Bracketed]) -> Forest:
        if not (flags.teacher and model.encoder):
            return treebank.trees_over_words(model, sentences)
        taught = teaching.taught(sentences, model.encoder, stored.config.teacher, heads)
        return [sentence.order for sentence in taught]

    scored = treebank.score_trees(stored, flags, treebanks, find_trees)
    return scored._replace(scores={**scored.scores, "teacher": flags.teacher})


def parse(stored: StoredModel, flags: TextParseFlags) -> Output:
    """Of sentences in quotes, or of a file."""
    return answers.parse(stored, flags, open_model)
