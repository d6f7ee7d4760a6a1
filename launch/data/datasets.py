"""TFDS without TensorFlow: preparing our builders, and opening prepared data sets."""

import abc
import contextlib
import dataclasses
import hashlib
import importlib.util
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import requests
import tensorflow_datasets as tfds
from tensorflow_datasets.core import read_only_builder
from tensorflow_datasets.core.download import DownloadManager, util

from launch.data.files import JsonObject
from launch.runtime import hosts
from launch.runtime.errors import UserError

T = TypeVar("T")
Rows = Iterable[JsonObject]


class Builder(tfds.core.GeneratorBasedBuilder):
    """Keeps its rows in order. Its class names the data set, and its docstring describes it."""

    VERSION = tfds.core.Version("1.0.0")
    FEATURES: ClassVar[Mapping[str, tfds.typing.FeatureConnectorArg]]
    HOMEPAGE: ClassVar[str | None] = None
    LICENSE: ClassVar[str | None] = None

    @abc.abstractmethod
    def rows_by_split(self, manager: DownloadManager) -> Mapping[str, Rows]:
        """Downloads or generates the data."""

    def _info(self) -> tfds.core.DatasetInfo:
        return tfds.core.DatasetInfo(
            builder=self,
            description=self.__doc__,
            homepage=self.HOMEPAGE,
            license=self.LICENSE,
            disable_shuffling=True,
            features=tfds.features.FeaturesDict(self.FEATURES),
        )

    def _split_generators(self, dl_manager: DownloadManager) -> dict[str, Iterable[object]]:
        splits = self.rows_by_split(dl_manager)
        return {name: self._generate_examples(rows) for name, rows in splits.items()}

    def _generate_examples(self, rows: Rows) -> Iterable[object]:
        return enumerate(rows)


class _WrongHash(Exception):
    pass


@dataclasses.dataclass(frozen=True)
class Dataset(Generic[T]):
    """A task's published data, and how to read it or any other data set with its features."""

    builder: type[tfds.core.DatasetBuilder]
    read: Callable[[tfds.core.DatasetBuilder], T]
    features: str  # in words, for a data set that lacks them
    title: str
    advice: str = ""  # for a download that fails

    def read_published(self) -> T:
        """Downloads and prepares it on first use, in TFDS_DATA_DIR."""
        _require_array_record("--data=paper", self.advice or "Use --data=generated instead")
        return self.read(hosts.in_turns(self._prepared))

    def read_prepared(self, name: str) -> T:
        """Reads a data set that is in TFDS_DATA_DIR. It uses no network."""
        _require_array_record(f"tfds:{name}", "Pass the data's files as --data instead")
        try:
            return self.read(read_only_builder.builder_from_files(name))
        except tfds.core.DatasetNotFoundError:
            raise UserError(
                f"tfds:{name}: no data set of that name is prepared in TFDS_DATA_DIR"
            ) from None
        except (KeyError, ValueError, NotImplementedError) as error:
            raise UserError(
                f"tfds:{name}: not array_record data with {self.features}: {error!r}"
            ) from None

    def _prepared(self) -> tfds.core.DatasetBuilder:
        # A builder looks for splits only as it is made, so that must follow another host's work.
        builder = self.builder(file_format="array_record")
        settings = tfds.download.DownloadConfig(try_download_gcs=False)
        try:
            with contextlib.redirect_stdout(sys.stderr):
                builder.download_and_prepare(download_config=settings)
        except _WrongHash as name:
            raise UserError(
                f"the downloaded {name} is damaged: its hash is wrong. {self.advice}"
            ) from None
        except (requests.RequestException, util.DownloadError) as error:
            raise UserError(
                f"the {self.title} could not be downloaded ({type(error).__name__}). {self.advice}"
            ) from None
        return builder


def _require_array_record(source: str, advice: str) -> None:
    if importlib.util.find_spec("array_record") is None:
        raise UserError(
            f"{source} needs the package array_record, which is not installed. It is made for "
            f"Linux, and for macOS on Apple silicon. {advice}"
        )


def download(manager: DownloadManager, url: str, algorithm: str, digest: str) -> Path:
    """Downloads a file, and checks its hash. The algorithm is one of hashlib's, or git."""
    path = Path(manager.download(url))
    is_git = algorithm == "git"  # which hashes a file's size before its content
    start = hashlib.sha1(b"blob %d\0" % path.stat().st_size) if is_git else hashlib.new(algorithm)
    with path.open("rb") as file:
        is_sound = hashlib.file_digest(file, lambda: start).hexdigest() == digest
    if not is_sound:
        path.unlink()
        # TFDS would refuse a sound download that differs from its record of this one.
        path.with_name(f"{path.name}.INFO").unlink(missing_ok=True)
        raise _WrongHash(url.rpartition("/")[2])
    return path


def records_by_split(builder: tfds.core.DatasetBuilder, wanted: Collection[str]) -> dict[str, Rows]:
    """The wanted splits, under our names for them. Records are read only when they are used."""
    sources = builder.as_data_source()
    named = {"val" if name == "validation" else str(name): sources[name] for name in sources}
    return {split: rows for split, rows in named.items() if split in wanted}
