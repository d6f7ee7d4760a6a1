"""The flags of `eval` on a model of natural language, which may be scored on a treebank."""

from launch.settings.flags import flag, flag_set
from launch.tasks.trees.flags import EvalFlags


@flag_set
class TreebankFlags(EvalFlags):
    punctuation: bool = flag(
        "let the model see a treebank's punctuation, which is still not scored",
        default=False,
        action="store_true",
    )
