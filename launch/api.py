"""The functions that `launch` exports. They import late, so that a command hears Ctrl-C early."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from launch.runtime.allocator import seldom_collecting
from launch.runtime.terminal import exiting_on_interrupt
from launch.tasks.own.domain import Domain

if TYPE_CHECKING:
    import numpy as np
    from ml_collections import ConfigDict

    from launch.pretrained.encoder import Encoder
    from launch.training.experiment import Experiment


def load_model(name: str | Path, domain: Domain | None = None) -> Any:
    """Opens a trained model, ready to answer.

    Args:
      name: A workdir, an exported folder, or a shipped model's name.
      domain: The `Domain` that trained it, if one did.

    Returns:
      For an L³ task, the learner that its `infer` or `learn_concept` takes. For a task of
      `latent-tree`, a model with a `parse` method. With a `domain`, a learner with an `infer`
      method. For any other task of your own, a record of its `params`, `config`, `vocabulary`,
      `step` and `scores`.

    Raises:
      UserError: If there is no such model, or it is damaged.
    """
    from launch.storage.models import task_of
    from launch.tasks.own.schemas import load_as_stored
    from launch.tasks.registry import Registry

    registry = Registry()
    if domain:
        from launch.tasks.own.domain_task import ReadyDomain

        return ReadyDomain(domain).open_model(load_as_stored(name))
    if task_of(name, registry.tasks) not in registry.tasks:
        return load_as_stored(name)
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
    make_experiment: Callable[[ConfigDict, str], Experiment] | Domain,
    argv: Sequence[str] | None = None,
    *,
    free: Sequence[str] = (),
) -> int:
    """Runs a command on a task of your own, with the loop, the flags and the files of ours.

    The commands are `train`, `sweep`, `profile`, `eval`, `export`, `configs` and `report`.
    A `Domain` has `infer` too.

    Args:
      name: Of the task, and of its program in messages.
      presets: The fields of each config, which is then named NAME/PRESET.
      make_experiment: Takes a config and the text of `--data`. Or a `Domain`, for L³.
      argv: The command's arguments; by default, those of this process.
      free: The fields, or whole sections, that `eval` may override. `eval_batch_size` is always
        free, and so are a `Domain`'s `seed` and `search`.

    Returns:
      The exit status: 0, or 2 after a user's mistake.
    """
    with (
        exiting_on_interrupt(name, is_command=argv is None),
        seldom_collecting(is_command=argv is None),
    ):
        from launch.cli import concepts, models, program, training
        from launch.tasks.own import experiments
        from launch.tasks.registry import BUILT_IN, Registry

        subcommands = [*training.SUBCOMMANDS, models.EVAL, *models.SUBCOMMANDS]
        if isinstance(make_experiment, Domain):
            from launch.tasks.own import domain_task

            task = domain_task.make_task(name, presets, make_experiment, free)
            subcommands.append(concepts.INFER)
        else:
            task = experiments.make_task(name, presets, make_experiment, free)
        return program.run(Registry(name, (*BUILT_IN, task)), None, subcommands, argv)
