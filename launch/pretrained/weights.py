"""Reading a safetensors file that PyTorch wrote, into the parameters of a Flax module."""

import contextlib
import hashlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import numpy as np
import safetensors

from launch.runtime.errors import UserError

# PyTorch's name for each of Flax's arrays.
_ARRAYS = {
    **dict.fromkeys(("embedding", "kernel", "scale"), "weight"),
    **{"bias": "bias", "mean": "running_mean", "var": "running_var"},
}


class Weights:
    """An open file. Only the arrays that are asked for are read, and each comes as float32."""

    def __init__(self, path: Path, file: Any, rename: Callable[[str], str], hashed: bool) -> None:
        self._path, self._file = path, file
        self.names = {rename(name): name for name in file.keys()}  # noqa: SIM118, as it is no dict
        self._hash = hashlib.sha256() if hashed else None

    @property
    def digest(self) -> str:
        """Of the arrays read so far, so a file's layout and its other arrays do not change it."""
        return self._hash.hexdigest() if self._hash else ""

    def array(self, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
        """As PyTorch holds it. One of another shape than is given is refused."""
        if name not in self.names:
            raise UserError(f"{self._path}: it lacks {name}, which this network needs")
        array = np.asarray(self._file.get_tensor(self.names[name]), np.float32)
        if shape not in (None, array.shape):
            raise UserError(f"{self._path}: {name} is {array.shape}; the network needs {shape}")
        if self._hash:
            self._hash.update(array.data)
        return array

    def fill(self, shapes: Any, prefix: str = "", parts: Mapping[str, str] | None = None) -> Any:
        """Reads a module's arrays.

        Args:
          shapes: As `shapes_of` gives them, or a part of that. They end in {part: {array: shape}}.
          prefix: Starts each name in the file.
          parts: The file's name for each part, where that is not Flax's.
        """

        def read(path: jax.tree_util.KeyPath, wanted: jax.ShapeDtypeStruct) -> np.ndarray:
            *_, part, role = (step.key for step in path)
            name = f"{prefix}{(parts or {}).get(part, part)}.{_ARRAYS[role]}"
            if role != "kernel":
                return self.array(name, wanted.shape)
            # PyTorch puts a kernel's outputs and inputs first, and Flax puts them last.
            *window, inputs, outputs = wanted.shape
            return np.moveaxis(self.array(name, (outputs, inputs, *window)), (0, 1), (-1, -2))

        return jax.tree.map_with_path(read, shapes)


def shapes_of(module: nn.Module, *inputs: Any) -> Any:
    """Those of a module's variables, for inputs like these. Nothing is computed."""
    return jax.eval_shape(module.init, jax.random.key(0), *inputs)


@contextlib.contextmanager
def open_weights(
    path: Path, rename: Callable[[str], str] = str, *, hashed: bool = False
) -> Iterator[Weights]:
    """Opens a file, whose names go through `rename`. Only if it is `hashed` is there a digest."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            yield Weights(path, file, rename, hashed)
    except safetensors.SafetensorError as error:
        raise UserError(f"{path}: damaged, or not a safetensors file: {error}") from None
