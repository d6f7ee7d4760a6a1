"""The cache of features: arrays that a pretrained network computed, each in a file of its own."""

import contextlib
import functools
import hashlib
import io
import itertools
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from launch.data.files import write_whole
from launch.runtime import devices
from launch.runtime.errors import UserError

_CHECKSUM_BYTES = 4
_MOST_OPEN_FILES = 128  # well under the least that a system allows a process


class FeatureCache:
    """A file is NumPy's .npy and then a checksum, so a damaged one counts as absent."""

    def __init__(self, *made_by: object) -> None:
        """`made_by` is all else that features depend on than their inputs, as JSON can hold it."""
        name = key_of(json.dumps([*made_by, devices.rounding()]).encode())
        self.folder = devices.cache_folder() / "features" / name[:16]

    def load(self, key: str) -> np.ndarray | None:
        """The array that was saved under this key, or None."""
        try:
            content = (self.folder / key).read_bytes()
        except OSError:
            return None
        saved, checksum = memoryview(content)[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
        return np.load(io.BytesIO(content)) if saved and _checksum(saved) == checksum else None

    def save(self, key: str, array: np.ndarray) -> Path | None:
        """Gives the file or, if the cache cannot be written, None. That only costs time."""
        content = io.BytesIO()
        np.save(content, array)
        content.write(_checksum(content.getvalue()))
        with contextlib.suppress(OSError, UserError):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.folder / key, content.getvalue())
            return self.folder / key
        return None


def key_of(inputs: bytes) -> str:
    """The name under which the features of these inputs are kept."""
    return hashlib.sha256(inputs).hexdigest()


class FeatureTable:
    """The rows of several arrays as one table. Those in files are read only as they are needed."""

    def __init__(self, parts: Sequence[np.ndarray | Path]) -> None:
        self._parts = parts
        self._mapped = functools.lru_cache(_MOST_OPEN_FILES)(_mapped)
        sizes = (len(self._part(number)) for number in range(len(parts)))
        self._starts = np.array(list(itertools.accumulate(sizes, initial=0)))

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        """For row numbers of any shape, it gives `[*shape, width]`."""
        rows, first = np.asarray(rows), self._part(0)
        part_of_row = np.searchsorted(self._starts, rows, "right") - 1
        gathered = np.empty((*rows.shape, first.shape[1]), first.dtype)
        for number in set(part_of_row.ravel().tolist()):
            in_part = part_of_row == number
            gathered[in_part] = self._part(number)[rows[in_part] - self._starts[number]]
        return gathered

    def _part(self, number: int) -> np.ndarray:
        part = self._parts[number]
        return self._mapped(part) if isinstance(part, Path) else part


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(np.load(path, mmap_mode="r"))


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
