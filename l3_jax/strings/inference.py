"""Working out one rule from a user's examples, and applying it to their words."""

from collections.abc import Sequence

from l3_jax.pairs.results import Inference
from l3_jax.pairs.tasks import Pair
from l3_jax.strings.learner import Learner


def infer(
    learner: Learner,
    examples: Sequence[Pair],
    words: Sequence[str] = (),
    *,
    description: str | None = None,
    seed: int = 0,
    suggestions: Sequence[str] = (),
) -> Inference:
    """Searches for a description of the examples, or takes the one given, and edits the words.

    Descriptions are ranked by the examples that they reproduce, and then by likelihood.

    Args:
      learner: a strings model, from `launch.load_model`.
      examples: up to 20 (input, output) pairs, and at least one unless a description is given.
      words: the inputs to edit, each of 1 to 64 characters.
      description: if given, it is followed and nothing is searched.
      seed: fixes the search's draws.
      suggestions: descriptions to rank beside those that the model draws.

    Returns:
      The best description, the edited words, and how well the examples are reproduced.

    Raises:
      ValueError: before any compilation, for input that the model cannot take.
    """
    return learner.infer(
        examples, words, description=description, seed=seed, suggestions=suggestions
    )
