"""A classifier with its parameters, ready for any number of inputs of any length."""

import collections
import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from launch.pretrained.cache import FeatureTable
from launch.runtime import devices, traces
from launch.runtime.batching import round_up
from launch.tasks.trees import limits
from launch.training.experiment import Batch, Params, Scores
from launch.training.scores import accuracy_scores
from tree_jax import Beam, Classifier, analysis
from tree_jax.curriculum import Texts
from tree_jax.imitation import Imitator

_SHORTEST_PADDING = 16
_INPUTS_ON_A_CPU, _TOKENS_ON_A_CPU = 64, 8192  # at once
_FEW_INPUTS = 8  # so few go one by one
_NOTHING = np.zeros(0, np.float32)  # the chances and the vector, from a parser with no composer
_BATCHES_HELD = 16  # as arrays on the host, where features take much room

traces.register(Beam)


class BeamTree(NamedTuple):
    """One of the likeliest trees of a text.

    Attributes:
      order: the gaps between tokens, in the order that merges close them.
      log_probability: a lower bound on that of the parser's sampling this tree.
      share: its weight in the answer. A text's shares sum to 1.
    """

    order: list[int]
    log_probability: float
    share: float


class Prediction(NamedTuple):
    """What a classifier makes of one input, with no padding."""

    chances: np.ndarray  # of each class
    orders: list[list[int]] | None  # one for each text; None from a model with no tree
    vector: np.ndarray  # the root's, or for a pair both
    beams: list[list[BeamTree]] | None = None  # one for each text, if there was a search
    nodes: np.ndarray | None = None  # if asked for: the chances at each leaf, then at each merge

    @property
    def label(self) -> int:
        """The number of the likeliest class."""
        return int(self.chances.argmax())

    @property
    def probability(self) -> float:
        return float(self.chances.max())


def padded_size(length: int) -> int:
    """A power of two, each of which is compiled once."""
    return round_up(length, _SHORTEST_PADDING)


