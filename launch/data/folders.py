"""Folders and zip archives whose files' names tell their splits."""

import collections
import logging
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PurePath
from typing import TypeVar

from launch.data.files import JSON_SUFFIXES, plain_suffix, too_large
from launch.data.splits import SPLIT_NAMES
from launch.runtime.errors import UserError

T = TypeVar("T")
MAX_BYTES = 1_000_000_000  # of one file, unpacked: SNLI's training pairs take half of this
_SUFFIXES = (*JSON_SUFFIXES, ".tsv", ".csv", ".txt", ".xlsx", ".mrg")
_SPLIT_WORDS = {"mismatched": "mismatched", **SPLIT_NAMES}
# These archives hold each split twice, and their tables are not as exact as their JSON lines.
_OFFICIAL_TWIN = re.compile(r"\w+nli_\d\.\d_\w+\.txt")
_log = logging.getLogger(__name__)


def split_named(name: str) -> str | None:
    """The split that a word of a file's name stands for, as `dev` does for val."""
    words = re.findall("[a-z]+", name.lower())
    return next((split for word, split in _SPLIT_WORDS.items() if word in words), None)


def holds_splits(path: Path) -> bool:
    """Whether it is a folder or a zip archive, and so may hold a file for each split."""
    return path.is_dir() or path.suffix.lower() == ".zip"


def read_splits(
    path: Path,
    wanted: Collection[str],
    read: Callable[[Path, Path], T],
    essence: Callable[[T], object],
) -> dict[str, T | None]:
    """Reads the wanted splits of a folder or a zip archive. The others that it has are None.

    Args:
      path: The folder or archive.
      wanted: The names of the splits to read.
      read: Takes a file, and the path to name in messages.
      essence: What two files of one split, such as train.csv and train.xlsx, must agree in.
    """

    def read_all(names: Iterable[PurePath], fetch: Callable[[PurePath], Path]) -> dict:
        found: dict[str, T | None] = {}
        for split, (first, *twins) in _files_by_split(path, names).items():
            found[split] = None
            if split in wanted:
                found[split] = content = read(fetch(first), path / first)
                for twin in twins:
                    if essence(read(fetch(twin), path / twin)) != essence(content):
                        raise _two_files(path, first, twin, split)
        return found

    if path.is_dir():
        inside = [file for file in path.iterdir() if file.is_file()]
        names = (file.relative_to(path) for file in inside or path.glob("*/*"))
        return read_all(names, path.joinpath)
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:

            def unpack(name: PurePath) -> Path:
                member = archive.getinfo(name.as_posix())
                if member.file_size > MAX_BYTES:
                    raise too_large(path / name, MAX_BYTES, unpacked=True)
                return Path(archive.extract(member, folder))

            return read_all(map(PurePath, archive.namelist()), unpack)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, NotImplementedError) as error:
        raise UserError(f"{path}: not a zip archive that can be read: {error}") from None


def _files_by_split(source: Path, names: Iterable[PurePath]) -> dict[str, list[PurePath]]:
    """A split's files differ only in their suffixes."""
    # Excel keeps a lock file ~$NAME beside a workbook that is open.
    visible = (name for name in names if not any(part[0] in "._~" for part in name.parts))
    candidates = [name for name in visible if plain_suffix(name) in _SUFFIXES]
    found: dict[str, list[PurePath]] = collections.defaultdict(list)
    for name in sorted(candidates, key=lambda name: (_SUFFIXES.index(plain_suffix(name)), name)):
        if split := split_named(_stem(name).name):
            found[split].append(name)
        elif name.stem.lower() != "readme":
            _log.info("%s: left out %s, as no split", source, name)
    if not found:
        raise UserError(
            f"{source}: no file has train, dev, val or test in its name, "
            f"and ends in one of {', '.join(_SUFFIXES)}"
        )
    # GLUE has dev_mismatched, and test_mismatched whose labels are secret.
    if labelled := [name for name in found.get("mismatched", ()) if "test" not in name.stem]:
        found["mismatched"] = labelled
    for split, (first, *others) in found.items():
        for other in others:
            if _stem(other) != _stem(first):
                raise _two_files(source, first, other, split)
        found[split] = [first, *(n for n in others if not _OFFICIAL_TWIN.fullmatch(n.name))]
    return found


def _stem(name: PurePath) -> PurePath:
    return (name.with_suffix("") if name.suffix.lower() == ".gz" else name).with_suffix("")


def _two_files(source: Path, first: PurePath, second: PurePath, split: str) -> UserError:
    return UserError(
        f"{source}: both {first} and {second} look like the {split} split. "
        f"Move one away, or name the other alone, as in --data={source / first}"
    )
