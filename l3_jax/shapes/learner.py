"""A trained model at work: learning a concept from examples, and judging queries by it."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax import display
from l3_jax.learners import Trained
from l3_jax.shapes.methods import Method
from l3_jax.shapes.rendering import SIDE
from l3_jax.shapes.scale import is_on_black
from l3_jax.shapes.tasks import MAX_EXAMPLES, Tasks
from l3_jax.words import Vocabulary, check_wording, split_words

_ALTERNATIVES = 3
_FEWEST_QUERIES = 8  # at once


@dataclasses.dataclass(frozen=True, repr=False)
class Learner(Trained[Method, Vocabulary]):
    """Judges pictures.

    Attributes:
      featurise: its frozen front end, from images to features.
      needs_black: whether it trained on things on black alone, and so refuses other pictures.
    """

    featurise: Callable[[np.ndarray], np.ndarray] = dataclasses.field(kw_only=True)
    needs_black: bool = dataclasses.field(default=False, kw_only=True)

    def __repr__(self) -> str:
        usage = "l3_jax.shapes.infer; for gradients, apply(params, prepare(images, description))"
        return display.model_summary(f"shapes model, method {self.method.name}", self.params, usage)

    def prepare(self, images: Sequence[np.ndarray], description: str | None = None) -> Any:
        """Turns images, and for `l3` a description, into features and tokens for `apply`."""
        check_wording(self.method.name, description, ())
        if self.method.name == "l3" and description is None:
            raise ValueError("an l3 model judges images by a description")
        tokens = None if description is None else self.vocabulary.encode([description])[0]
        return _features_of(self, images).astype(np.float32), tokens

    def apply(self, params: PyTree, batch: Any) -> Array:
        """Gives the log-odds that each image matches. It is pure, so `jit` and `grad` take it.

        Args:
          params: as in `self.params`.
          batch: from `prepare`. The concept is its description's or, for a baseline, its images'.
        """
        (features, tokens), method = batch, self.method
        if tokens is None:
            concept, _ = _learn(method, params, features, jax.random.key(0), None)
        else:
            concept = _read(method, params, tokens)
        return method.bind(params).logits(concept, method.see(params, features))


class Inference(NamedTuple):
    """Holds what `infer` found.

    Attributes:
      description: what the examples share, or None from a baseline, which uses no language.
      probabilities: that each query matches.
      example_probabilities: that each example does.
      alternatives: up to three next best descriptions.
      unknown_words: those of a given description, or of suggestions, that the model does not know.
      examples: the images that were given, for a notebook to show.
      queries: likewise.
    """

    description: str | None
    probabilities: list[float]
    example_probabilities: list[float]
    alternatives: list[str]
    unknown_words: list[str]
    examples: Sequence[display.Picture] = ()
    queries: Sequence[display.Picture] = ()

    def _repr_html_(self) -> str:
        header = "Image", "Probability"
        return display.result(
            self.description,
            display.table("Examples", header, self.examples, self.example_probabilities),
            display.table("Queries", header, self.queries, self.probabilities),
            display.table("Alternatives", ("Description",), self.alternatives),
        )


class Answer(NamedTuple):
    """Holds the chance that a query matches, and the description, if any, that gave it."""

    probability: float
    description: str | None = None


def infer(
    model: Learner,
    examples: Sequence[np.ndarray],
    queries: Sequence[np.ndarray] = (),
    *,
    description: str | None = None,
    seed: int = 0,
    suggestions: Sequence[str] = (),
) -> Inference:
    """Finds what the examples have in common, or takes a description, and judges the queries.

    Args:
      model: a shapes model, from `launch.load_model`.
      examples: up to 20 images that show the concept, each a uint8 array [64, 64, 3]. At least one
        is needed unless a description is given.
      queries: the images to judge, of the same form.
      description: if given, it is followed and nothing is searched.
      seed: fixes the search's draws.
      suggestions: descriptions to rank beside those that the model draws.

    Returns:
      The best description, and the probability that each image fits it.

    Raises:
      ValueError: before any compilation, for input that the model cannot take.
    """
    method, vocabulary, bind = model.method, model.vocabulary, model.batching.bind
    images = [np.asarray(image) for image in (*examples, *queries)]
    check_wording(method.name, description, suggestions)
    given = list(suggestions) if description is None else [description]
    _check_request(len(examples), len(queries), description, given)
    features = _features_of(model, images)
    tokens: Any = vocabulary.encode(given) if given else None
    if description is None:
        shown, key = features[: len(examples)], jax.random.key(seed)
        concept, found = bind(_learn, method)(model.params, shown, key, tokens)
        ranked = [] if found is None else _distinct_texts(found.descriptions, vocabulary, given)
    else:
        concept, ranked = bind(_read, method)(model.params, tokens[0]), given
    unknown = dict.fromkeys(word for text in given for word in vocabulary.unknown_words(text))
    judge = functools.partial(bind(_judge, method), model.params, concept)
    batching = model.batching.on_one_device(max(_FEWEST_QUERIES, model.batching.size))
    chances = list(map(float, batching.at_most(len(features)).map(judge, list(features))))
    of_examples, of_queries = chances[: len(examples)], chances[len(examples) :]
    best, others = next(iter(ranked), None), ranked[1:]
    given_images = (list(map(display.Picture, given)) for given in (examples, queries))
    return Inference(
        best, of_queries, of_examples, others[:_ALTERNATIVES], list(unknown), *given_images
    )


def _features_of(model: Learner, images: Sequence[np.ndarray]) -> np.ndarray:
    if any(image.shape != (SIDE, SIDE, 3) or image.dtype != np.uint8 for image in images):
        raise ValueError(f"each image must be a uint8 array of shape ({SIDE}, {SIDE}, 3)")
    if model.needs_black and not all(map(is_on_black, images)):
        raise ValueError(
            "a background is not black, and this model knows only shapes on black. "
            "For photographs, use l3_jax.photos"
        )
    return model.featurise(np.stack(images))


def _check_request(examples: int, queries: int, description: str | None, given: list[str]) -> None:
    if examples > MAX_EXAMPLES:
        raise ValueError(f"there are {examples} examples; the limit is {MAX_EXAMPLES}")
    if description is None and not examples:
        raise ValueError("give at least one example image, or a description")
    if not all(split_words(text) for text in given):
        raise ValueError("the description is empty")
    if not examples + queries:
        raise ValueError("give an image to judge by the description")


def _distinct_texts(rows: Array, vocabulary: Vocabulary, suggestions: list[str]) -> list[str]:
    """Decodes descriptions, each once. A suggestion keeps its wording."""
    wordings = {vocabulary.decode(vocabulary.encode([text])[0]): text for text in suggestions}
    texts = dict.fromkeys(map(vocabulary.decode, np.asarray(rows)))
    return [wordings.get(text, text) for text in texts]


def predict(model: Learner, tasks: Tasks, seed: int, *, oracle: bool = False) -> Iterator[Answer]:
    """Yields the answer to each task's query, from features. Only the oracle sees captions."""
    told = model.vocabulary.encode(tasks.captions) if oracle else [None] * len(tasks.labels)
    items = list(zip(tasks.images, told, np.arange(len(told)), strict=True))
    solve = functools.partial(_solve_batch, model.method, model.params, jax.random.key(seed))
    for chance, tokens in model.batching.at_most(len(items)).stream(solve, items):
        yield Answer(float(chance), None if tokens is None else model.vocabulary.decode(tokens))


@functools.partial(jax.jit, static_argnums=0)
def _learn(method: Method, params: PyTree, features: Array, key: Array, suggestions: Any) -> Any:
    return method.learn_concept(params, method.see(params, features), key, suggestions)


@functools.partial(jax.jit, static_argnums=0)
def _read(method: Method, params: PyTree, description: Array) -> Array:
    return method.bind(params).concept_of_description(description)


@functools.partial(jax.jit, static_argnums=0)
def _judge(method: Method, params: PyTree, concept: Array, features: Array) -> Array:
    return jax.nn.sigmoid(method.bind(params).logits(concept, method.see(params, features)))


@functools.partial(jax.jit, static_argnums=0)
def _solve_batch(method: Method, params: PyTree, key: Array, batch: Any) -> Any:
    def solve(features: Array, told: Array | None, number: Array) -> tuple[Array, Array | None]:
        examples, query = features[:-1], features[-1:]
        if told is None:
            concept, found = _learn(method, params, examples, jax.random.fold_in(key, number), None)
            followed = None if found is None else found.descriptions[0]
        else:
            concept, followed = _read(method, params, told), told
        return _judge(method, params, concept, query)[0], followed

    return jax.vmap(solve)(*batch)