@dataclasses.dataclass(frozen=True)
class Predictor:
    """Answers inputs in batches of a few padded sizes, on all the devices."""

    classifier: limits.Model
    params: Params
    batch_size: int  # the most inputs at once on each device; 0 suits the device
    beam: int = 1
    at_nodes: bool = False  # whether to classify every node too; a beam does not
    bind: Callable[[Any, Any], Callable[..., Any]] = functools.partial  # or `traces.bind`

    def __call__(
        self,
        inputs: Sequence[Texts],
        trees: Sequence[Texts] | None = None,
        features: FeatureTable | None = None,
    ) -> list[Prediction]:
        """Only the oracle is given trees. With `features`, tokens stand for rows of that table."""

        def arrays(index: int, size: int) -> tuple[np.ndarray, ...]:
            tokens, *others = _arrays(inputs[index], trees[index] if trees else None, size)
            return tokens if features is None else features[tokens], *others

        by_size = collections.defaultdict(list)
        for index, texts in enumerate(inputs):
            by_size[padded_size(max(map(len, texts)))].append(index)
        limits.check_fits(self.classifier, max(by_size, default=0))
        params = devices.on_all(self.params)
        predict = functools.partial(self.bind(_predict, (self.classifier, self.at_nodes)), params)
        if self.beam > 1:
            predict = functools.partial(self.bind(_search, (self.classifier, self.beam)), params)
        found = {}
        for size, group in by_size.items():
            batching = devices.batching(self._rows(len(group), size))
            held = _BATCHES_HELD * batching.size
            for part in (group[start : start + held] for start in range(0, len(group), held)):
                outputs = batching.map(predict, [arrays(index, size) for index in part])
                for index, output in zip(part, outputs, strict=True):
                    found[index] = _prediction(inputs[index], **output)
        return [found[index] for index in range(len(inputs))]

    @property
    def vector_shape(self) -> tuple[int, ...]:
        """Of one input's root, or of a pair's two."""
        model = self.classifier
        if isinstance(model, Imitator):
            return _NOTHING.shape
        width = model.composer.width if isinstance(model, Classifier) else model.encoder.width
        return (model.frame.texts, width) if model.frame.texts > 1 else (width,)

    def _rows(self, count: int, size: int) -> int:
        """Each device's batch for `count` inputs of one padded size. Each number is compiled."""
        share = math.ceil(count / jax.device_count())
        if share <= _FEW_INPUTS:
            return 1
        return min(
            round_up(share, _INPUTS_ON_A_CPU),
            self.batch_size or devices.at_once(_INPUTS_ON_A_CPU),
            max(1, devices.at_once(_TOKENS_ON_A_CPU) // (size * self.beam)),
            limits.most_at_once(self.classifier, size),
        )


def forest(predictions: Iterable[Prediction]) -> list[list[int]]:
    """The trees of all the texts, in order."""
    return [order for prediction in predictions for order in prediction.orders or ()]


def score(
    predictions: Sequence[Prediction], labels: Iterable[int], gold: Iterable[Texts] | None
) -> Scores:
    """The accuracy, the trees' shapes and, given gold trees, their F1."""
    correct = sum(found.label == label for found, label in zip(predictions, labels, strict=True))
    orders = None if gold is None else [order for texts in gold for order in texts]
    return {
        **accuracy_scores(correct, len(predictions)),
        **analysis.describe(forest(predictions), orders),
    }


@functools.partial(jax.jit, static_argnums=0)
def _predict(settings: tuple[Any, bool], params: Params, batch: Batch) -> Any:
    classifier, at_nodes = settings
    if isinstance(classifier, Imitator):
        return {"orders": classifier.parse(params, *batch)}
    found = classifier.encode(params, *batch)
    logits, _ = classifier.frame.classify(params, found.vector, None)
    nodes = classifier.predict_nodes(params, *batch, found.order) if at_nodes else None
    chances = jax.nn.softmax(logits)
    return {"chances": chances, "orders": found.order, "vector": found.vector, "nodes": nodes}


@functools.partial(jax.jit, static_argnums=0)
def _search(settings: tuple[Classifier | Imitator, int], params: Params, batch: Batch) -> Any:
    (classifier, size), (tokens, lengths) = settings, batch
    if isinstance(classifier, Imitator):
        beam = classifier.search(params, tokens, lengths, size)
        return {"orders": beam.orders[..., 0, :], "beam": beam}
    chances, beam, vectors = classifier.search(params, tokens, lengths, size)
    best = {"orders": beam.orders[..., 0, :], "vector": vectors[..., 0, :]}
    return {"chances": chances, **best, "beam": beam}


def _prediction(
    texts: Texts,
    orders: Any,
    chances: np.ndarray = _NOTHING,
    vector: np.ndarray = _NOTHING,
    beam: Beam | None = None,
    nodes: np.ndarray | None = None,
) -> Prediction:
    """Takes the padding off one input's arrays."""
    if orders is not None:
        each = zip(orders.reshape(len(texts), -1), texts, strict=True)
        orders = [order[: len(text) - 1].tolist() for order, text in each]
    if nodes is not None:
        length, (leaves, merges) = len(texts[0]), np.split(nodes, [(len(nodes) + 1) // 2])
        nodes = np.concatenate([leaves[:length], merges[: length - 1]])
    if beam is None:
        return Prediction(chances, orders, vector, nodes=nodes)
    log_probs = np.reshape(beam.log_probs, (len(texts), -1))
    beam_orders = np.reshape(beam.orders, (*log_probs.shape, -1))
    beams = list(map(_beam_trees, map(len, texts), beam_orders, log_probs))
    return Prediction(chances, orders, vector, beams)


def _beam_trees(length: int, orders: np.ndarray, log_probs: np.ndarray) -> list[BeamTree]:
    weights = np.exp(log_probs - log_probs.max())
    return [
        BeamTree(order[: length - 1].tolist(), float(log_prob), float(share))
        for order, log_prob, share in zip(orders, log_probs, weights / weights.sum(), strict=True)
        if log_prob > -np.inf
    ]


def as_one_batch(inputs: Sequence[Texts], trees: Sequence[Texts] | None = None) -> Batch:
    """The tokens, the lengths and any trees, padded to the longest text."""
    size = max(len(text) for texts in inputs for text in texts)
    rows = (_arrays(texts, trees[n] if trees else None, size) for n, texts in enumerate(inputs))
    return tuple(map(np.stack, zip(*rows, strict=True)))


def _arrays(texts: Texts, orders: Texts | None, size: int) -> tuple[np.ndarray, ...]:
    columns: list[list[Any]] = [
        [[*text, *[0] * (size - len(text))] for text in texts],
        [len(text) for text in texts],
    ]
    if orders:
        columns.append([[*order, *range(len(order), size - 1)] for order in orders])
    return tuple(np.array(column if len(texts) > 1 else column[0], np.int32) for column in columns)
