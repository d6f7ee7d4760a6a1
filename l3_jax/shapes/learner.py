"""A trained model at work: learning a concept from examples, and judging queries by it."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.batching import Batching
from l3_jax.shapes.methods import Method
from l3_jax.shapes.rendering import SIDE
from l3_jax.shapes.tasks import MAX_EXAMPLES, Tasks
from l3_jax.words import Vocabulary, split_words

_ALTERNATIVES = 3
_QUERIES_AT_ONCE = 8


@dataclasses.dataclass(frozen=True)
class Learner:
    method: Method
    params: PyTree
    vocabulary: Vocabulary
    featurise: Callable[[np.ndarray], np.ndarray]  # the frozen front end, from images to features
    batching: Batching = Batching()  # noqa: RUF009 (it is immutable)


class Inference(NamedTuple):
    description: str | None  # None for a baseline, which uses no language
    probabilities: list[float]  # that each query matches
    example_probabilities: list[float]
    alternatives: list[str]  # the next best descriptions
    unknown_words: list[str]  # of a description that was given


def infer(
    model: Learner,
    examples: Sequence[np.ndarray],
    queries: Sequence[np.ndarray] = (),
    *,
    description: str | None = None,
    seed: int = 0,
) -> Inference:
    """Finds what the examples have in common or, given a description, follows that.

    Each image is an array of bytes, of shape [64, 64, 3].
    """
    method, vocabulary = model.method, model.vocabulary
    images = [np.asarray(image) for image in (*examples, *queries)]
    check_request(method, len(examples), len(queries), description)
    if any(image.shape != (SIDE, SIDE, 3) or image.dtype != np.uint8 for image in images):
        raise ValueError(f"each image must be a uint8 array of shape ({SIDE}, {SIDE}, 3)")
    features = model.featurise(np.stack(images))
    ranked, unknown = [], []
    if description is None:
        concept, drawn = _learn(
            method, model.params, features[: len(examples)], jax.random.key(seed)
        )
        if drawn is not None:
            ranked = list(dict.fromkeys(map(vocabulary.decode, np.asarray(drawn))))
    else:
        ranked, tokens = [description], vocabulary.encode([description])[0]
        concept = _read(method, model.params, tokens)
        unknown = vocabulary.unknown_words(description)
    judge = functools.partial(_judge, method, model.params, concept)
    chances = list(map(float, Batching(_QUERIES_AT_ONCE).map(judge, list(features))))
    return Inference(
        ranked[0] if ranked else None,
        chances[len(examples) :],
        chances[: len(examples)],
        ranked[1 : 1 + _ALTERNATIVES],
        unknown,
    )


def check_request(method: Method, examples: int, queries: int, description: str | None) -> None:
    if examples > MAX_EXAMPLES:
        raise ValueError(f"there are {examples} examples; the limit is {MAX_EXAMPLES}")
    if description is None:
        if not examples:
            raise ValueError("give at least one example image, or a description")
    elif method.name != "l3":
        raise ValueError(f"a {method.name} model cannot follow a description; only l3 can")
    elif not split_words(description):
        raise ValueError("the description is empty")
    elif not examples + queries:
        raise ValueError("give an image to judge by the description")


def predict(model: Learner, tasks: Tasks, seed: int, *, oracle: bool = False) -> Iterator[float]:
    """The chance that each query matches, given features. Only the oracle sees the captions."""
    told = model.vocabulary.encode(tasks.captions) if oracle else [None] * len(tasks.labels)
    items = list(zip(tasks.images, told, np.arange(len(told)), strict=True))
    solve = functools.partial(_solve_batch, model.method, model.params, jax.random.key(seed))
    for start in range(0, len(items), model.batching.size):
        yield from map(float, model.batching.map(solve, items[start : start + model.batching.size]))


@functools.partial(jax.jit, static_argnums=0)
def _learn(method: Method, params: PyTree, examples: Array, key: Array) -> tuple[Array, Any]:
    """The concept and, for L³, the descriptions. Only the best one's words reach the concept."""
    sights = method.see(params, examples)
    if method.name != "l3":
        return method.concept_of_examples(params, sights), None
    descriptions = method.search(params, sights, key).descriptions
    return method.concept_of_description(params, descriptions[0]), descriptions


_read = jax.jit(Method.concept_of_description, static_argnums=0)


@functools.partial(jax.jit, static_argnums=0)
def _judge(method: Method, params: PyTree, concept: Array, features: Array) -> Array:
    return jax.nn.sigmoid(method.logits(params, concept, method.see(params, features)))


@functools.partial(jax.jit, static_argnums=0)
def _solve_batch(method: Method, params: PyTree, key: Array, batch: Any) -> Array:
    def solve(features: Array, told: Array | None, number: Array) -> Array:
        if told is None:
            concept, _ = _learn(method, params, features[:-1], jax.random.fold_in(key, number))
        else:
            concept = _read(method, params, told)
        return _judge(method, params, concept, features[-1:])[0]

    return jax.vmap(solve)(*batch)
