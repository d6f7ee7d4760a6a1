"""The features of many inputs as one table, which is computed once and kept on disk."""

import functools
import hashlib
import itertools
import json
import logging
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import filelock
import numpy as np
from ml_collections import ConfigDict

from launch.runtime import devices
from launch.runtime.errors import UserError
from launch.runtime.progress import progress_bar
from launch.tasks.encoder.model import Encoder, Passage
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.tokens import Runs

_LAYOUT = 2  # to be raised when the same settings would give other features
_WORDS_AT_ONCE = 50_000  # between writes, so the most work that an interruption loses
_CHECKSUM_BYTES = 4
MOST_TUNED_WORDS = 512
_log = logging.getLogger(__name__)


class Features(NamedTuple):
    """One table for the words of many inputs, in which equal texts share their rows."""

    table: np.ndarray  # `[1 + words, width]`; the first row, of zeros, is for padding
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
    runs_of = functools.lru_cache(1)(encoder.speller.runs_of)  # a sentence's phrases come in a row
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
    table = (_from_disk if cached else _computed)(encoder, list(starts))
    return Features(table, rows)


def _computed(encoder: Encoder, passages: Sequence[Passage]) -> np.ndarray:
    padding = np.zeros((1, encoder.sizes.width), np.float16)
    return np.concatenate([padding, *map(encoder.features, _chunks(passages))])


def _from_disk(encoder: Encoder, passages: Sequence[Passage]) -> np.ndarray:
    width = encoder.sizes.width
    numbers = _kept_on_disk(
        _path_of(encoder, passages), passages, encoder.features, lambda words: words * width, width
    )
    return numbers.reshape(-1, width)


def attention_of(
    encoder: Encoder, passages: Sequence[Passage], heads: Sequence[int]
) -> list[np.ndarray]:
    """What `Encoder.attention` gives for these heads, which is kept on disk too."""

    def compute(chunk: Sequence[Passage]) -> np.ndarray:
        return np.concatenate(encoder.attention(chunk, heads), axis=None, dtype=np.float16)

    path = _path_of(encoder, passages, heads)
    numbers = _kept_on_disk(path, passages, compute, lambda words: words**2)
    sizes = list(map(_words_in, passages))
    parts = np.split(numbers, np.cumsum(np.square(sizes))[:-1])
    return [part.reshape(size, size) for part, size in zip(parts, sizes, strict=True)]


def _path_of(encoder: Encoder, *inputs: object) -> Path:
    settings = _LAYOUT, encoder.digest, encoder.frozen_layers, encoder.settings.precision
    described = json.dumps([settings, devices.rounding(), encoder.speller.version, *inputs])
    name = hashlib.sha256(described.encode()).hexdigest()[:32]
    return devices.cache_folder() / "features" / f"{name}.float16"


def _kept_on_disk(
    path: Path,
    passages: Sequence[Passage],
    compute: Callable[[Sequence[Passage]], np.ndarray],
    numbers_for: Callable[[int], int],
    zeros: int = 0,
) -> np.ndarray:
    """So many zeros, and then all passages' numbers, whose count follows from that of their words.

    The file is bare float16, added chunk by chunk. Beside it lie the chunks' checksums, which say
    how far an earlier run came, and how much of its work is still sound.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    chunks, number_bytes = _chunks(passages), np.dtype(np.float16).itemsize
    words = [list(map(_words_in, chunk)) for chunk in chunks]
    sizes = (sum(map(numbers_for, counts)) for counts in words)
    ends = [end * number_bytes for end in itertools.accumulate(sizes, initial=zeros)]
    with (
        filelock.FileLock(path.with_suffix(".lock")),
        path.open("a+b") as file,
        path.with_suffix(".crc").open("a+b") as checksums,
    ):
        done = _sound_chunks(file, checksums, ends)
        if done < len(chunks):
            total, megabytes = sum(map(sum, words)), ends[-1] / 1e6
            _log.info("keeping the features of %d words in %s (%.0f MB)", total, path, megabytes)
            file.truncate(ends[done] if done else 0)
            file.truncate(ends[done])  # which makes the zeros
            checksums.truncate(done * _CHECKSUM_BYTES)
            with progress_bar("encoding", total, "word", sum(map(sum, words[:done]))) as bar:
                for chunk, counts in zip(chunks[done:], words[done:], strict=True):
                    content = compute(chunk).tobytes()
                    for target, addition in (file, content), (checksums, _checksum(content)):
                        target.write(addition)
                        target.flush()
                    bar.update(sum(counts))
    return np.asarray(np.memmap(path, np.float16, "r", shape=ends[-1] // number_bytes))


def _sound_chunks(file: BinaryIO, checksums: BinaryIO, ends: Sequence[int]) -> int:
    """Counts the chunks before the first that is missing or damaged."""
    file.seek(ends[0])
    checksums.seek(0)
    for number, (start, end) in enumerate(itertools.pairwise(ends)):
        if _checksum(file.read(end - start)) != checksums.read(_CHECKSUM_BYTES):
            return number
    return len(ends) - 1


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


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
