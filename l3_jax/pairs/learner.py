"""A trained model, addressed in text: it describes examples and follows descriptions."""

import abc
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax import display
from l3_jax.domain import Examples
from l3_jax.hypotheses import Hypotheses
from l3_jax.learners import Trained, VocabularyT
from l3_jax.methods import Method
from l3_jax.pairs.results import Alternative, Inference
from l3_jax.pairs.tasks import Pair
from l3_jax.words import check_wording

MethodT = TypeVar("MethodT", bound=Method)
INPUTS_AT_ONCE = 8  # for one concept
_ALTERNATIVES = 3


class Candidate(NamedTuple):
    """Holds a description that the search ranked, with its score and its log q."""

    description: str
    score: float
    log_prob: float


@dataclasses.dataclass(frozen=True, repr=False)
class PairLearner(Trained[MethodT, VocabularyT], abc.ABC):
    """Runs a trained model on text. A subclass turns text into arrays, and back."""

    most_examples: ClassVar[int] = 1000

    def __repr__(self) -> str:
        kind = f"{type(self.method.model).__name__}, method {self.method.name}"
        usage = (
            "infer(examples, inputs); for gradients, apply(params, prepare(examples, description))"
        )
        return display.model_summary(kind, self.params, usage)

    def infer(
        self,
        examples: Sequence[Pair],
        inputs: Sequence[str] = (),
        *,
        description: str | None = None,
        seed: int = 0,
        suggestions: Sequence[str] = (),
    ) -> Inference:
        """Searches for a description of the examples, or takes the one given, and follows it.

        Descriptions are ranked by the examples that they reproduce, and then by likelihood.

        Args:
          examples: (input, output) texts, and at least one pair unless a description is given.
          inputs: those whose outputs are wanted.
          description: if given, it is followed and nothing is searched.
          seed: fixes the search's draws.
          suggestions: descriptions to rank beside those that the model draws.

        Returns:
          The best description, the outputs, and how well the examples are reproduced.

        Raises:
          ValueError: before any compilation, for input that the model cannot take.
        """
        check_wording(self.method.name, description, suggestions)
        self._check(examples, inputs, description)
        shown = [given for given, _ in examples]

        def fitted(made: Sequence[str]) -> int:
            return sum(text == wanted for text, (_, wanted) in zip(made, examples, strict=True))

        if self.method.name != "l3":
            made, outputs = self.imitate([examples] * 2, [shown, inputs])
            return Inference(None, outputs, fitted(made), made, [], [], (), examples, inputs)

        texts = list(suggestions if description is None else [description])
        unknown = list(dict.fromkeys(word for text in texts for word in self.unknown_words(text)))
        if description is None:
            texts = self._shortlist(examples, seed, texts)
        tried = zip(texts, self.follow(texts, [shown] * len(texts)), strict=True)
        (best, made), *runners_up = sorted(tried, key=lambda trial: -fitted(trial[1]))
        others = [
            Alternative(text, fitted(of_text)) for text, of_text in runners_up[:_ALTERNATIVES]
        ]
        (outputs,) = self.follow([best], [inputs])
        return Inference(best, outputs, fitted(made), made, others, unknown, (), examples, inputs)

    def with_search(self, **settings: Any) -> Self:
        """Gives this model with other settings of its `Method`, such as `hypotheses=0`."""
        return dataclasses.replace(self, method=dataclasses.replace(self.method, **settings))

    def prepare(self, examples: Sequence[Pair], description: str | None = None) -> Any:
        """Turns one task's examples, and for `l3` a description, into the arrays for `apply`."""
        check_wording(self.method.name, description, ())
        if not examples or (self.method.name == "l3" and description is None):
            raise ValueError("give some examples and, to an l3 model, a description")
        self._check(examples, (), description)
        tokens = None if description is None else self._encode_descriptions([description])[0]
        return self._encode_examples(examples), tokens

    def apply(self, params: PyTree, batch: Any) -> Array:
        """Gives the examples' log-likelihood. It is pure, so `jit` and `grad` take it.

        Args:
          params: as in `self.params`.
          batch: from `prepare`. The concept is its description's or, for a baseline, its examples'.
        """
        (examples, tokens), model = batch, self.method.bind(params)
        if tokens is None:
            return self.method.score(model, _concept_of(self.method, params, examples), examples)
        return self.method.score(model, model.concept_of_description(tokens), examples)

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
        self, descriptions: Sequence[str], inputs: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Gives each task's outputs, as its description says. It never sees an example."""
        encoded = [self._encode_descriptions([text])[0] for text in descriptions]
        return self._predict(_follow, encoded, inputs)

    def imitate(
        self, examples: Sequence[Sequence[Pair]], inputs: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Gives each task's outputs as a baseline does: straight from its examples."""
        return self._predict(_imitate, list(map(self._encode_examples, examples)), inputs)

    def wordings_of(self, task: Any) -> Sequence[str]:
        """A task's true descriptions, in this model's language."""
        return task.descriptions

    def check_pair(self, given: str, output: str = "") -> None:
        """Raises ValueError for an input, or a finished pair, that the model cannot take."""

    @abc.abstractmethod
    def unknown_words(self, description: str) -> list[str]:
        """Those that have no token."""

    @abc.abstractmethod
    def _encode_descriptions(self, texts: Sequence[str]) -> np.ndarray:
        """Rows of tokens, padded with 0."""

    @abc.abstractmethod
    def _decode_description(self, tokens: Sequence[int]) -> str: ...

    @abc.abstractmethod
    def _encode_examples(self, pairs: Sequence[Pair]) -> Examples: ...

    @abc.abstractmethod
    def _encode_inputs(self, texts: Sequence[str]) -> PyTree:
        """With `INPUTS_AT_ONCE` rows, however few the texts are."""

    @abc.abstractmethod
    def _decode_outputs(self, inputs: Sequence[str], predicted: PyTree) -> list[str]: ...

    def _check(self, examples: Sequence[Pair], inputs: Sequence[str], told: str | None) -> None:
        if told is None and not examples:
            raise ValueError("there is no example to learn from")
        if told is not None and not told.strip():
            raise ValueError("the description is empty")
        if len(examples) > self.most_examples:
            limit = self.most_examples
            raise ValueError(f"there are {len(examples)} examples, and the limit is {limit}")
        if isinstance(inputs, str):
            raise ValueError("the inputs must be a list, and not one string")
        for pair in (*examples, *((given, "") for given in inputs)):
            self.check_pair(*pair)

    def _shortlist(self, examples: Sequence[Pair], seed: int, suggestions: list[str]) -> list[str]:
        """The descriptions that `infer` tries on the examples."""
        (found,) = self.describe([examples], seed, 0, suggestions)
        return [candidate.description for candidate in found]

    def _predict(
        self, predict: Callable[..., Any], guides: Sequence[Any], inputs: Sequence[Sequence[str]]
    ) -> list[list[str]]:
        """Answers each task's inputs, a few at a time, by its guide: a description or examples."""
        chunks = [
            (task, guide, of_task[start : start + INPUTS_AT_ONCE])
            for task, (guide, of_task) in enumerate(zip(guides, inputs, strict=True))
            for start in range(0, len(of_task), INPUTS_AT_ONCE)
        ]
        items = [(guide, self._encode_inputs(chunk)) for _, guide, chunk in chunks]
        of_batch = functools.partial(self.batching.bind(predict, self.method), self.params)
        predicted = self.batching.at_most(len(items)).map(of_batch, items)
        results: list[list[str]] = [[] for _ in inputs]
        for (task, _, chunk), rows in zip(chunks, predicted, strict=True):
            results[task] += self._decode_outputs(chunk, rows)
        return results

    def _candidates(self, found: Hypotheses, suggestions: Sequence[str]) -> list[Candidate]:
        decode = self._decode_description
        wordings = {
            decode(self._encode_descriptions([text])[0].tolist()): text for text in suggestions
        }
        distinct: dict[str, Candidate] = {}
        for tokens, score, log_prob in zip(*(field.tolist() for field in found), strict=True):
            text = decode(tokens)
            distinct.setdefault(text, Candidate(wordings.get(text, text), score, log_prob))
        return list(distinct.values())


AnyLearner = PairLearner[Any, Any]


def padded(size: int, smallest: int) -> int:
    """Doubles `smallest` until it holds `size`, so that few shapes are compiled."""
    return smallest if size <= smallest else padded(size, 2 * smallest)


@functools.partial(jax.jit, static_argnums=0)
def _search(method: Method, params: PyTree, key: Array, batch: tuple[Any, ...]) -> Hypotheses:
    def one_task(examples: Examples, number: Array, suggestions: Array | None) -> Hypotheses:
        return method.search(params, examples, jax.random.fold_in(key, number), suggestions)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _follow(method: Method, params: PyTree, batch: tuple[Array, PyTree]) -> PyTree:
    def one_task(description: Array, inputs: PyTree) -> PyTree:
        model = method.bind(params)
        return model.predict(model.concept_of_description(description), inputs)

    return jax.vmap(one_task)(*batch)


@functools.partial(jax.jit, static_argnums=0)
def _imitate(method: Method, params: PyTree, batch: tuple[Examples, PyTree]) -> PyTree:
    def one_task(examples: Examples, inputs: PyTree) -> PyTree:
        return method.bind(params).predict(_concept_of(method, params, examples), inputs)

    return jax.vmap(one_task)(*batch)


def _concept_of(method: Method, params: PyTree, examples: Examples) -> PyTree:
    """A baseline draws nothing, so any key will do."""
    concept, _ = method.learn_concept(params, examples, jax.random.key(0))
    return concept
