"""Reading and writing files, on a disk or in a bucket."""

import json
import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from launch.runtime.errors import UserError

MAX_FILE_BYTES = 100_000_000
MAX_LINES = 5_000_000


def as_path(name: str | Path) -> Path:
    """A gs:// address becomes one of etils' paths, which act as Python's do."""
    if not is_remote(name):
        return Path(name)
    import fsspec.config
    from etils import epath

    # Its cache of listings would hide what other hosts write.
    fsspec.config.conf.setdefault("gcs", {}).setdefault("cache_timeout", 0)
    return cast(Path, epath.Path(name))


def is_remote(path: str | Path) -> bool:
    return str(path).startswith("gs://")


def make_folder(path: Path) -> None:
    if not is_remote(path):  # a bucket has only files
        path.mkdir(parents=True, exist_ok=True)


def read_text(path: Path, limit: int | None = None) -> str:
    """A user's UTF-8 file, less any byte-order mark, with every line ending as a newline."""
    limit = limit or MAX_FILE_BYTES
    try:
        if not is_remote(path) and path.stat().st_size > limit:
            raise UserError(f"{path}: the file is larger than the limit of {limit // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise UserError(f"{path}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path}: the file is longer than the limit of {MAX_LINES:,} lines")
    if not text.strip():
        raise UserError(f"{path}: the file is empty")
    return text


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UserError(
            f"{path}, line {line}: not valid JSON: {error.msg} (column {error.colno})"
        ) from None
    except (RecursionError, ValueError):
        raise UserError(
            f"{path}, line {first_line}: the JSON is nested too deeply or holds a huge number"
        ) from None


def json_lines(text: str, path: Path, what: str) -> Iterator[tuple[str, Any]]:
    """The place and the value of each line that is not blank."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() in ("[", "{"):
            raise UserError(
                f"{path}, line {number}: expected JSON lines, with one whole {what} on each line"
            )
        if line.strip():
            yield f"line {number}", parse_json(line, path, number)


def read_json_object(path: Path) -> dict[str, Any]:
    value = parse_json(read_text(path), path)
    if not isinstance(value, dict):
        raise UserError(f"{path}: expected a JSON object")
    return value


def write_whole(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, never a part, wherever the process is stopped."""
    if is_remote(path):
        path.write_bytes(content)
        return
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise _unwritable(path, error) from None


def append(path: Path, content: bytes) -> None:
    if is_remote(path):
        path.write_bytes((path.read_bytes() if path.exists() else b"") + content)
        return
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> UserError:
    return UserError(f"{path}: cannot be written: {error.strerror}")


def write_json(path: Path, value: Any) -> None:
    write_whole(path, (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode())
