"""The functions that `launch` exports. They import late, so that a command hears Ctrl-C early."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from launch.runtime.allocator import seldom_collecting
from launch.runtime.terminal import exiting_on_interrupt

if TYPE_CHECKING:
    import numpy as np
    from ml_collections import ConfigDict

    from launch.pretrained.encoder import Encoder
    from launch.training.experiment import Experiment


def load_model(name: str | Path) -> Any:
    """Opens a trained model, ready to answer.

    Args:
      name: A workdir, an exported folder, or a shipped model's name.

    Returns:
      For an L³ task, the learner that its `infer` or `learn_concept` takes. For a task of
      `latent-tree`, a model with a `parse` method.

    Raises:
      UserError: If there is no such model, or it is damaged.
    """
    from launch.tasks.registry import Registry

    registry = Registry()
    stored = registry.load_model(name)
    models = registry.task_of(stored.config).model
    return models.open_model(stored) if models else stored


def load_image(path: str | Path, *, crop_bars: bool = False) -> np.ndarray:
    """Reads a picture as the models take it: upright, on black, and fitted into a square.

    Args:
      path: A PNG or JPEG file.
      crop_bars: Whether an oblong picture that is black outside a square is cut to that square,
        rather than shrunk. Turn it on for the shipped model, as `l3 infer` does. Training never
        cuts a picture, so leave it off for a model of your own oblong pictures.

    Returns:
      Its pixels, `uint8[64, 64, 3]`.

    Raises:
      UserError: If the file is no such picture, or is too large.
    """
    from launch.data.images import read_image

    return read_image(Path(path), crop_bars=crop_bars)


def load_encoder(source: str | Path) -> Encoder:
    """Opens a pretrained BERT, DistilBERT, RoBERTa or XLM-R, for a model of your own.

    Args:
      source: Its name on Hugging Face, from which it downloads once, or its folder.

    Returns:
      The `sizes` and `params` that `pretrained_jax.bert.encode` takes, and `pieces_of(text)`.

    Raises:
      UserError: If there is no such model, or it is damaged or of another family.
    """
    from ml_collections import ConfigDict

    from launch.pretrained.encoder import open_encoder

    whole = {"source": str(source), "layers": 0, "tuned_layers": 0, "precision": "float32"}
    return open_encoder(ConfigDict(whole))


def run_task(
    name: str,
    presets: Mapping[str, Mapping[str, Any]],
    make_experiment: Callable[[ConfigDict, str], Experiment],
    argv: Sequence[str] | None = None,
) -> int:
    """Runs a command on a task of your own, with the loop, the flags and the files of ours.

    The commands are `train`, `sweep`, `profile`, `eval`, `export`, `configs` and `report`.

    Args:
      name: Of the task, and of its program in messages.
      presets: The fields of each config, which is then named NAME/PRESET.
      make_experiment: Takes a config and the text of `--data`.
      argv: The command's arguments; by default, those of this process.

    Returns:
      The exit status: 0, or 2 after a user's mistake.
    """
    with (
        exiting_on_interrupt(name, is_command=argv is None),
        seldom_collecting(is_command=argv is None),
    ):
        from launch.cli import models, program, training
        from launch.tasks.own import make_task
        from launch.tasks.registry import BUILT_IN, Registry

        task = make_task(name, presets, make_experiment)
        subcommands = (*training.SUBCOMMANDS, models.EVAL, *models.SUBCOMMANDS)
        return program.run(Registry(name, (*BUILT_IN, task)), None, subcommands, argv)
