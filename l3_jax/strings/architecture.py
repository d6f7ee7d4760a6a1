"""What a string model has beyond any domain's, whatever its architecture."""

from typing import ClassVar

from jaxtyping import Array, Bool

from l3_jax.domain import Concept, DomainModel
from l3_jax.recurrent import PAD
from l3_jax.strings.tasks import Pairs


class Architecture(DomainModel):
    """Models string edits. Its examples are `Pairs`, and it predicts greedily."""

    num_letters: int  # the ids below this are special tokens and letters
    num_tokens: int

    copies_foreign_characters: ClassVar[bool] = False

    def present(self, examples: Pairs) -> Bool[Array, " pairs"]:
        """Marks the pairs that have an input."""
        return examples.inputs[:, 0] != PAD

    def judge(self, concept: Concept, pairs: Pairs) -> tuple[Array, Bool[Array, " pairs"]]:
        """Gives `log_likelihood`, perhaps with no gradient, and whether `predict` is right."""
        raise NotImplementedError
