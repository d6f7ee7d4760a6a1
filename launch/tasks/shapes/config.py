"""The presets and flags of ShapeWorld. docs/l3/shapes.md has the presets' times and scores."""

from collections.abc import Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.flags import flag, flag_set
from launch.settings.requirements import COMMON, POSITIVE, between, one_of
from launch.settings.schema import Schema
from launch.tasks.concepts import flags as concepts


def paper() -> ConfigDict:
    """The authors' model on frozen VGG-16 features, which take 90 minutes on a CPU core.

    l3 train --config=shapes/paper --workdir=runs/paper
    """
    return ConfigDict(
        {
            **loop(
                "shapes", "l3", steps=3600, batch_size=100, eval_every=400, checkpoint_every=400
            ),
            "features": {"kind": "vgg16", "weights": ""},
            "model": {"architecture": "towers", "width": 512},
            "dense": {"hidden_width": 0, "feature_dropout": 0.0, "hidden_dropout": 0.0},
            "episodes": {"group_size": 1, "augment": True},
            "loss": {"description_weight": 1.0},
            "optimizer": adam(1e-4),
            "search": {
                "hypotheses": 10,
                "max_length": 16,
                "prior_weight": 0.0,
                "by_odds": False,
                "by_count": True,
            },
            "multitask": {"fit_steps": 10, "fit_rate": 0.001},
            # For the generator. The seed also picks validation tasks from data that has none.
            "data": {"seed": 0, "train_tasks": 9000, "val_tasks": 1000, "test_tasks": 1000},
        }
    )


def paper_cpu() -> ConfigDict:
    """The paper's dense layers and GRUs on frozen VGG-16, for two minutes after its features.

    l3 train --config=shapes/paper_cpu --workdir=runs/paper_cpu
    """
    config = paper()
    config.update(steps=1700, batch_size=64, eval_every=850, checkpoint_every=850)
    config.model.update(architecture="dense", width=64)
    # Without dropout, the first layer memorises the 45,000 images within a few passes.
    config.dense.update(hidden_width=256, feature_dropout=0.4, hidden_dropout=0.2)
    config.episodes.update(group_size=64, augment=False)
    config.loss.description_weight = 0.4
    config.optimizer.update(learning_rate=1.5e-3, b2=0.98, weight_decay=0.1)
    config.optimizer.update(clip_norm=1.0, warmup_steps=20, decay_share=0.6)
    config.search.update(hypotheses=100, prior_weight=0.5, by_odds=True, by_count=False)
    return config


def quick() -> ConfigDict:
    """Our best model for two CPU cores, learned from pixels in under 10 minutes.

    l3 train --config=shapes/quick --workdir=runs/shapes
    """
    config = paper()
    config.update(steps=4000, batch_size=64, eval_every=2000, checkpoint_every=500)
    config.features.kind = "glimpses"
    config.model.update(architecture="relational", width=64)
    config.episodes.update(group_size=32, augment=False)
    config.loss.description_weight = 0.2
    config.optimizer.update(name="muon", learning_rate=6e-3, b2=0.98, weight_decay=0.05)
    config.optimizer.update(clip_norm=1.0, warmup_steps=20, decay_share=0.6)
    config.search.update(hypotheses=100, by_odds=True, by_count=False)
    return config


def smoke() -> ConfigDict:
    """A tiny `paper`, with no backbone, that checks an installation in seconds.

    l3 train --config=shapes/smoke --workdir=runs/smoke
    """
    config = paper()
    shorten_for_smoke(config)
    config.features.kind = "glimpses"
    config.model.width = 8
    config.optimizer.learning_rate = 1e-2
    config.data.update(train_tasks=32, val_tasks=8, test_tasks=8)
    return config


_REQUIREMENTS = {
    **COMMON,
    "task": one_of("shapes"),
    "method": one_of("l3", "meta", "meta_joint", "multitask"),
    "features.kind": one_of("vgg16", "resnet18", "glimpses", "stored"),
    "model.architecture": one_of("towers", "dense", "relational"),
    "model.width": between(1, 8192),
    "dense.hidden_width": between(0, 8192),
    "dense.feature_dropout": between(0, 0.99),
    "dense.hidden_dropout": between(0, 0.99),
    "episodes.group_size": POSITIVE,
    "search.hypotheses": between(1, 100_000),
    "search.max_length": between(1, 64),
    "data.train_tasks": between(1, 200_000),
    "data.val_tasks": between(1, 200_000),
    "data.test_tasks": between(1, 200_000),
}
SCHEMA = Schema(
    "shapes",
    {"paper": paper, "paper_cpu": paper_cpu, "quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    free_after_training=("seed", "eval_batch_size", "search.", "data.", "multitask.", "features.w"),
)


@flag_set
class EvalFlags(concepts.EvalFlags):
    oracle: str | None = flag(
        "follow each task's true description, or give the ceiling for the data",
        default=None,
        choices=("description", "bayes"),
    )

    @property
    def oracle_needs_language(self) -> bool:
        """The ceiling, `bayes`, uses no model at all."""
        return self.oracle == "description"


@flag_set
class InferFlags(concepts.InferFlags):
    query: Sequence[Path] = flag(
        "images to judge", default=(), nargs="+", action="extend", type=Path, metavar="IMAGE"
    )
    strict: bool = flag(
        "exit with 1 if an example does not fit, or a picture is unlike training's",
        default=False,
        action="store_true",
    )
