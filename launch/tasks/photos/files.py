"""Finding the pictures in users' folders."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from launch.data.files import read_text
from launch.data.images import PHOTO_FORMATS, RAW_SUFFIXES
from launch.runtime.errors import UserError

MAX_PICTURES = 200_000  # of one flag; their vectors take 600 MB
# Pictures in formats that are not read are listed too, so that each gets a row that says so.
_NOT_READ = ("heic", "heif", "hif", "jxl", "jp2", "psd")
_SUFFIXES = frozenset(
    f".{suffix.lower()}"
    for suffix in (*PHOTO_FORMATS, "jpg", "jpe", "jfif", "mpo", "tif", *_NOT_READ, *RAW_SUFFIXES)
)
# Thumbnails, bins and snapshots, which macOS, Windows, Synology and QNAP keep among users' folders.
_SYSTEM_FOLDERS = frozenset(
    (
        *("__macosx", "$recycle.bin", "system volume information"),
        *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot"),
    )
)


class Listing(NamedTuple):
    """The pictures that some paths lead to, and the other things in their folders."""

    pictures: list[Path]
    others: list[Path]


def list_pictures(paths: Iterable[Path]) -> Listing:
    """A file that is named is a picture. A folder gives its own, and its folders', in order."""
    found = Listing([], [])
    for path in paths:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
        inside = list(_walk(path)) if path.is_dir() else [(path, True)]
        if not any(is_picture for _, is_picture in inside):
            raise UserError(f"{path}: this folder holds no pictures")
        for file, is_picture in inside:
            (found.pictures if is_picture else found.others).append(file)
        if len(found.pictures) > MAX_PICTURES:
            raise UserError(f"{path}: more pictures than the limit of {MAX_PICTURES:,}")
    return found


def list_classes(folder: Path) -> tuple[dict[str, list[Path]], list[Path]]:
    """The pictures in each of a folder's folders, by its name; and all the other files."""
    if not folder.is_dir():
        raise UserError(
            f"{folder}: no such folder. It must hold a folder of pictures for each class"
        )
    classes, others = {}, []
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not _is_hidden(path.name):
            classes[path.name], passed_over = list_pictures([path])
            others += passed_over
        else:
            others.append(path)
    if len(classes) < 2:
        raise UserError(
            f"{folder}: it must hold a folder of pictures for each of two or more classes"
        )
    return classes, others


def note_others(others: list[Path]) -> None:
    """Says in the log what was passed over."""
    if others:
        logging.getLogger(__name__).info(
            "passed over %d file(s) that are hidden, no pictures, or of no class (first: %s)",
            len(others),
            others[0],
        )


def read_terms(path: Path) -> list[str]:
    """A file's lines that are not blank, each once."""
    lines = (" ".join(line.split()) for line in read_text(path).split("\n"))
    return list(dict.fromkeys(filter(None, lines)))


def _walk(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether it is a picture. Links are followed, and no folder is read twice."""
    seen: set[str] = set()

    def refuse(error: OSError) -> None:
        raise UserError(f"{error.filename}: cannot be read: {error.strerror}")

    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            folders.clear()
            continue
        seen.add(real)
        yield from ((Path(place, name), False) for name in sorted(filter(_is_hidden, folders)))
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for path in (Path(place, name) for name in sorted(names)):
            yield path, path.suffix.lower() in _SUFFIXES and not _is_hidden(path.name)


def _is_hidden(name: str) -> bool:
    """macOS keeps a ._NAME beside each file on other disks, and in a folder of each archive."""
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS
