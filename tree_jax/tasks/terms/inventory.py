"""The words, labels and copies that a model knows, and their numbers."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tree_jax.tasks.terms.alignment import NO_COPY, Analysed, Attachment, Copy, Graph
from tree_jax.tasks.terms.composer import CONTENT, Roles, Sentence, TermComposer
from tree_jax.tasks.terms.notation import ROOT


@dataclasses.dataclass(frozen=True)
class Inventory:
    """What training pairs show of a language and its terms. JSON can hold its fields.

    Attributes:
      lexicon: each word's symbol, or "" for a function word.
      prefixes: of symbols, such as "*", and the empty one.
      copies: for each label, the copies that its argument has been seen to take.
    """

    lexicon: Mapping[str, str]
    prefixes: Sequence[str]
    copies: Mapping[str, Sequence[Sequence[str]]]

    @classmethod
    def of_sentences(cls, lexicon: Mapping[str, str], sentences: Sequence[Analysed]) -> "Inventory":
        """Collects what the sentences' graphs have."""
        seen = {attachment for _, graph in sentences for attachment in graph.values()}
        labels = sorted({attachment.label for attachment in seen} - {""})
        copies = {
            label: sorted({NO_COPY, *(each.copy for each in seen if each.label == label)})
            for label in labels
        }
        return cls(lexicon, sorted({attachment.prefix for attachment in seen}), copies)

    def composer(self, width: int) -> TermComposer:
        """Makes the layer, with as many outputs as this inventory needs."""
        allowed = tuple(
            tuple(list(kind) in map(list, self.copies[label]) for kind in self._kinds)
            for label in self._labels
        )
        sizes = len(self._symbol_ids), len(self._mark_ids), len(self.prefixes)
        return TermComposer(*sizes, allowed, width)

    def knows(self, word: str) -> bool:
        """Whether training had it, as it is or in lower case."""
        return word in self.lexicon or word.lower() in self.lexicon

    def symbols_of(self, words: Sequence[str]) -> list[str]:
        """An unknown word stands for itself, so that it is never dropped."""
        return [self.lexicon.get(word, self.lexicon.get(word.lower(), word)) for word in words]

    def encode(self, words: Sequence[str], size: int) -> Sentence:
        """Pads to `size` words."""
        arrays = np.stack([np.zeros(size, np.int32), np.full(size, CONTENT, np.int32)])
        for index, (word, symbol) in enumerate(zip(words, self.symbols_of(words), strict=True)):
            if symbol:
                arrays[0, index] = self._symbol_ids.get(symbol, 0)
            else:
                arrays[1, index] = self._mark_ids[word.lower()]
        fields: Any = *arrays, np.int32(len(words))
        return Sentence(*fields)

    def roles_of(self, graph: Graph, size: int) -> Roles:
        """Pads to `size` words."""
        arrays = np.zeros((len(Roles._fields), size), np.int32)
        arrays[0] = ROOT
        for word, (head, label, prefix, copy) in graph.items():
            label_id = self._labels.index(label) if label else 0
            arrays[:, word] = head, label_id, self.prefixes.index(prefix), self._kinds.index(copy)
        return Roles(*arrays)

    def graph_of(self, words: Sequence[str], roles: Roles) -> Graph:
        """Undoes `roles_of`."""
        by_word = zip(self.symbols_of(words), *(field.tolist() for field in roles), strict=False)
        return {
            word: Attachment(
                head,
                "" if head == ROOT else self._labels[label],
                self.prefixes[prefix],
                self._kinds[copy],
            )
            for word, (symbol, head, label, prefix, copy) in enumerate(by_word)
            if symbol
        }

    @functools.cached_property
    def _symbol_ids(self) -> dict[str, int]:
        return {symbol: n for n, symbol in enumerate(sorted({"", *self.lexicon.values()}))}

    @functools.cached_property
    def _mark_ids(self) -> dict[str, int]:
        words = {word.lower() for word, symbol in self.lexicon.items() if not symbol}
        return {word: n for n, word in enumerate(sorted(words))}

    @functools.cached_property
    def _labels(self) -> list[str]:
        return sorted(self.copies)

    @functools.cached_property
    def _kinds(self) -> list[Copy]:
        return sorted({(label, source) for seen in self.copies.values() for label, source in seen})
