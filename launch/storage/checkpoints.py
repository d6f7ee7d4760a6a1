"""Orbax checkpoints: the latest states, for resuming, and the best parameters, for use."""

import contextlib
import errno
import logging
import os
import re
import secrets
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
import orbax.checkpoint as ocp
from etils import epath
from jaxtyping import PyTree

from launch.data.files import is_remote, make_folder, read_json_object, write_json
from launch.runtime.errors import UserError

_NOTES = "notes/metadata"  # a bucket cannot rename, so there this file comes last
_UNFINISHED = ("unfinished", "orbax-checkpoint-tmp")
_PLAIN_PATH = re.compile(r"[-\w./=,]+", re.ASCII)


class Checkpoint(NamedTuple):
    """The arrays of one step, and notes that JSON can hold."""

    step: int
    tree: PyTree
    notes: dict[str, Any]


class Checkpoints:
    """One series in one folder. A save appears whole or not at all.

    Every device holds the whole state, so one host saves it, as NumPy arrays, and any can read it.
    Orbax's `CheckpointManager` would not do: see `_suits_orbax`, and it checks no content.
    """

    def __init__(self, folder: Path, keep: int = 1) -> None:
        self._folder, self._keep = folder, keep
        self._has_read_back = False

    def steps(self) -> list[int]:
        """Of the whole checkpoints, oldest first."""
        found = [path for path in self._entries() if path.name.isdecimal()]
        return sorted(
            int(path.name) for path in found if not is_remote(path) or (path / _NOTES).exists()
        )

    def exists(self) -> bool:
        return bool(self.steps())

    def save(self, step: int, tree: PyTree, notes: dict[str, Any]) -> None:
        """Older ones are removed only once this one is whole."""
        tree, target = jax.device_get(tree), self._folder / str(step)
        try:
            with self._staging() as stage:
                _save_tree(stage / "tree", tree)
                make_folder((stage / _NOTES).parent)
                write_json(stage / _NOTES, {**notes, "checksum": _checksum(tree)})
                if is_remote(target):
                    _copy(stage, target)
                else:
                    stage.rename(target)
        except Exception as error:  # Orbax and TensorStore have no common class of errors
            full = os.strerror(errno.ENOSPC)
            cause = full if full in str(error) else _first_line(error)
            raise UserError(
                f"{target}: the checkpoint could not be saved: {cause}. Earlier ones are "
                "unharmed, and the same command resumes"
            ) from error
        if not self._has_read_back:  # so that no run trains on with saves that it cannot use
            self.restore(tree, step)
            self._has_read_back = True
        for old in self.steps()[: -self._keep]:
            self._remove(self._folder / str(old))

    def restore(self, like: PyTree = None, step: int | None = None) -> Checkpoint:
        """By default the newest. `like` gives the tree's types; without it, it is nested dicts."""
        if step is None:
            if not (steps := self.steps()):
                raise UserError(
                    f"{self._folder}: holds no checkpoint yet; let training reach a validation"
                )
            step = steps[-1]
        with self._fetched(step) as local:
            return self._read(step, local, like)

    def set_damaged_aside(self, like: PyTree) -> Checkpoint | None:
        """Leaves a sound checkpoint as the newest, and gives it. If none is, it moves nothing."""
        problems: dict[int, UserError] = {}
        found = None
        for step in reversed(self.steps()):
            with self._fetched(step) as local:  # a failed download is no sign of damage
                try:
                    found = self._read(step, local, like)
                    break
                except UserError as error:
                    problems[step] = error
        if problems and not found:
            raise UserError(f"{problems[max(problems)]}, and no earlier one is sound")
        for damaged, problem in problems.items():
            kept = self._folder / f"damaged-{damaged}-{secrets.token_hex(2)}"
            (self._folder / str(damaged)).rename(kept)
            logging.getLogger(__name__).warning(
                "warning: %s. It is now %s; going back to step %d", problem, kept.name, step
            )
        return found

    @contextlib.contextmanager
    def _fetched(self, step: int) -> Iterator[Path]:
        if _suits_orbax(path := self._folder / str(step)):
            yield path.resolve()
        else:
            with tempfile.TemporaryDirectory() as scratch:
                yield _copy(path, Path(scratch))

    def _read(self, step: int, local: Path, like: PyTree) -> Checkpoint:
        checkpointer = _checkpointer()
        try:
            if like is None:
                like = checkpointer.handler.metadata(epath.Path(local / "tree")).tree
            target = jax.tree.map(lambda leaf: np.empty(leaf.shape, leaf.dtype), like)
            tree = checkpointer.restore(local / "tree", args=ocp.args.StandardRestore(target))
            tree, notes = jax.tree.map(np.asarray, tree), read_json_object(local / _NOTES)
            if notes.pop("checksum", None) not in (None, _checksum(tree)):
                raise ValueError("its checksum is wrong")
        except Exception as error:
            raise UserError(
                f"{self._folder / str(step)}: the checkpoint is damaged and cannot be read "
                f"({_first_line(error)})"
            ) from error
        return Checkpoint(step, tree, notes)

    def _entries(self) -> list[Path]:
        return list(self._folder.iterdir()) if self._folder.exists() else []

    @contextlib.contextmanager
    def _staging(self) -> Iterator[Path]:
        """A local path for Orbax to write. What stopped saves have left goes first."""
        whole = set(map(str, self.steps()))
        for path in self._entries():
            is_partial = path.name.isdecimal() and path.name not in whole
            if is_partial or any(word in path.name for word in _UNFINISHED):
                self._remove(path)
        beside = None if is_remote(self._folder) else self._folder.resolve()
        make_folder(self._folder)
        with tempfile.TemporaryDirectory(
            prefix=_UNFINISHED[0], dir=beside, ignore_cleanup_errors=True
        ) as scratch:
            make_folder(stage := Path(scratch) / "step")
            yield stage

    def _remove(self, path: Any) -> None:
        if is_remote(path):
            (path / _NOTES).unlink(missing_ok=True)
            path.rmtree(missing_ok=True)
        else:
            shutil.rmtree(path.rename(path.with_name(f"{_UNFINISHED[0]}-{secrets.token_hex(4)}")))


def _suits_orbax(path: Path) -> bool:
    """Orbax takes its own path for a pattern and for a URL, so `lr[0.1]` would lose the weights."""
    return not is_remote(path) and bool(_PLAIN_PATH.fullmatch(path.resolve().as_posix()))


def _save_tree(target: Path, tree: PyTree) -> None:
    if _suits_orbax(target):
        _checkpointer().save(target, args=ocp.args.StandardSave(tree))
        return
    with tempfile.TemporaryDirectory() as scratch:
        _checkpointer().save(Path(scratch) / "tree", args=ocp.args.StandardSave(tree))
        _copy(Path(scratch) / "tree", target)


def _checkpointer() -> ocp.Checkpointer:
    host = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(primary_host=host, active_processes={host})
    handler = ocp.StandardCheckpointHandler(multiprocessing_options=alone)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def _copy(source: Path, target: Path) -> Path:
    make_folder(target)
    for path in sorted(source.iterdir(), key=lambda path: _NOTES.startswith(path.name)):
        if path.is_dir():
            _copy(path, target / path.name)
        else:
            (target / path.name).write_bytes(path.read_bytes())
    return target


def _checksum(tree: PyTree) -> int:
    """A sum, since a tree's leaves come in another order when it is read as dicts."""
    return sum(zlib.crc32(np.asarray(leaf).tobytes()) for leaf in jax.tree.leaves(tree))


def _first_line(error: Exception) -> str:
    return str(error).split("\n")[0][:200] or type(error).__name__
