"""A trained string model, addressed in text."""

import dataclasses
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from l3_jax.pairs.learner import INPUTS_AT_ONCE, PairLearner, padded
from l3_jax.pairs.results import Inference
from l3_jax.pairs.tasks import Pair
from l3_jax.strings import tasks
from l3_jax.strings.faithfulness import unwritten_letters
from l3_jax.strings.foreign import restore_foreign, without_foreign
from l3_jax.strings.methods import Method
from l3_jax.strings.tasks import MAX_DESCRIPTION_LENGTH, Pairs
from l3_jax.strings.vocabulary import Vocabulary, pad_rows
from l3_jax.words import check_wording

# The smallest padded sizes. Most tasks fit them, and so share one compiled program.
_EXAMPLES, _WORD_LENGTH, _DESCRIPTION_LENGTH = 5, 16, 32
_SHORTLIST = 4
_QUOTED = re.compile(r"""(?<!\w)["'“‘`](\w+)["'”’`](?!\w)""")


@dataclasses.dataclass(frozen=True, repr=False)
class Learner(PairLearner[Method, Vocabulary]):
    """Edits words."""

    most_examples: ClassVar[int] = tasks.MAX_EXAMPLES

    def infer(
        self,
        examples: Sequence[Pair],
        inputs: Sequence[str] = (),
        *,
        description: str | None = None,
        seed: int = 0,
        suggestions: Sequence[str] = (),
    ) -> Inference:
        """As `l3_jax.strings.infer`."""
        check_wording(self.method.name, description, suggestions)
        examples = [(_composed(word), _composed(output)) for word, output in examples]
        words = list(map(_composed, inputs))
        told = None if description is None else read_wording(description, self.vocabulary)
        offered = [read_wording(text, self.vocabulary) for text in suggestions]
        found = super().infer(examples, words, description=told, seed=seed, suggestions=offered)
        edits = list(zip(words, found.outputs, strict=True))
        unwritten = [] if told is None else unwritten_letters(told, edits)
        outputs = [""] * len(words) if unwritten else found.outputs
        return found._replace(outputs=outputs, unwritten=unwritten)

    def imitate(
        self, examples: Sequence[Sequence[Pair]], inputs: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """The baseline `identity` changes no word."""
        if self.method.name == "identity":
            return [list(of_task) for of_task in inputs]
        return super().imitate(examples, inputs)

    def wordings_of(self, task: tasks.Task) -> Sequence[str]:
        """In English, or as regular expressions."""
        return task.annotations(self.vocabulary.language)

    def check_pair(self, given: str, output: str = "") -> None:
        """Refuses an empty input, and a word that is too long."""
        tasks.check_pair(given, output)

    def unknown_words(self, description: str) -> list[str]:
        """A letter counts as a word."""
        tokens = self.vocabulary.tokenize(description)
        return [token for token in tokens if token not in self.vocabulary.token_ids]

    def _shortlist(self, examples: Sequence[Pair], seed: int, suggestions: list[str]) -> list[str]:
        """The search itself can put fit first, so only the best few need to be tried."""
        (found,) = self.with_search(fit_first=True).describe([examples], seed, 0, suggestions)
        return [candidate.description for candidate in found[:_SHORTLIST]]

    def _visible(self, word: str) -> str:
        if self.method.model.copies_foreign_characters:
            return word
        return without_foreign(word, self.vocabulary.letter_ids)

    def _decode_outputs(self, inputs: Sequence[str], predicted: Any) -> list[str]:
        return list(map(self._decode, inputs, predicted.tolist()))

    def _decode(self, word: str, ids: Sequence[int]) -> str:
        edited = self.vocabulary.decode_word(ids)
        if self._visible(word) == word:
            return edited
        return restore_foreign(word, edited, self.vocabulary.letter_ids)

    def _encode_descriptions(self, texts: Sequence[str]) -> np.ndarray:
        rows = [self.vocabulary.encode_description(text) for text in texts]
        return pad_rows(rows, padded(max(map(len, rows)), _DESCRIPTION_LENGTH))

    def _decode_description(self, tokens: Sequence[int]) -> str:
        return self.vocabulary.decode_description(tokens)

    def _encode_inputs(self, texts: Sequence[str]) -> np.ndarray:
        rows = [self.vocabulary.encode_word(self._visible(word)) for word in texts]
        return pad_rows(rows, padded(max(map(len, rows)), _WORD_LENGTH), INPUTS_AT_ONCE)

    def _encode_examples(self, pairs: Sequence[Pair]) -> Pairs:
        pairs = [(self._visible(word), self._visible(output)) for word, output in pairs]
        longest = max(max(len(word), (len(output) + 1) // 2) for word, output in pairs)
        width, height = padded(longest, _WORD_LENGTH), padded(len(pairs), _EXAMPLES)
        return self.vocabulary.encode_pairs(pairs, width, 2 * width, height)


def read_wording(description: str, vocabulary: Vocabulary) -> str:
    """Rewrites a user's description as the model will read it, and checks its length.

    Training descriptions name letters one by one, so "xy" in quotes becomes x y. They need
    no full stop.
    """
    description = _composed(description)
    if vocabulary.language != "regex":
        description = _QUOTED.sub(lambda quoted: " ".join(quoted[1]), description)
        description = re.sub(r"(?<=\w)\.\s*$", "", description)
    size, limit = len(vocabulary.tokenize(description)), MAX_DESCRIPTION_LENGTH
    if not 0 < size <= limit:
        raise ValueError(f"the description has {size} words; it takes 1 to {limit}")
    return description


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
