"""Orbax checkpoints: the latest states, for resuming, and the best parameters, for use."""

from pathlib import Path
from typing import Any, NamedTuple

import jax
import orbax.checkpoint as ocp

from launch.devices import replicated
from launch.errors import UserError


class Checkpoint(NamedTuple):
    step: int
    tree: Any
    notes: dict[str, Any]


class Checkpoints:
    """One series in one folder. A save appears whole or not at all."""

    def __init__(self, folder: Path, keep: int = 1, *, read_only: bool = False) -> None:
        options = ocp.CheckpointManagerOptions(
            max_to_keep=keep,
            create=not read_only,
            cleanup_tmp_directories=not read_only,
            enable_async_checkpointing=False,
        )
        self._folder = folder
        self._manager = ocp.CheckpointManager(
            folder.resolve(),
            options=options,
            item_handlers={
                "tree": ocp.StandardCheckpointHandler(),
                "notes": ocp.JsonCheckpointHandler(),
            },
        )

    def save(self, step: int, tree: Any, notes: dict[str, Any]) -> None:
        items = ocp.args.Composite(tree=ocp.args.StandardSave(tree), notes=ocp.args.JsonSave(notes))
        self._manager.save(step, args=items, force=True)

    def exists(self) -> bool:
        return self._manager.latest_step() is not None

    def restore(self, like: Any = None) -> Checkpoint:
        """The newest one, on the devices at hand, whichever devices saved it.

        `like` gives the tree's types and shapes; without it the tree comes as nested dicts.
        """
        step = self._manager.latest_step()
        if step is None:
            raise UserError(
                f"{self._folder}: holds no checkpoint yet; let training reach a validation"
            )
        try:
            if like is None:
                like = self._manager.item_metadata(step)["tree"].tree
            target = jax.tree.map(
                lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=replicated()),
                like,
            )
            items = ocp.args.Composite(
                tree=ocp.args.StandardRestore(target), notes=ocp.args.JsonRestore()
            )
            restored = self._manager.restore(step, args=items)
        except Exception as error:  # Orbax and TensorStore have no common class for damaged files
            raise UserError(
                f"{self._folder / str(step)}: the checkpoint cannot be read: {error}"
            ) from error
        return Checkpoint(step, restored["tree"], restored["notes"])
