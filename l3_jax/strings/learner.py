"""A trained model, addressed in text: it describes examples and follows descriptions."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.batching import Batching, round_up
from l3_jax.hypotheses import Hypotheses
from l3_jax.strings.foreign import restore_foreign, without_foreign
from l3_jax.strings.methods import Method, SearchSettings
from l3_jax.strings.tasks import Pair, Pairs
from l3_jax.strings.vocabulary import Vocabulary, pad_rows

# The smallest padded sizes. Most tasks fit them, and so share one compiled program.
_EXAMPLES, _WORDS, _WORD_LENGTH, _DESCRIPTION_LENGTH = 5, 8, 16, 32


class Candidate(NamedTuple):
    description: str
    score: float
    log_prob: float


@functools.partial(jax.jit, static_argnums=(0, 1))
def _search(
    method: Method, settings: SearchSettings, params: PyTree, key: Array, batch: tuple[Pairs, Array]
) -> Hypotheses:
    def one_task(examples: Pairs, number: Array) -> Hypotheses:
        return method.search(params, examples, jax.random.fold_in(key, number), settings)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _follow(method: Method, params: PyTree, batch: tuple[Array, Array]) -> Array:
    def one_task(description: Array, words: Array) -> Array:
        return method.edit(params, method.concept_of_description(params, description), words)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _imitate(method: Method, params: PyTree, batch: tuple[Pairs, Array]) -> Array:
    def one_task(examples: Pairs, words: Array) -> Array:
        return method.edit(params, method.concept_of_examples(params, examples), words)

    return jax.vmap(one_task)(*batch)


@dataclasses.dataclass(frozen=True)
class Learner:
    """Each function takes one entry for each of any number of tasks."""

    method: Method
    params: PyTree
    vocabulary: Vocabulary
    settings: SearchSettings
    batching: Batching = dataclasses.field(default_factory=Batching)

    def describe(
        self, examples: Sequence[Sequence[Pair]], seed: int, first_number: int = 0
    ) -> list[list[Candidate]]:
        """Each task's distinct descriptions, best first, drawn by the seed and its number."""
        items = [
            (self._encode_examples(pairs), np.int32(number))
            for number, pairs in enumerate(examples, first_number)
        ]
        key = jax.random.key(seed)
        search = functools.partial(_search, self.method, self.settings, self.params, key)
        return [self._candidates(found) for found in self.batching.map(search, items)]

    def follow(
        self, descriptions: Sequence[str], words: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Edits words as their description says. It never sees an example."""
        encoded = [self.vocabulary.encode_description(text) for text in descriptions]
        padded = [pad_rows([ids], round_up(len(ids), _DESCRIPTION_LENGTH))[0] for ids in encoded]
        return self._edit(_follow, padded, words)

    def imitate(
        self, examples: Sequence[Sequence[Pair]], words: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Edits words as a baseline does: straight from the examples."""
        if self.method.name == "identity":
            return [list(own) for own in words]
        return self._edit(_imitate, [self._encode_examples(pairs) for pairs in examples], words)

    def _edit(
        self,
        function: Callable[..., Array],
        concepts: Sequence[Any],
        words: Sequence[Sequence[str]],
    ) -> list[list[str]]:
        items = [
            (concept, self._encode_words(own[start : start + _WORDS]))
            for concept, own in zip(concepts, words, strict=True)
            for start in range(0, len(own), _WORDS)
        ]
        chunks = iter(
            self.batching.map(functools.partial(function, self.method, self.params), items)
        )
        results = []
        for own in words:
            rows = [row for _ in range(0, len(own), _WORDS) for row in next(chunks).tolist()]
            results.append([self._decode(word, row) for word, row in zip(own, rows, strict=False)])
        return results

    def _visible(self, word: str) -> str:
        if self.method.model.copies_foreign_characters:
            return word
        return without_foreign(word, self.vocabulary.letter_ids)

    def _decode(self, word: str, ids: Sequence[int]) -> str:
        edited = self.vocabulary.decode_word(ids)
        if self._visible(word) == word:
            return edited
        return restore_foreign(word, edited, self.vocabulary.letter_ids)

    def _encode_words(self, words: Sequence[str]) -> np.ndarray:
        rows = [self.vocabulary.encode_word(self._visible(word)) for word in words]
        return pad_rows(rows, round_up(max(map(len, rows)), _WORD_LENGTH), _WORDS)

    def _encode_examples(self, pairs: Sequence[Pair]) -> Pairs:
        pairs = [(self._visible(word), self._visible(output)) for word, output in pairs]
        width = round_up(
            max(max(len(word), (len(output) + 1) // 2) for word, output in pairs), _WORD_LENGTH
        )
        return self.vocabulary.encode_pairs(
            pairs, width, 2 * width, round_up(len(pairs), _EXAMPLES)
        )

    def _candidates(self, found: Hypotheses) -> list[Candidate]:
        distinct: dict[str, Candidate] = {}
        for ids, score, log_prob in zip(*(field.tolist() for field in found), strict=True):
            text = self.vocabulary.decode_description(ids)
            distinct.setdefault(text, Candidate(text, score, log_prob))
        return list(distinct.values())
