"""A pretrained encoder as a config asks for it, which gives each word a vector."""

import dataclasses
import functools
import hashlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.pretrained.bert_files import read_architecture, read_weights
from launch.pretrained.hub import model_file, revision_of
from launch.pretrained.spelling import Speller, Spelt
from launch.runtime import devices
from launch.runtime.batching import Batching, round_up
from launch.runtime.errors import UserError
from launch.runtime.precision import DOTS, usable, with_kernels_in
from pretrained_jax import bert
from pretrained_jax.pieces import Row, cuts_of, pack, pooled
from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.runs import runs_of
from tree_jax.tasks.text.tokens import Runs, Words

Passage = tuple[Runs, ...]  # what the encoder reads at once: a text, or a pair
_FLAG = "--config.encoder.source"
_PIECES_ON_A_CPU = 1024  # at once
_SHORTEST_ROW = 64  # longer rows would pack no tighter, and their attention costs more
_FEW_ROWS = 8  # so few go one by one


@dataclasses.dataclass(frozen=True, eq=False)
class Encoder:
    """A pretrained encoder with its tokenizer."""

    settings: ConfigDict  # the config's section
    sizes: bert.Architecture
    params: Mapping[str, Any]  # on the host, with all its layers
    speller: Speller
    digest: str  # of the weights and the tokenizer's pieces
    revision: str  # its commit on Hugging Face; empty for a folder

    def __repr__(self) -> str:
        return f"<Encoder {self.settings.source}: {self.sizes}>"

    @property
    def record(self) -> dict[str, Any]:
        """What a model stores of it."""
        sizes = dataclasses.asdict(self.sizes)
        return {"sha256": self.digest, "sizes": sizes, "spelling": self.speller.version}

    @property
    def precision(self) -> str:
        """Of the operands of its products, on this device."""
        return usable(self.settings.precision)

    @property
    def frozen_layers(self) -> int:
        """How many, from the lowest, make the features. Tuned layers come after them."""
        return int(self.settings.layers or self.sizes.layers) - self.settings.tuned_layers

    def tuned_params(self, layer_names: Sequence[str]) -> dict[str, Any]:
        """What a `FeatureFrame` starts from. The marks' states hardly vary with the text."""
        spelt = self.speller.spell([(("It",), ("is", "."))])
        (states,) = self._states([self._whole(spelt)])
        layers = self.params["layers"][self.frozen_layers :]
        return {"marks": states[[0, -1]], **dict(zip(layer_names, layers, strict=False))}

    def runs_of(self, words: Words, raw: str = "") -> Runs:
        """The words as a `Passage` holds them, with the spaces that their raw text has."""
        return runs_of(words, raw if self.speller.keeps_raw_spaces else "")

    def pieces_of(self, text: str) -> list[int]:
        """Splits a raw text as `bert.encode` takes it, with the marks at both ends.

        Raises:
          ValueError: If there are more pieces than the encoder reads at once.
        """
        spelt = self.speller.spell([self.runs_of(tokenise(text), text)])
        pieces, _ = self._whole(spelt)
        if len(pieces) > self.sizes.window:
            raise ValueError(
                f"the text has {len(pieces)} pieces. The encoder reads at most {self.sizes.window}"
            )
        return list(map(int, pieces))

    def features(self, passages: Sequence[Passage]) -> np.ndarray:
        """`[words, width]` in float16: all the words of all the passages, in order."""
        spellings = list(map(self.speller.spell, passages))
        cuts = [cuts_of(len(spelt.pieces), self.sizes.window - 2) for spelt in spellings]
        windows = [
            self._marked(spelt, cut.read)
            for spelt, of_passage in zip(spellings, cuts, strict=True)
            for cut in of_passage
        ]
        states = iter(self._states(windows))
        found = []
        for spelt, of_passage in zip(spellings, cuts, strict=True):
            # The first state of a window is its mark's.
            parts = [
                next(states)[1 + kept.start - read.start :][: len(kept)]
                for read, kept in of_passage
            ]
            found.append(pooled(np.concatenate(parts), spelt.words).astype(np.float16))
        return np.concatenate(found)

    def reads_at_once(self, passage: Passage) -> bool:
        """Whether all its pieces fit in one window, as `attention` needs."""
        return self._whole(self.speller.spell(passage)).shape[1] <= self.sizes.window

    def attention(
        self, passages: Sequence[Passage], heads: Sequence[int] | None = None
    ) -> list[np.ndarray]:
        """Each passage's `[heads, words, words]`: how much each word attends to each.

        With `heads`, which count up through the layers, it is their mean, `[words, words]`.
        """

        def run(batch: bert.Packed) -> jax.Array:
            weights = self._run(bert.attention, batch)
            return weights if heads is None else weights[:, np.array(heads)].mean(1)

        spellings = list(map(self.speller.spell, passages))
        found = {}
        for index, of_row, place in self._map_windows(run, list(map(self._whole, spellings))):
            spelt, weights = spellings[index], of_row[..., place, place]
            holds = np.zeros((len(spelt.words), weights.shape[-1]), np.float32)
            for word, pieces in enumerate(spelt.words):
                holds[word, 1 + pieces.start : 1 + pieces.stop] = 1  # after the first mark
            # A word gives the mean of what its pieces give, and gets the sum of what they get.
            found[index] = holds / holds.sum(1, keepdims=True) @ weights @ holds.T
        return [found[index] for index in range(len(passages))]

    def _whole(self, spelt: Spelt) -> np.ndarray:
        return self._marked(spelt, range(len(spelt.pieces)))

    def _marked(self, spelt: Spelt, read: range) -> np.ndarray:
        """`[2, length]`, the pieces and the segments of one window."""
        pieces, segments = (
            spelt.pieces[read.start : read.stop],
            spelt.segments[read.start : read.stop],
        )
        marked = [self.speller.first_mark, *pieces, self.speller.last_mark]
        return np.array([marked, [0, *segments, segments[-1]]], np.int32)

    def _states(self, windows: Sequence[np.ndarray]) -> list[np.ndarray]:
        outputs = self._map_windows(functools.partial(self._run, bert.encode_packed), windows)
        found = {index: of_row[place] for index, of_row, place in outputs}
        return [found[index] for index in range(len(windows))]

    def _map_windows(
        self, run: Callable[[bert.Packed], jax.Array], windows: Sequence[np.ndarray]
    ) -> Iterator[tuple[int, np.ndarray, slice]]:
        """Yields each window's index, what `run` makes of its row, and its place in that row."""
        lengths = [window.shape[1] for window in windows]
        shortest = min(sum(lengths), _SHORTEST_ROW)

        def size_for(length: int) -> int:
            return min(_bucket(max(length, shortest)), self.sizes.window)

        for size, alike in itertools.groupby(pack(lengths, size_for), lambda row: row.size):
            rows, at_once = list(alike), max(1, self._pieces_at_once // size)
            left_over = len(rows) % at_once
            in_batches = len(rows) - left_over if left_over <= _FEW_ROWS else len(rows)
            for count, part in (at_once, rows[:in_batches]), (1, rows[in_batches:]):
                outputs = Batching(count).stream(run, [_packed(row, windows) for row in part])
                for row, output in zip(part, outputs, strict=True):
                    yield from ((index, output, place) for index, place in row.places.items())

    def _run(self, function: Callable[..., jax.Array], batch: bert.Packed) -> jax.Array:
        with jax.default_matmul_precision("highest" if self.precision == "float32" else "default"):
            return function(self.sizes, self._frozen, batch, DOTS[self.precision])

    @property
    def _pieces_at_once(self) -> int:
        return _PIECES_ON_A_CPU * (16 if devices.is_accelerator() else 1)

    @functools.cached_property
    def _frozen(self) -> Any:
        """On this host's first device: every host computes the features that it needs."""
        used = {**self.params, "layers": self.params["layers"][: self.frozen_layers]}
        return jax.device_put(with_kernels_in(self.precision, used))


def open_encoder(
    settings: ConfigDict,
    record: JsonObject | None = None,
    revision: str = "",
    spelling: type[Speller] = Speller,
) -> Encoder:
    """With a model's `record`, it refuses any other encoder than that model's."""
    source = settings.source
    if Path(source).is_file():
        raise UserError(f"{source}: {_FLAG} takes the model's folder, not one of its files")

    def file(name: str) -> Path:
        return model_file(
            source, f"{_FLAG}: a folder, with the model's other files", name, revision
        )

    config_file = file("config.json")
    revision = revision_of(source, config_file)  # so that all files are of one commit
    sizes = read_architecture(config_file, source)
    if record and record["sizes"] != dataclasses.asdict(sizes):
        raise _not_its_encoder(source, "its sizes differ")
    if not settings.tuned_layers <= (settings.layers or sizes.layers) <= sizes.layers:
        raise UserError(
            f"{source} has {sizes.layers} layers. config.encoder.layers may be no more than that, "
            "and config.encoder.tuned_layers no more than config.encoder.layers"
        )
    speller = spelling(file("tokenizer.json"), sizes.pieces)
    params, of_weights = read_weights(file("model.safetensors"), sizes)
    digest = hashlib.sha256((of_weights + speller.digest).encode()).hexdigest()
    if record and record["sha256"] != digest:
        raise _not_its_encoder(source, "its weights or its tokenizer differ")
    return Encoder(settings, sizes, params, speller, digest, revision)


def _not_its_encoder(source: str, sign: str) -> UserError:
    return UserError(
        f"{source} is not the encoder that this model trained on: {sign}. "
        f"{_FLAG} takes the folder or the name of the right one"
    )


def _packed(row: Row, windows: Sequence[np.ndarray]) -> bert.Packed:
    arrays = np.zeros((3, row.size), np.int32)
    for index, place in row.places.items():
        arrays[:2, place] = windows[index]
        arrays[2, place] = np.arange(place.stop - place.start)
    return bert.Packed(*arrays)


def _bucket(length: int) -> int:
    """6, 8, 12, 16, 24, 32 and so on: few shapes, and little padding."""
    return min(round_up(length, 6), round_up(length, 8))
