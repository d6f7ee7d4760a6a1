"""The files that commands write for users: whole or not at all, and never over an input.

A flag made by `output_flag` is checked before its command starts.
"""

import errno
import gzip
import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from launch.data.files import JSON_SUFFIXES, write_whole
from launch.runtime.errors import UserError

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", *JSON_SUFFIXES)
TABLE_SUFFIXES = (*_TEXT_SUFFIXES, ".xlsx", *(f"{suffix}.gz" for suffix in _TEXT_SUFFIXES))
_NEVER_READ = (".html", ".htm", ".svg")


def check_output(out: Path, suffixes: Collection[str], inputs: Iterable[Path]) -> None:
    """Refuses a file that is an input by any path or link, or that could not be written.

    Args:
      out: The file to write.
      suffixes: Those that its name may end in. With none, any will do.
      inputs: Files, and folders whose files may all be read. They need not exist.
    """
    for source in inputs:
        if _same_file(out, source):
            raise UserError(f"{out}: would overwrite the input {source}; give another name")
        if _is_read_from(source, out):
            raise UserError(f"{out}: would overwrite a file of the input folder {source}")
    named_well = not suffixes or out.name.lower().endswith(tuple(suffixes))
    if not named_well or out.is_dir() or not out.parent.is_dir():
        kinds = " or ".join(suffix for suffix in suffixes if not suffix.endswith(".gz"))
        article = "an" if kinds.startswith((".h", ".s")) else "a"
        kind = f"{article} {kinds} file" if kinds else "a file"
        raise UserError(f"{out}: give the name of {kind}, in a folder that exists")
    if not os.access(out if out.exists() else out.parent, os.W_OK):
        is_read_only = sys.platform != "win32" and os.statvfs(out.parent).f_flag & os.ST_RDONLY
        cause = os.strerror(errno.EROFS if is_read_only else errno.EACCES)
        raise UserError(f"{out}: cannot be written: {cause}")


def write_output(out: Path, content: str | bytes) -> None:
    """Writes through a link, keeps an old file's permissions, and packs a .gz file."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    if out.suffix.lower() == ".gz":
        content = gzip.compress(content, mtime=0)
    if out.exists() and not out.is_file():  # such as /dev/stdout, which must not be replaced
        out.write_bytes(content)
        return
    write_whole(out.resolve() if out.is_symlink() else out, content)


def _same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):  # absent, or no possible name
        return False


def _is_read_from(folder: Path, out: Path) -> bool:
    if not os.path.isdir(folder) or not out.is_file():  # noqa: PTH112, which takes any name
        return False
    inside = out.resolve().is_relative_to(folder.resolve())
    if inside and out.resolve().suffix.lower() not in _NEVER_READ:
        return True
    readable = (file for file in folder.iterdir() if file.suffix.lower() not in _NEVER_READ)
    return any(_same_file(out, file) for file in readable)
