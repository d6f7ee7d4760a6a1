"""SigLIP on users' pictures and phrases. Each vector is kept on disk as soon as it is made."""

import contextlib
import functools
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np
from PIL import Image

from launch.data import images
from launch.data.files import file_digest
from launch.pretrained.cache import FeatureCache, key_of
from launch.pretrained.hub import model_file
from launch.pretrained.siglip_files import read_architecture, read_tower
from launch.pretrained.tokenizer import Tokenizer
from launch.runtime import devices
from launch.runtime.batching import Batching, spread
from launch.runtime.errors import UserError
from launch.runtime.precision import DOTS, usable, with_kernels_in
from launch.runtime.progress import progress_bar
from pretrained_jax import siglip

_FLAG = "--config.siglip: a folder with config.json, model.safetensors and tokenizer.json"
_LAYOUT = 2  # to be raised when the same file would give another vector
_SENTENCE = "a photo of {}."
_ON_A_CPU = 4  # pictures or texts at once
_COMMONEST = 10  # the rank that a tokenizer's first piece is taken to have
_log = logging.getLogger(__name__)


class Towers:
    """Loads a tower only when something is not in the cache.

    Attributes:
      width: Of a vector.
      digest: Of the weights.
      problems: Why each file that could not be read was left out.
    """

    def __init__(self, source: str, at_once: int = 0) -> None:
        self._source, self._at_once = source, at_once
        config = model_file(source, _FLAG, "config.json")
        self._sizes = {tower: read_architecture(config, tower) for tower in ("vision", "text")}
        self.width = self._sizes["vision"].width
        self._weights = model_file(source, _FLAG)
        self.digest = file_digest(self._weights)
        self._precision = usable("bfloat16")
        self._cache = FeatureCache(self.digest, _LAYOUT, self._precision)
        self._params = functools.lru_cache(1)(self._read_params)  # so one tower is held at a time
        self.problems: dict[Path, str] = {}

    def encode_pictures(self, pictures: Sequence[Any]) -> np.ndarray:
        """Of paths, Pillow images or arrays. A file that cannot be read gets NaN."""
        return self._encode("vision", pictures, self._picture, "picture")

    def encode_terms(self, terms: Sequence[str]) -> np.ndarray:
        """Each is put in a sentence, as SigLIP saw few bare words."""
        for term in terms:  # so that a long one is refused before any work
            self._text(term)
        return self._encode("text", terms, self._text, "phrase")

    def rarity_of(self, term: str) -> float:
        """About minus the log of its frequency, by Zipf's law: a tokenizer ranks its pieces."""
        return sum(math.log(_COMMONEST + piece) for piece in self._tokenizer.encode(term))

    def encode_pixels(self, pixels: Sequence[np.ndarray]) -> np.ndarray:
        """With no cache, for timing."""
        return np.stack(self._run("vision", pixels))

    def pixels_of(self, picture: Any) -> np.ndarray:
        """The whole picture, stretched to a square as in SigLIP's training."""
        side = self._sizes["vision"].side
        if isinstance(picture, str | Path):
            image = images.read_photo(Path(picture), side)
        elif isinstance(picture, Image.Image):
            image = images.as_seen(picture, "white")
        elif np.asarray(picture).dtype == np.uint8 and np.ndim(picture) in (2, 3):
            image = images.as_seen(Image.fromarray(np.asarray(picture)), "white")
        else:
            raise ValueError(
                "a picture must be a path, a Pillow image, or an array of uint8 pixels"
            )
        return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC))

    def _picture(self, picture: Any) -> tuple[str, Callable[[], Any]]:
        """Its key in the cache, and how to make the tower's input. A file is known by its bytes."""
        if isinstance(picture, str | Path):
            return file_digest(Path(picture)), lambda: self.pixels_of(picture)
        pixels = self.pixels_of(picture)
        return key_of(pixels.tobytes()), lambda: pixels

    def _text(self, term: str) -> tuple[str, Callable[[], Any]]:
        pieces = self._tokenizer.encode(_SENTENCE.format(term), with_marks=True)
        most = self._sizes["text"].positions
        if len(pieces) > most:
            raise ValueError(
                f"{term[:40]!r}… has {len(pieces)} pieces of words; the limit is {most}"
            )
        padded = np.pad(np.array(pieces, np.int32), (0, most - len(pieces)), mode="edge")
        return key_of(padded.tobytes()), lambda: padded

    def _encode(
        self, tower: str, items: Sequence[Any], prepare: Callable[[Any], Any], unit: str
    ) -> np.ndarray:
        vectors = np.full((len(items), self.width), np.nan, np.float32)
        waiting: list[tuple[int, str, Any]] = []

        def encode(batch: Sequence[tuple[int, str, Any]]) -> None:
            made = self._run(tower, [inputs for _, _, inputs in batch])
            for (row, key, _), vector in zip(batch, made, strict=True):
                vectors[row] = vector
                self._cache.save(key, vectors[row])

        # The tower runs in a thread, so that the next batch's files are decoded meanwhile.
        with progress_bar("encoding", len(items), unit) as bar, ThreadPoolExecutor(1) as thread:
            running = thread.submit(lambda: None)
            for row, item in enumerate(items):
                with self._noting_problems(item):
                    key, make_inputs = prepare(item)
                    if (kept := self._cache.load(key)) is None:
                        waiting.append((row, key, make_inputs()))
                    else:
                        vectors[row] = kept
                if waiting and (len(waiting) == self._batching.size or row == len(items) - 1):
                    running.result()
                    running, waiting = thread.submit(encode, waiting), []
                bar.update()
            running.result()
        return vectors

    @contextlib.contextmanager
    def _noting_problems(self, item: Any) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            if Path(item) not in self.problems:
                _log.warning("warning: %s", error)
            self.problems[Path(item)] = str(error).removeprefix(f"{Path(item)}: ")

    def _run(self, tower: str, inputs: Sequence[Any]) -> list[np.ndarray]:
        encode = siglip.encode_pictures if tower == "vision" else siglip.encode_texts
        sizes, params, dot = self._sizes[tower], self._params(tower), DOTS[self._precision]
        return self._batching.map(lambda batch: encode(sizes, params, batch, dot), inputs)

    def _read_params(self, tower: str) -> siglip.Tower:
        everywhere = devices.replicated() if self._batching.sharding else None
        params = read_tower(self._weights, tower, self._sizes[tower])
        layers = with_kernels_in(self._precision, params["layers"])
        return spread({**params, "layers": layers}, everywhere)

    @functools.cached_property
    def _batching(self) -> Batching:
        """Hosts' caches differ, so each of several hosts works alone."""
        if jax.process_count() > 1:
            return Batching(self._at_once or _ON_A_CPU)
        return devices.batching(self._at_once, on_cpu=_ON_A_CPU)

    @functools.cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(model_file(self._source, _FLAG, "tokenizer.json"))
