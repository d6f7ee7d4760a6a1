"""The flags of `eval` and `parse` on a model of natural language."""

from launch.settings.flags import flag, flag_set
from launch.tasks.trees.flags import EvalFlags, ParseFlags


@flag_set
class TreebankFlags(EvalFlags):
    punctuation: bool = flag(
        "let the model see a treebank's punctuation, which is still not scored",
        default=False,
        action="store_true",
    )


@flag_set
class TextParseFlags(ParseFlags):
    tokenised: bool = flag(
        "keep the input's own tokens, which spaces separate", default=False, action="store_true"
    )
