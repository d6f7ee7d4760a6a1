"""The words, labels and copies that a model knows, and their numbers."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tree_jax.tasks.terms.composer import Roles, TermComposer
from tree_jax.tasks.terms.graphs import NO_COPY, Analysed, Attachment, Copy, Word, term_of
from tree_jax.tasks.terms.notation import ROOT, Term, places_in
from tree_jax.tasks.terms.tagger import NO_SENSE, NO_SYMBOL, Words


@dataclasses.dataclass(frozen=True)
class Inventory:
    """What training pairs show of a language and its terms. JSON can hold its fields.

    Attributes:
      lexicon: the symbols that each word can stand for, with "" if it can be a function word.
      prefixes: of symbols, such as "*", and the empty one.
      copies: for each label, the copies that its argument has been seen to take.
      arities: how many unlabelled arguments each symbol has been seen with. It is empty if all
        arguments have labels.
    """

    lexicon: Mapping[str, Sequence[str]]
    prefixes: Sequence[str]
    copies: Mapping[str, Sequence[Sequence[str]]]
    arities: Mapping[str, Sequence[int]]

    @classmethod
    def of(cls, words: Iterable[Word], sentences: Sequence[Analysed]) -> "Inventory":
        """Collects the words' symbols, and what the sentences' graphs have."""
        lexicon: dict[str, list[str]] = {}
        for text, symbol in sorted(set(words)):
            lexicon.setdefault(text, []).append(symbol)
        seen = {attachment for _, graph in sentences for attachment in graph.values()}
        labels = sorted({attachment.label for attachment in seen} - {""})
        copies = {
            label: sorted({NO_COPY, *(each.copy for each in seen if each.label == label)})
            for label in labels
        }
        arities: dict[str, list[int]] = {}
        terms = map(term_of, sentences) if "#1" in labels else ()
        for symbol, count in sorted({each for term in terms for each in _arities_in(term)}):
            arities.setdefault(symbol, []).append(count)
        return cls(lexicon, sorted({attachment.prefix for attachment in seen}), copies, arities)

    def allows(self, term: Term) -> bool:
        """Whether each symbol has its places filled, once each, as it had in training."""
        return not self.arities or all(
            count in self.arities.get(symbol, range(len(term)))
            for symbol, count in _arities_in(term)
        )

    def composer(self, width: int) -> TermComposer:
        """Makes the layer, with as many outputs as this inventory needs."""
        allowed = tuple(
            tuple(list(kind) in map(list, self.copies[label]) for kind in self._kinds)
            for label in self._labels
        )
        sizes = len(self._symbol_ids), len(self._mark_ids), len(self.prefixes)
        return TermComposer(*sizes, allowed, width)

    def entry_for(self, word: str) -> str | None:
        """The word as training had it: as it is, or else in lower case or with a capital."""
        if word in self.lexicon:
            return word
        return next(filter(self.lexicon.__contains__, (word.lower(), word.capitalize())), None)

    def encode(self, sentences: Sequence[Sequence[str]], size: int) -> Words:
        """Pads each sentence to `size` words."""
        ids = np.zeros((len(sentences), size), np.int32)
        for row, words in zip(ids, sentences, strict=True):
            row[: len(words)] = [self._word_ids[self.entry_for(word)] for word in words]
        senses, marks = self._tables
        fields: Any = ids, senses[ids], marks[ids], np.array([*map(len, sentences)], np.int32)
        return Words(*fields)

    def truth_of(self, sentences: Sequence[Analysed], size: int) -> tuple[Any, Roles]:
        """Each word's choice among its senses, and its role."""
        arrays: Any = np.zeros((1 + len(Roles._fields), len(sentences), size), np.int32)
        arrays[1] = ROOT
        for row, (words, graph) in enumerate(sentences):
            arrays[0, row, : len(words)] = [self.lexicon[text].index(of) for text, of in words]
            for word, (head, label, prefix, copy) in graph.items():
                label_id = self._labels.index(label) if label else 0
                role = head, label_id, self.prefixes.index(prefix), self._kinds.index(copy)
                arrays[1:, row, word] = role
        return arrays[0], Roles(*arrays[1:])

    def analysed(self, texts: Sequence[str], choices: Any, roles: Roles) -> Analysed:
        """Undoes `truth_of` for one sentence. An unknown word stands for itself."""
        words, graph = [], {}
        by_word = zip(texts, *(field.tolist() for field in (choices, *roles)), strict=False)
        for index, (text, choice, head, label, prefix, copy) in enumerate(by_word):
            entry = self.entry_for(text)
            words.append(Word(text, self.lexicon[entry][choice] if entry else text))
            if words[-1].symbol:
                name = "" if head == ROOT else self._labels[label]
                graph[index] = Attachment(head, name, self.prefixes[prefix], self._kinds[copy])
        return Analysed(words, graph)

    @functools.cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's senses and mark, after those of an unknown word."""
        entries = sorted(self.lexicon.items())
        senses = np.full((1 + len(entries), max(len(of) for _, of in entries)), NO_SENSE, np.int32)
        senses[0, 0] = 0
        for row, (_, symbols) in zip(senses[1:], entries, strict=True):
            row[: len(symbols)] = [self._symbol_ids[symbol] or NO_SYMBOL for symbol in symbols]
        marks = [0, *(self._mark_ids.get(word.lower(), 0) for word, _ in entries)]
        return senses, np.array(marks, np.int32)

    @functools.cached_property
    def _word_ids(self) -> dict[str | None, int]:
        return {word: n for n, word in enumerate([None, *sorted(self.lexicon)])}

    @functools.cached_property
    def _symbol_ids(self) -> dict[str, int]:
        return {symbol: n for n, symbol in enumerate(sorted({""}.union(*self.lexicon.values())))}

    @functools.cached_property
    def _mark_ids(self) -> dict[str, int]:
        words = {word.lower() for word, symbols in self.lexicon.items() if "" in symbols}
        return {word: n for n, word in enumerate(sorted(words))}

    @functools.cached_property
    def _labels(self) -> list[str]:
        return sorted(self.copies)

    @functools.cached_property
    def _kinds(self) -> list[Copy]:
        return sorted({(label, source) for seen in self.copies.values() for label, source in seen})


def _arities_in(term: Term) -> Iterator[tuple[str, int]]:
    """Each node's symbol and number of places, or -1 if a place is empty or taken twice."""
    for node, places in zip(term, places_in(term), strict=True):
        yield node.symbol, len(places) if places == [*range(1, len(places) + 1)] else -1
