"""Reading and writing files, on a disk or in a bucket."""

import contextlib
import gzip
import hashlib
import io
import json
import secrets
import shutil
import signal
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, TypeVar, cast

from launch.runtime.errors import UserError, blaming_input

T = TypeVar("T")
JsonObject = Mapping[str, Any]
MAX_FILE_BYTES = 100_000_000
MAX_LINES = 5_000_000
JSON_SUFFIXES = (".jsonl", ".json", ".ndjson")
_OTHER_WORKBOOKS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")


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
    """Whether it is in a Cloud Storage bucket."""
    return str(path).startswith("gs://")


def make_folder(path: Path) -> None:
    if not is_remote(path):  # a bucket has only files
        path.mkdir(parents=True, exist_ok=True)


def plain_suffix(path: PurePath) -> str:
    """In lower case, and of the file inside if this one is packed: .csv for a.CSV.gz."""
    name = path.name.lower().removesuffix(".gz")
    return PurePath(name).suffix


def too_large(path: Path, limit: int, *, unpacked: bool = False) -> UserError:
    """The refusal of a file that is past a limit in bytes."""
    what = "unpacked, the file" if unpacked else "the file"
    return UserError(f"{path}: {what} is larger than the limit of {limit // 10**6} MB")


def read_text(path: Path, limit: int | None = None) -> str:
    """A user's UTF-8 file, less any byte-order mark, with every line ending as a newline.

    A .gz file is unpacked, and the limit in bytes holds for what comes out.
    """
    limit = limit or MAX_FILE_BYTES
    try:
        if not is_remote(path) and path.stat().st_size > limit:
            raise too_large(path, limit)
        if path.suffix.lower() == ".gz":
            text = io.TextIOWrapper(_unpacked(path, limit), encoding="utf-8-sig").read()
        else:
            text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        if path.suffix.lower() in _OTHER_WORKBOOKS:
            raise UserError(f"{path}: of workbooks, only .xlsx is read; save it as one") from None
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        raise UserError(f"{path}: not UTF-8 text (it holds NUL bytes); save the file as UTF-8")
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path}: the file is longer than the limit of {MAX_LINES:,} lines")
    if not text.strip():
        raise UserError(f"{path}: the file is empty")
    return text


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}") from None


def _unpacked(path: Path, limit: int) -> io.BytesIO:
    try:
        with gzip.open(path) as file:
            content = file.read(limit + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path}: not a whole .gz file: {error}") from None
    if len(content) > limit:
        raise too_large(path, limit, unpacked=True)
    return io.BytesIO(content)


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Its messages count lines from `first_line`, which is where the text starts in the file."""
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
                f"{path}, line {number}: expected JSON lines, with one whole {what} on each line. "
                "`jq -c '.[]'` makes them of a JSON array"
            )
        if line.strip():
            yield f"line {number}", parse_json(line, path, number)


def parse_each(
    records: Iterable[tuple[str, Any]], path: Path, parse: Callable[[Any, str], T]
) -> list[T]:
    """Parses each value, given its place too. A ValueError becomes a mistake at that place."""
    parsed = []
    for place, record in records:
        with blaming_input(f"{path}, {place}"):
            parsed.append(parse(record, place))
    return parsed


def read_json_object(path: Path) -> dict[str, Any]:
    """A file that must hold one JSON object."""
    value = parse_json(read_text(path), path)
    if not isinstance(value, dict):
        raise UserError(f"{path}: expected a JSON object")
    return value


def write_whole(path: Path, content: bytes) -> None:
    """Leaves the old file or the new one, never a part, wherever the process is stopped."""
    if is_remote(path):
        path.write_bytes(content)
        return
    partial = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}.partial")
    with _ending_put_off():
        try:
            partial.write_bytes(content)
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        except OSError as error:
            raise _unwritable(path, error) from None
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def _ending_put_off() -> Iterator[None]:
    """SIGTERM and SIGHUP end a process with no cleaning up, so they act only after the block."""
    received: list[int] = []
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    may_listen = threading.current_thread() is threading.main_thread()
    deadly = [n for n in numbers if may_listen and signal.getsignal(n) == signal.SIG_DFL]
    for number in deadly:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number in deadly:
            signal.signal(number, signal.SIG_DFL)
        for number in received:
            signal.raise_signal(number)


def append(path: Path, content: bytes) -> None:
    """A bucket cannot append, so there the whole file is written again."""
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


def write_json(path: Path, value: object) -> None:
    """Indented, and whole or not at all."""
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    write_whole(path, text.encode(errors="backslashreplace"))  # a path need not be UTF-8
