"""A user's domain, whose texts become arrays by functions of the user's."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import PyTree

from l3_jax.domain import Episode, Examples
from l3_jax.methods import Method
from l3_jax.pairs.learner import INPUTS_AT_ONCE, PairLearner, padded
from l3_jax.pairs.tasks import Pair, Task
from l3_jax.words import Vocabulary


class Codec(NamedTuple):
    """From one text to a pytree of arrays of fixed shapes, and from an output's arrays back."""

    encode_input: Callable[[str], PyTree]
    encode_output: Callable[[str], PyTree]
    decode_output: Callable[[PyTree], str]

    def inputs(self, texts: Sequence[str]) -> PyTree:
        """With a row for each. Raises ValueError, naming a text that cannot be encoded."""
        return _stacked(self.encode_input, texts)

    def examples(self, pairs: Sequence[Pair]) -> Examples:
        """The inputs and the outputs. Raises ValueError for an output that cannot be written."""
        outputs = _stacked(self._checked_output, [output for _, output in pairs])
        return self.inputs([given for given, _ in pairs]), outputs

    def _checked_output(self, text: str) -> PyTree:
        """Answers are compared as text, so one that is written in another way is never right."""
        arrays = _as_arrays(self.encode_output(text))
        if (written := self.decode_output(arrays)) != text:
            raise ValueError(f"this domain writes that output as {written!r}")
        return arrays


def _as_arrays(encoded: PyTree) -> PyTree:
    """A list of numbers is one array, and a tuple or a dict holds several."""
    return jax.tree.map(np.asarray, encoded, is_leaf=lambda part: isinstance(part, list))


def _stacked(encode: Callable[[str], PyTree], texts: Sequence[str]) -> PyTree:
    numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    rows, first_shapes = [], None
    for text in numbers:
        try:
            rows.append(_as_arrays(encode(text)))
        except (ValueError, LookupError) as error:
            raise ValueError(f"cannot encode {text!r}: {error}") from error
        shapes = [leaf.shape for leaf in jax.tree.leaves(rows[-1])]
        if shapes != (first_shapes := first_shapes or shapes):
            raise ValueError(
                f"{text!r} is encoded with the shapes {shapes}, and {texts[0]!r} with "
                f"{first_shapes}. The domain must pad all to one size"
            )
    order = [numbers[text] for text in texts]
    return jax.tree.map(lambda *leaves: np.stack(leaves)[order], *rows)


@dataclasses.dataclass(frozen=True, repr=False)
class CodedLearner(PairLearner[Method, Vocabulary]):
    """What `launch.load_model` gives for a model of a `launch.Domain`."""

    codec: Codec

    def check_pair(self, given: str, output: str = "") -> None:
        """Refuses what the domain cannot encode."""
        if output:
            self.codec.examples([(given, output)])
        else:
            self.codec.inputs([given])

    def unknown_words(self, description: str) -> list[str]:
        """Those that no training description had."""
        return self.vocabulary.unknown_words(description)

    def _encode_descriptions(self, texts: Sequence[str]) -> np.ndarray:
        tokens = self.vocabulary.encode(texts)
        width = padded(tokens.shape[1], self.method.max_length)
        return np.pad(tokens, ((0, 0), (0, width - tokens.shape[1])))

    def _decode_description(self, tokens: Sequence[int]) -> str:
        return self.vocabulary.decode(np.asarray(tokens))

    def _encode_examples(self, pairs: Sequence[Pair]) -> Examples:
        return self.codec.examples(pairs)

    def _encode_inputs(self, texts: Sequence[str]) -> PyTree:
        return self.codec.inputs([texts[n % len(texts)] for n in range(INPUTS_AT_ONCE)])

    def _decode_outputs(self, inputs: Sequence[str], predicted: PyTree) -> list[str]:
        return [self.codec.decode_output(_rows_of(predicted, n)) for n in range(len(inputs))]


class Episodes:
    """Draws a task uniformly, one of its descriptions, and pairs for its examples and queries."""

    def __init__(self, tasks: Sequence[Task], codec: Codec, vocabulary: Vocabulary) -> None:
        self._pairs = codec.examples([pair for task in tasks for pair in task.pairs])
        self._pair_counts = np.array([len(task.pairs) for task in tasks])
        wordings = [task.descriptions or ("",) for task in tasks]
        self._descriptions = vocabulary.encode(text for texts in wordings for text in texts)
        self._description_counts = np.array(list(map(len, wordings)))
        self._first_pairs = np.cumsum(self._pair_counts) - self._pair_counts
        self._first_descriptions = np.cumsum(self._description_counts) - self._description_counts

    def draw(
        self, rng: np.random.Generator, size: int, examples: int, queries: int, share: slice
    ) -> Episode:
        """No pair is both an example and a query. A task with too few pairs repeats some."""
        tasks = rng.integers(len(self._pair_counts), size=size)
        texts = self._first_descriptions[tasks] + rng.integers(self._description_counts[tasks])
        counts = self._pair_counts[tasks, None]
        is_absent = np.arange(counts.max()) >= counts
        shuffled = (rng.random(is_absent.shape) + is_absent).argsort(1)
        asked = np.clip(counts - examples, 1, queries)
        places = asked + np.arange(examples) % (counts - asked), np.arange(queries) % asked
        shown, held_back = (
            _rows_of(
                self._pairs, self._first_pairs[tasks, None] + np.take_along_axis(shuffled, at, 1)
            )
            for at in places
        )
        batch: Episode = _rows_of(
            Episode(shown, held_back, self._descriptions[texts], tasks), share
        )
        return batch


def _rows_of(arrays: PyTree, rows: np.ndarray | int | slice) -> PyTree:
    return jax.tree.map(lambda leaf: leaf[rows], arrays)
