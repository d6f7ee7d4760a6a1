"""From examples and queries to words and answers, in one call."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from l3_jax import display
from l3_jax.photos.learner import Learner, Vectors
from l3_jax.photos.outsiders import find_outsiders
from l3_jax.photos.vocabulary import terms_of

MAX_CLASSES = 1000  # and so counter-examples, each of which is a class
MAX_CANDIDATES = 5000


class Inference(NamedTuple):
    """Holds what `infer` found. A query that cannot be read has None for each of its answers.

    Attributes:
      description: what the examples have in common, or the text given. None with classes.
      descriptions: each class's, by its name. Empty with no classes. Under "meta", all are None.
      probabilities: for each query, the chance that it matches or, with classes, is of its label.
      labels: with classes, each query's. A picture of no class has None, and no probability.
      example_probabilities: for each example of the one concept, the chance that it matches.
      words_weight: from 0 to 1, the share of the words in the answers. The examples have the rest.
      nearest: with classes, each query's likeliest, even if it belongs to none.
      examples: the pictures that were given, each with its class or "", for a notebook to show.
      queries: likewise.
    """

    description: str | None
    descriptions: dict[str, str | None]
    probabilities: list[float | None]
    labels: list[str | None]
    example_probabilities: list[float | None]
    words_weight: float
    nearest: Sequence[str | None] = ()
    examples: Sequence[tuple[display.Picture, str]] = ()
    queries: Sequence[display.Picture] = ()

    def _repr_html_(self) -> str:
        pictures, names = ([example[part] for example in self.examples] for part in (0, 1))
        if not self.descriptions:
            header = "Picture", "Probability"
            return display.result(
                self.description,
                display.table("Examples", header, pictures, self.example_probabilities),
                display.table("Queries", header, self.queries, self.probabilities),
            )
        texts, answers = [*self.descriptions.values()], (self.labels, self.probabilities)
        return (
            display.table("Classes", ("Class", "Description"), [*self.descriptions], texts)
            + display.table("Examples", ("Picture", "Class"), pictures, names)
            + display.table("Queries", ("Picture", "Class", "Probability"), self.queries, *answers)
        )


def infer(
    model: Learner,
    examples: Sequence[Any] | Mapping[str, Sequence[Any]] = (),
    queries: Sequence[Any] = (),
    *,
    against: Sequence[Any] = (),
    description: str | Mapping[str, str] | None = None,
    candidates: Sequence[str] = (),
) -> Inference:
    """Says what some photographs have in common, and judges or sorts others.

    A picture is a file's path, a Pillow image, or `uint8` pixels of any size. A file that cannot be
    read is named in the log, and left out. No file's or class's name reaches the model.

    Args:
      model: a model of photographs, from `launch.load_model`.
      examples: pictures of one concept, or a mapping from each class's name to its pictures.
      queries: the pictures to judge, assuming that half of them match, or to sort.
      against: pictures that are not of the one concept.
      description: a phrase to follow, in place of a search; it then needs no examples. With
        classes, a mapping from some of their names to phrases.
      candidates: phrases for the search to try beside its own vocabulary.

    Returns:
      The descriptions, and an answer for each query, which does not depend on the other queries.

    Raises:
      ValueError: if a concept has no example that can be read, or the arguments do not go together.
    """
    check_request(model.method, examples, against, description, candidates)
    if isinstance(examples, Mapping):
        classes = {name: model.encode_pictures(shown) for name, shown in examples.items()}
        readable = {name: _readable(shown, f"example of {name}") for name, shown in classes.items()}
        told: Any = description or {}
        texts = _descriptions(model, [*readable.values()], [*map(told.get, readable)], candidates)
        found, by_class = _sort(model, readable, texts, queries), examples
    else:
        assert not isinstance(description, Mapping)
        found = _match(model, examples, queries, against, description, candidates)
        by_class = {"": examples}
    pictures = [(display.Picture(one), name) for name, shown in by_class.items() for one in shown]
    return found._replace(examples=pictures, queries=list(map(display.Picture, queries)))


def check_request(
    method: str,
    examples: Sequence[Any] | Mapping[str, Sequence[Any]],
    against: Sequence[Any],
    description: str | Mapping[str, str] | None,
    candidates: Sequence[str],
) -> None:
    """Raises ValueError for arguments of `infer` that are wrong whatever the pictures show."""
    groups = examples.values() if isinstance(examples, Mapping) else [examples]
    if any(isinstance(given, str) for given in (*groups, against, candidates)):
        raise ValueError("pictures and candidates must be given as lists, and not as one string")
    if method == "meta" and (description is not None or candidates):
        raise ValueError("the method meta uses no words, so it takes no description or candidates")
    if len(candidates) > MAX_CANDIDATES:
        raise ValueError(f"there are {len(candidates)} candidates; the limit is {MAX_CANDIDATES}")
    if isinstance(examples, Mapping):
        if not 2 <= len(examples) <= MAX_CLASSES:
            raise ValueError(f"sorting takes 2 to {MAX_CLASSES} classes, and not {len(examples)}")
        if len(against):
            raise ValueError("counter-examples are for one concept; make them a class of their own")
        if isinstance(description, str):
            raise ValueError("with classes, a description must say which class it is of")
        for name, text in (description or {}).items():
            if name not in examples:
                raise ValueError(f"there is no class {name!r}; there are {', '.join(examples)}")
            terms_of(text)
        return
    if isinstance(description, Mapping):
        raise ValueError("descriptions by class need examples by class")
    if not len(examples) and (description is None or len(against)):
        raise ValueError(
            "give at least one example" + ("" if len(against) else ", or a description")
        )
    if len(against) >= MAX_CLASSES:
        raise ValueError(
            f"there are {len(against)} counter-examples; the limit is {MAX_CLASSES - 1}"
        )
    if description is not None:
        terms_of(description)
        if candidates:
            raise ValueError("give a description to follow or candidates to search, not both")


def _sort(
    model: Learner, classes: Mapping[str, Vectors], texts: list[str | None], queries: Sequence[Any]
) -> Inference:
    concepts, names = model.concepts(texts, [*classes.values()]), [*classes]
    asked = model.encode_pictures(queries)
    signals = model.signals("sorting", concepts, asked)
    chances = model.probabilities("sorting", model.method, concepts.counts, signals)
    nearest = [None if np.isnan(row[0]) else names[row.argmax()] for row in chances]
    outside = find_outsiders(model.space.vectors, [*classes.values()], asked, chances.argmax(1))
    return Inference(
        description=None,
        descriptions=dict(zip(names, texts, strict=True)),
        probabilities=_listed(np.where(outside, np.nan, chances.max(1))),
        labels=[None if is_out else name for name, is_out in zip(nearest, outside, strict=True)],
        nearest=nearest,
        example_probabilities=[],
        words_weight=model.words_weight("sorting", model.method, concepts.counts),
    )


def _match(
    model: Learner,
    examples: Sequence[Any],
    queries: Sequence[Any],
    against: Sequence[Any],
    description: str | None,
    candidates: Sequence[str],
) -> Inference:
    """Counter-examples need have nothing in common, so each is a class, which a match must beat."""
    shown = model.encode_pictures(examples)
    classes = [_readable(shown, "example") if len(examples) else shown]
    if len(against):
        classes += list(_readable(model.encode_pictures(against), "counter-example")[:, None])
    told = [description, *[None] * (len(classes) - 1)]
    texts = _descriptions(model, classes, told, candidates)
    concepts = model.concepts(texts, classes)
    method = model.method if len(examples) else "l3"
    judged = np.concatenate([shown, model.encode_pictures(queries)])
    chances, weights = np.ones(len(judged)), []
    for job in ("matching", "sorting") if len(against) else ("matching",):
        signals = model.signals(job, concepts, judged)
        chances *= model.probabilities(job, method, concepts.counts, signals)[:, 0]
        weights.append(model.words_weight(job, method, concepts.counts))
    return Inference(
        description=texts[0],
        descriptions={},
        probabilities=_listed(chances[len(shown) :]),
        labels=[],
        example_probabilities=_listed(chances[: len(shown)]),
        words_weight=float(np.mean(weights)),
    )


def _descriptions(
    model: Learner, classes: Sequence[Vectors], told: list[str | None], candidates: Sequence[str]
) -> list[str | None]:
    """Those that the user gave, and for the other classes those that a search finds."""
    if model.method == "meta" or None not in told:
        return told
    found = model.describe(classes, candidates)
    return [given or searched for given, searched in zip(told, found, strict=True)]


def _readable(vectors: Vectors, what: str) -> Vectors:
    kept = vectors[~np.isnan(vectors[:, 0])]
    if not len(kept):
        raise ValueError(f"there is no {what} that can be read")
    return kept


def _listed(chances: np.ndarray) -> list[float | None]:
    return [None if np.isnan(chance) else chance for chance in chances.tolist()]
