"""The four kinds of `--data`: generated, paper, tfds:NAME and a path."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from launch.data.datasets import Dataset

T = TypeVar("T")
GENERATED, PAPER, _PREPARED = "generated", "paper", "tfds:"


def is_path(source: str) -> bool:
    """Whether a source names a file or a folder."""
    return source not in (GENERATED, PAPER) and not source.startswith(_PREPARED)


def read_source(
    source: str,
    generate: Callable[[], T],
    dataset: Callable[[], "Dataset[T]"],
    read_path: Callable[[Path], T],
) -> T:
    """Calls the one reader that a source asks for. A reader that a task lacks raises UserError.

    `dataset` serves both `paper` and `tfds:`. It is a function, since TFDS is slow to import.
    """
    if source == GENERATED:
        return generate()
    if source == PAPER:
        return dataset().read_published()
    if source.startswith(_PREPARED):
        return dataset().read_prepared(source.removeprefix(_PREPARED))
    return read_path(Path(source))
