"""The features of many inputs as one table, which is computed once and kept on disk."""

import functools
import itertools
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from ml_collections import ConfigDict

from launch.pretrained.cache import FeatureCache, FeatureTable, key_of
from launch.pretrained.encoder import Encoder, Passage
from launch.runtime.errors import UserError
from launch.runtime.progress import progress_bar
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Runs

_WORDS_AT_ONCE = 50_000  # between writes, so the most work that an interruption loses
MOST_TUNED_WORDS = 512
_log = logging.getLogger(__name__)


class Features(NamedTuple):
    """One table for the words of many inputs, in which equal texts share their rows."""

    table: FeatureTable  # `[1 + words, width]`; the first row, of zeros, is for padding
    rows: list[tuple[range, ...]]  # for each example and each of its texts, the words' rows


def check_lengths(settings: ConfigDict, examples: Iterable[Example]) -> None:
    """Frozen layers read any length in windows, but tuned ones attend over a whole input."""
    for example in examples if settings.tuned_layers else ():
        if (length := max(map(len, example.texts))) > MOST_TUNED_WORDS:
            raise UserError(
                f"{example.origin.place}: a text has {length} tokens, and tuned "
                f"layers read at most {MOST_TUNED_WORDS}. A model with "
                "config.encoder.tuned_layers=0 has no such limit"
            )


def features_of(encoder: Encoder, examples: Sequence[Example], *, cached: bool) -> Features:
    """A phrase has the features that its words have in its sentence."""
    together = encoder.settings.pairs_together
    starts: dict[Passage, int] = {}
    runs_of = functools.lru_cache(1)(encoder.runs_of)  # a sentence's phrases come in a row
    rows, size = [], 1
    for example in examples:
        words = (example.within.sentence,) if example.within else example.texts
        raw = example.origin.texts or [""] * len(words)
        texts = tuple(map(runs_of, words, raw))
        of_texts = []
        for passage in [texts] if together else [(text,) for text in texts]:
            if passage not in starts:
                starts[passage], size = size, size + _words_in(passage)
            ends = itertools.accumulate(map(_words_of, passage), initial=starts[passage])
            of_texts += list(itertools.starmap(range, itertools.pairwise(ends)))
        if example.within:
            of_texts = [of_texts[0][example.within.first :][: len(example.texts[0])]]
        rows.append(tuple(of_texts))
    parts: list[np.ndarray | Path] = [np.zeros((1, encoder.sizes.width), np.float16)]
    if cached:
        on_disk = _cached(_cache_of(encoder), list(starts), encoder.features)
        parts += [features if path is None else path for features, path in on_disk]
    else:
        parts += map(encoder.features, _chunks(list(starts)))
    return Features(FeatureTable(parts), rows)


def attention_of(
    encoder: Encoder, passages: Sequence[Passage], heads: Sequence[int]
) -> list[np.ndarray]:
    """What `Encoder.attention` gives for these heads, which is kept on disk too."""

    def compute(chunk: Sequence[Passage]) -> np.ndarray:
        return np.concatenate(encoder.attention(chunk, heads), axis=None, dtype=np.float16)

    chunks = _cached(_cache_of(encoder, heads), passages, compute)
    numbers = np.concatenate([weights for weights, _ in chunks])
    sizes = list(map(_words_in, passages))
    parts = np.split(numbers, np.cumsum(np.square(sizes))[:-1])
    return [part.reshape(size, size) for part, size in zip(parts, sizes, strict=True)]


def _cache_of(encoder: Encoder, heads: Sequence[int] = ()) -> FeatureCache:
    settings = encoder.frozen_layers, encoder.precision, encoder.speller.version
    return FeatureCache(encoder.digest, settings, heads)


def _cached(
    cache: FeatureCache,
    passages: Sequence[Passage],
    compute: Callable[[Sequence[Passage]], np.ndarray],
) -> Iterator[tuple[np.ndarray, Path | None]]:
    """Each chunk's array and the file that holds it. It computes those that the cache lacks."""
    words, is_announced = sum(map(_words_in, passages)), False
    with progress_bar("encoding", words, "word") as bar:
        for chunk in _chunks(passages):
            key = key_of(json.dumps(chunk).encode())
            if (array := cache.load(key)) is not None:
                bar.total -= sum(map(_words_in, chunk))  # they say nothing of the pace
                yield array, cache.folder / key
                continue
            if not is_announced:
                _log.info("keeping the features of %d words in %s", words, cache.folder)
                is_announced = True
            array = compute(chunk)
            yield array, cache.save(key, array)
            bar.update(sum(map(_words_in, chunk)))


def _chunks(passages: Sequence[Passage]) -> list[list[Passage]]:
    chunks: list[list[Passage]] = []
    words = _WORDS_AT_ONCE
    for passage in passages:
        if words >= _WORDS_AT_ONCE:
            chunks.append([])
            words = 0
        chunks[-1].append(passage)
        words += _words_in(passage)
    return chunks


def _words_in(passage: Passage) -> int:
    return sum(map(_words_of, passage))


def _words_of(text: Runs) -> int:
    return sum(map(len, text))
