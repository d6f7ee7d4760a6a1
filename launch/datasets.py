"""TFDS without TensorFlow: preparing our builders, and opening prepared data sets."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import TypeVar

import requests
import tensorflow_datasets as tfds
from tensorflow_datasets.core import read_only_builder
from tensorflow_datasets.core.download import download_manager, util

from launch import hosts
from launch.errors import UserError

T = TypeVar("T")


def prepare(builder: tfds.core.DatasetBuilder, what: str, advice: str, *, check: bool) -> None:
    """Downloads on first use, into TFDS_DATA_DIR. `check` demands the builder's checksums."""
    work = functools.partial(_prepare_here, builder, what, advice, check)
    hosts.on_first(work)  # the hosts may share that folder
    hosts.on_each((lambda: None) if hosts.is_first() else work)


def _prepare_here(builder: tfds.core.DatasetBuilder, what: str, advice: str, check: bool) -> None:
    settings = tfds.download.DownloadConfig(
        force_checksums_validation=check, try_download_gcs=False
    )
    try:
        with contextlib.redirect_stdout(sys.stderr):
            builder.download_and_prepare(download_config=settings)
    except download_manager.NonMatchingChecksumError:
        raise UserError(
            f"the downloaded {what} is damaged: its checksum is wrong. {advice}"
        ) from None
    except (requests.RequestException, util.DownloadError) as error:
        raise UserError(
            f"the {what} could not be downloaded ({type(error).__name__}). {advice}"
        ) from None


def read_prepared(name: str, read: Callable[[tfds.core.DatasetBuilder], T], features: str) -> T:
    """Reads a data set that is in TFDS_DATA_DIR. It uses no network."""
    try:
        return read(read_only_builder.builder_from_files(name))
    except tfds.core.DatasetNotFoundError:
        raise UserError(
            f"tfds:{name}: no data set of that name is prepared in TFDS_DATA_DIR"
        ) from None
    except (KeyError, ValueError, NotImplementedError) as error:
        raise UserError(f"tfds:{name}: not array_record data with {features}: {error!r}") from None
