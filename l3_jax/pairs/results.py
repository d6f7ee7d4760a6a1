"""What a learner finds in a user's examples."""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax import display
from l3_jax.pairs.tasks import Pair


class Alternative(NamedTuple):
    """Holds a description that ranked lower, and how many examples it reproduces."""

    description: str
    fitted: int


class Inference(NamedTuple):
    """Holds what `infer` found.

    Attributes:
      description: the rule in words, or None from a baseline, which uses no language.
      outputs: one for each input. They are empty if something is `unwritten`.
      fitted: how many examples the description reproduces.
      example_outputs: what it makes of each example's input.
      alternatives: up to three next best descriptions, each with its own `fitted`.
      unknown_words: those of a given description, or of suggestions, that the model does not know.
      unwritten: letters that a given description spells, and that the model failed to write.
        Only strings have any.
      examples: the pairs that were given.
      inputs: those that were given.
    """

    description: str | None
    outputs: list[str]
    fitted: int
    example_outputs: list[str]
    alternatives: list[Alternative]
    unknown_words: list[str]
    unwritten: Sequence[str] = ()
    examples: Sequence[Pair] = ()
    inputs: Sequence[str] = ()

    def _repr_html_(self) -> str:
        given, wanted = ([pair[side] for pair in self.examples] for side in (0, 1))
        header = "Input", "Output", "Predicted"
        return display.result(
            self.description,
            display.table("Examples", header, given, wanted, self.example_outputs),
            display.table("Predictions", ("Input", "Predicted"), self.inputs, self.outputs),
            display.alternatives_table(self.alternatives, len(self.examples)),
        )
