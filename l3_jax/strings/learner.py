"""A trained model, addressed in text: it describes examples and follows descriptions."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.hypotheses import Hypotheses
from l3_jax.learners import Trained
from l3_jax.strings.foreign import restore_foreign, without_foreign
from l3_jax.strings.methods import Method
from l3_jax.strings.tasks import Pair, Pairs
from l3_jax.strings.vocabulary import Vocabulary, pad_rows

# The smallest padded sizes. Most tasks fit them, and so share one compiled program.
_EXAMPLES, _WORDS, _WORD_LENGTH, _DESCRIPTION_LENGTH = 5, 8, 16, 32


class Candidate(NamedTuple):
    """Holds a description that the search ranked, with its score and its log q."""

    description: str
    score: float
    log_prob: float


@functools.partial(jax.jit, static_argnums=0)
def _search(method: Method, params: PyTree, key: Array, batch: tuple[Any, ...]) -> Hypotheses:
    def one_task(examples: Pairs, number: Array, suggestions: Array | None) -> Hypotheses:
        return method.search(params, examples, jax.random.fold_in(key, number), suggestions)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _follow(method: Method, params: PyTree, batch: tuple[Array, Array]) -> Array:
    def one_task(description: Array, words: Array) -> Array:
        model = method.bind(params)
        return model.edit(model.concept_of_description(description), words)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _imitate(method: Method, params: PyTree, batch: tuple[Pairs, Array]) -> Array:
    def one_task(examples: Pairs, words: Array) -> Array:
        concept, _ = method.learn_concept(params, examples, key=jax.random.key(0))  # draws nothing
        return method.bind(params).edit(concept, words)

    return jax.vmap(one_task)(*batch)


@dataclasses.dataclass(frozen=True)
class Learner(Trained[Method, Vocabulary]):
    """Runs a trained model on text. Each function takes one entry for each of several tasks."""

    def describe(
        self,
        examples: Sequence[Sequence[Pair]],
        seed: int,
        first_number: int = 0,
        suggestions: Sequence[str] = (),
    ) -> list[list[Candidate]]:
        """Lists each task's distinct descriptions, best first, drawn by the seed and its number.

        The suggestions are ranked with every task's, and keep their wording.
        """
        suggested = self._encode_descriptions(suggestions) if suggestions else None
        items = [
            (self._encode_examples(pairs), np.int32(number), suggested)
            for number, pairs in enumerate(examples, first_number)
        ]
        search = functools.partial(
            self.batching.bind(_search, self.method), self.params, jax.random.key(seed)
        )
        searched = self.batching.at_most(len(items)).map(search, items)
        return [self._candidates(found, suggestions) for found in searched]

    def follow(
        self, descriptions: Sequence[str], words: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Edits words as their description says. It never sees an example."""
        encoded = [self._encode_descriptions([text])[0] for text in descriptions]
        return self._edit(_follow, encoded, words)

    def imitate(
        self, examples: Sequence[Sequence[Pair]], words: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Edits words as a baseline does: straight from the examples."""
        if self.method.name == "identity":
            return [list(of_task) for of_task in words]
        return self._edit(_imitate, [self._encode_examples(pairs) for pairs in examples], words)

    def _edit(
        self, edit: Callable[..., Array], guides: Sequence[Any], words: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Edits each task's words, a few at a time, by its guide: a description or examples."""
        chunks = [
            (task, guide, of_task[start : start + _WORDS])
            for task, (guide, of_task) in enumerate(zip(guides, words, strict=True))
            for start in range(0, len(of_task), _WORDS)
        ]
        items = [(guide, self._encode_words(chunk)) for _, guide, chunk in chunks]
        edit_batch = functools.partial(self.batching.bind(edit, self.method), self.params)
        edited = self.batching.at_most(len(items)).map(edit_batch, items)
        results: list[list[str]] = [[] for _ in words]
        for (task, _, chunk), rows in zip(chunks, edited, strict=True):
            results[task].extend(map(self._decode, chunk, rows.tolist()))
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

    def _encode_descriptions(self, texts: Sequence[str]) -> np.ndarray:
        rows = [self.vocabulary.encode_description(text) for text in texts]
        return pad_rows(rows, _padded(max(map(len, rows)), _DESCRIPTION_LENGTH))

    def _encode_words(self, words: Sequence[str]) -> np.ndarray:
        rows = [self.vocabulary.encode_word(self._visible(word)) for word in words]
        return pad_rows(rows, _padded(max(map(len, rows)), _WORD_LENGTH), _WORDS)

    def _encode_examples(self, pairs: Sequence[Pair]) -> Pairs:
        pairs = [(self._visible(word), self._visible(output)) for word, output in pairs]
        longest = max(max(len(word), (len(output) + 1) // 2) for word, output in pairs)
        width, height = _padded(longest, _WORD_LENGTH), _padded(len(pairs), _EXAMPLES)
        return self.vocabulary.encode_pairs(pairs, width, 2 * width, height)

    def _candidates(self, found: Hypotheses, suggestions: Sequence[str]) -> list[Candidate]:
        encode, decode = self.vocabulary.encode_description, self.vocabulary.decode_description
        wordings = {decode(encode(text)): text for text in suggestions}
        distinct: dict[str, Candidate] = {}
        for ids, score, log_prob in zip(*(field.tolist() for field in found), strict=True):
            text = decode(ids)
            distinct.setdefault(text, Candidate(wordings.get(text, text), score, log_prob))
        return list(distinct.values())


def _padded(size: int, smallest: int) -> int:
    """Doubles `smallest` until it holds `size`, so that few shapes are compiled."""
    return smallest if size <= smallest else _padded(size, 2 * smallest)
