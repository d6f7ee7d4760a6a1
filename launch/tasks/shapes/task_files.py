"""Tasks on disk: a folder of arrays for each split, or a folder of pictures for each task."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from l3_jax.shapes.tasks import MAX_EXAMPLES, Tasks
from l3_jax.words import split_words
from launch.data.files import parse_json, read_text
from launch.data.images import SIDE, fit, read_image
from launch.runtime.errors import UserError, blaming_input

MAX_ARRAY_BYTES = 16 * 10**9
ARRAYS = (".npz", ".npy")
_LABELS = {"true": True, "1": True, "false": False, "0": False}


def read_arrays(folder: Path, *, features: bool) -> Tasks:
    """One split in the layout of Mu, Liang and Goodman (2020): pixels, or their stored features."""
    suffix, convert = (".feats", _as_features) if features else ("", _as_pixels)
    example_path, query_path, label_path = (
        _array_file(folder, stem) for stem in (f"examples{suffix}", f"inputs{suffix}", "labels")
    )
    examples = convert(_read_array(example_path), example_path, 2)
    queries = convert(_read_array(query_path), query_path, 1)
    labels = _read_array(label_path).ravel()
    if not np.isin(labels, (0, 1)).all():
        raise UserError(f"{label_path}: each label must be 0 or 1")
    captions, path = [""] * len(labels), _in_any_case(folder, "hints.json")
    if path.exists():
        captions = parse_json(read_text(path), path)
        if not isinstance(captions, list) or not all(isinstance(text, str) for text in captions):
            raise UserError(f"{path}: expected a list of strings, one for each task")
    counts = [len(part) for part in (examples, queries, labels, captions)]
    if len(set(counts)) > 1:
        raise UserError(f"{folder}: examples, inputs, labels and hints differ in number: {counts}")
    if examples.shape[2:] != queries.shape[1:]:
        raise UserError(f"{folder}: examples and inputs have different features")
    images = np.concatenate([examples, queries[:, None]], 1)
    return checked(Tasks(images, labels.astype(bool), captions), folder)


def read_picture_folders(folders: Sequence[Path]) -> Tasks:
    """Each holds ex_*.png, input.png and desc.txt, as the tasks that the paper's authors kept."""
    images, labels, captions = [], [], []
    for folder in folders:
        # Of any format, so that a picture which cannot be read is refused, and not passed over.
        suffixes = Image.registered_extensions()
        files = sorted(path for path in folder.iterdir() if path.suffix.lower() in suffixes)
        examples = [path for path in files if path.stem.lower().startswith("ex_")]
        queries = [path for path in files if path.stem.lower() == "input"]
        if not examples or len(queries) != 1:
            raise UserError(f"{folder}: needs images named ex_0, ex_1, ..., and one named input")
        images.append([read_image(path) for path in examples + queries])
        if len(images[-1]) != len(images[0]):
            raise UserError(f"{folder}: has another number of examples than {folders[0]}")
        notes = notes_file(folder)
        lines = (line.partition(":") for line in read_text(notes).split("\n"))
        fields = {" ".join(name.lower().split()): text.strip() for name, _, text in lines}
        if (label := _LABELS.get(fields.get("gold label", "").lower())) is None:
            raise UserError(f"{notes}: needs a line 'gold label: True', or False")
        labels.append(label)
        captions.append(fields.get("gold desc", ""))
    return checked(Tasks(np.array(images), np.array(labels), captions), folders[0].parent)


def notes_file(folder: Path) -> Path:
    """Where a task's folder has its label and its caption."""
    return _in_any_case(folder, "desc.txt")


def checked(tasks: Tasks, source: object) -> Tasks:
    """With captions in one spelling, so that equal ones compare equal."""
    if not 1 <= tasks.images.shape[1] - 1 <= MAX_EXAMPLES:
        raise UserError(f"{source}: a task must have from 1 to {MAX_EXAMPLES} examples")
    with blaming_input(source):
        return tasks._replace(captions=[" ".join(split_words(text)) for text in tasks.captions])


def _in_any_case(folder: Path, name: str) -> Path:
    """As Windows and macOS would find it."""
    if (folder / name).exists():
        return folder / name
    return next((path for path in folder.iterdir() if path.name.lower() == name), folder / name)


def _array_file(folder: Path, stem: str) -> Path:
    paths = (_in_any_case(folder, stem + suffix) for suffix in ARRAYS)
    found = [path for path in paths if path.exists()]
    if not found:
        raise UserError(f"{folder}: has no {stem}.npz or {stem}.npy")
    if len(found) > 1:
        raise UserError(f"{folder}: has both {stem}.npz and {stem}.npy; keep one of them")
    return found[0]


def _read_array(path: Path) -> np.ndarray:
    try:
        # Mapped, so that a header which promises more than the file holds allocates nothing.
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            _check_size(path, loaded.nbytes)
            array = np.array(loaded)
        else:
            with loaded as arrays:
                _check_size(path, sum(member.file_size for member in arrays.zip.infolist()))
                if "arr_0" not in arrays and len(arrays) != 1:
                    raise UserError(f"{path}: must hold one array, or one named arr_0")
                array = np.asarray(arrays["arr_0" if "arr_0" in arrays else arrays.files[0]])
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
        # NumPy's own message would advise loading it as a pickle.
        raise UserError(
            f"{path}: not an {path.suffix} file of numbers: it is cut short, or holds other things"
        ) from None
    if array.dtype.kind not in "buif" or not array.size:
        raise UserError(f"{path}: the array holds no numbers")
    return array


def _check_size(path: Path, size: int) -> None:
    if size > MAX_ARRAY_BYTES:
        raise UserError(f"{path}: unpacks to over {MAX_ARRAY_BYTES // 10**9} GB, the limit")


def _as_features(array: np.ndarray, path: Path, axes: int) -> np.ndarray:
    if array.ndim <= axes or not np.isfinite(array).all():
        raise UserError(f"{path}: expected finite numbers, with at least {axes + 1} axes")
    return array.reshape(*array.shape[:axes], -1).astype(np.float32, copy=False)


def _as_pixels(array: np.ndarray, path: Path, axes: int) -> np.ndarray:
    if array.ndim != axes + 3 or array.shape[-1] != 3:
        expected = "tasks, examples" if axes == 2 else "tasks"
        raise UserError(f"{path}: the shape is {array.shape}, not ({expected}, height, width, 3)")
    top = 255 if array.dtype.kind in "ui" else 1
    if not 0 <= array.min() <= array.max() <= top:
        raise UserError(f"{path}: pixels must be integers from 0 to 255, or floats from 0 to 1")
    pixels = np.array([np.rint(task * (255 / top)).astype(np.uint8) for task in array])
    if pixels.shape[axes:-1] == (SIDE, SIDE):
        return pixels
    fitted = [fit(Image.fromarray(image)) for image in pixels.reshape(-1, *pixels.shape[axes:])]
    return np.reshape(fitted, (*pixels.shape[:axes], SIDE, SIDE, 3))
