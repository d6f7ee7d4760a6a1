"""A model of photographs, and how it learns concepts from pictures that are encoded already."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Sequence
from typing import Any

import jax
import numpy as np
from jaxtyping import Float

from l3_jax import display
from l3_jax.photos import evidence
from l3_jax.photos.evidence import Concepts, Weights
from l3_jax.photos.naming import best_terms, neighbourhoods, oddness
from l3_jax.photos.vocabulary import SEPARATOR, Space, blend, terms_of

Vectors = Float[np.ndarray, "count width"]
_SHORTLIST = 48  # of the best terms, from which an everyday one may be moved to the front


@dataclasses.dataclass(frozen=True)
class Learner:
    """Holds a vocabulary, the weights of the evidence, and SigLIP's two towers.

    Attributes:
      method: "l3", "meta" or "both".
      terms: how many terms a search puts in a description.
      words: the vocabulary's terms.
      space: their vectors.
      weights: of the signals.
      encode_pictures: gives pictures' vectors, with NaN for one that cannot be read.
      encode_terms: gives the vectors of terms that the vocabulary lacks.
      rarity_of: estimates minus the logarithm of a term's frequency. With it, a search prefers
        everyday words.
      kinds_of: gives the terms for kinds of what a broad word names, as "poodle" for "a dog".
    """

    method: str
    terms: int
    words: Sequence[str]
    space: Space
    weights: Weights
    encode_pictures: Callable[[Sequence[Any]], Vectors]
    encode_terms: Callable[[Sequence[str]], Vectors]
    rarity_of: Callable[[str], float] | None = None
    kinds_of: Callable[[str], Collection[str]] = lambda term: ()

    def __repr__(self) -> str:
        kind = f"photos model, method {self.method}, {len(self.words):,} terms"
        return display.model_summary(kind, self.params, "l3_jax.photos.infer")

    @property
    def params(self) -> Weights:
        """What training learned. SigLIP's towers and the terms' vectors are frozen."""
        return self.weights

    @functools.cached_property
    def _known(self) -> dict[str, np.ndarray]:
        return dict(zip(self.words, self.space.vectors, strict=True))

    @functools.cached_property
    def _neighbourhoods(self) -> dict[int, np.ndarray]:
        """By the terms' numbers. Each is added when it is first needed."""
        return {}

    @functools.cached_property
    def _space_on_device(self) -> Space:
        return jax.device_put(self.space)

    def vectors_of(self, terms: Sequence[str]) -> Vectors:
        """Looks terms up, and encodes only those that are new."""
        new = [term for term in dict.fromkeys(terms) if term not in self._known]
        encoded = dict(zip(new, self.encode_terms(new), strict=True)) if new else {}
        return np.stack([encoded[term] if term in encoded else self._known[term] for term in terms])

    def describe(self, examples: Sequence[Vectors], candidates: Sequence[str] = ()) -> list[str]:
        """Searches for a description of each class's examples, among the words and `candidates`."""
        offered = (term for candidate in candidates for term in terms_of(candidate))
        added = [term for term in dict.fromkeys(offered) if term not in self._known]
        words, vectors = [*self.words, *added], self._space_on_device.vectors
        if added:
            vectors = np.concatenate([self.space.vectors, self.vectors_of(added)])
        means = np.stack([shown.mean(0) for shown in examples])
        found = jax.device_get(best_terms(vectors, means, max(self.terms, _SHORTLIST)))
        numbers, scores = np.asarray(found.descriptions), np.asarray(found.scores)
        texts = []
        for shortlist, costs in zip(numbers, self._oddness(numbers, means) - scores, strict=True):
            # Odd terms are often the most telling, so only the first place is for any everyday one.
            places = list(dict.fromkeys([int(costs.argmin()), *range(len(costs))]))[: self.terms]
            ordered = shortlist[sorted(places, key=costs.__getitem__)]
            texts.append(SEPARATOR.join(words[number] for number in ordered))
        return texts

    def _oddness(self, shortlists: np.ndarray, means: Vectors) -> np.ndarray:
        """Of each class's terms, by their numbers. A user's own candidate counts as usual."""
        costs = np.zeros(shortlists.shape)
        if not self.rarity_of:
            return costs
        vectors, around = self.space.vectors, self._neighbourhoods
        is_own = shortlists < len(self.words)
        if new := sorted(set(shortlists[is_own].tolist()) - around.keys()):
            around.update(zip(new, neighbourhoods(vectors[new], vectors), strict=True))
        for row in np.flatnonzero(is_own.any(1)):
            numbers = shortlists[row, is_own[row]]
            rarities = np.array([self.rarity_of(self.words[number]) for number in numbers])
            nearby = np.stack([around[number] for number in numbers])
            costs[row, is_own[row]] = oddness(vectors[numbers], nearby, rarities, means[row])
        return costs

    def concepts(self, descriptions: Sequence[str | None], examples: Sequence[Vectors]) -> Concepts:
        """Reads each description as a person's would be read: only its text comes of a search."""
        described = [
            self.space.mean if text is None else blend(list(self.vectors_of(terms_of(text))))
            for text in descriptions
        ]
        kinds = np.zeros((len(descriptions), len(self.words)), bool)
        for row, text in enumerate(descriptions):
            if text and SEPARATOR not in text and (narrower := self.kinds_of(text)):
                kinds[row] = [word in narrower for word in self.words]
        return evidence.summarise(described, kinds, examples)

    def signals(self, job: str, concepts: Concepts, queries: Vectors) -> np.ndarray:
        """Gives [queries, classes, 2], for "matching" or "sorting"."""
        of_job = {"matching": evidence.matching_signals, "sorting": evidence.sorting_signals}[job]
        return np.asarray(of_job(self._space_on_device, concepts, queries))

    def probabilities(
        self, job: str, method: str, counts: np.ndarray, signals: np.ndarray
    ) -> Float[np.ndarray, "queries classes"]:
        """Gives the chance of each match or, in sorting, chances that add up to 1."""
        logits = evidence.logits(self.weights, job, method, _setting(job, counts), signals)
        return np.asarray(jax.nn.softmax(logits) if job == "sorting" else jax.nn.sigmoid(logits))

    def words_weight(self, job: str, method: str, counts: np.ndarray) -> float:
        """The share of the weight that goes to the words' signal, and not the examples'."""
        slopes, _ = evidence.slopes_and_bias(self.weights, job, method, _setting(job, counts))
        return float(slopes[0] / slopes.sum())


def _setting(job: str, counts: np.ndarray) -> np.ndarray:
    """In matching, each concept stands alone, and all have as many examples as the first."""
    return evidence.setting_of(counts if job == "sorting" else counts[:1])
